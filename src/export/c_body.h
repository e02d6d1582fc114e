// A program's operations as C: constant tables, helpers, and the statements that use them.
#pragma once

#include <string>
#include <vector>

#include "export/c_text.h"
#include "program.h"

namespace saltus::c {

struct Body {
  std::string definitions;  // tables, helpers and a function for each network
  std::string statements;   // read `in`, and fill in `out`
  std::size_t table_bytes = 0;
  std::size_t stack_bytes = 0;
};

/// A member of the input struct.
struct Field {
  std::string name;
  std::string to_code{};  // if it is text, the function that gives its category
};

/// `type` is that of a prediction. Every name that it defines begins with `prefix`.
Body write_body(const Program& program, const std::string& prefix, const std::vector<Field>& fields,
                const std::string& type);

}  // namespace saltus::c
