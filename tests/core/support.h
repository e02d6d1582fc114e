// Scratch files, small tables and checks of errors.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <random>
#include <string>

#include "base/files.h"
#include "base/random.h"
#include "saltus/saltus.h"

namespace saltus {

/// A folder that is removed at the end.
class Scratch {
 public:
  // The name is not ASCII, which on Windows takes other calls.
  Scratch() : folder_(testing::TempDir() + "saltus-é東-" + std::to_string(std::random_device()())) {
    EXPECT_TRUE(std::filesystem::create_directory(folder_));
  }
  ~Scratch() { std::filesystem::remove_all(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name) const { return folder_ + '/' + name; }
  std::string file(const std::string& name, std::string_view bytes) const {
    write_file(path(name), bytes);
    return path(name);
  }

 private:
  std::string folder_;
};

inline Table read_text(std::string_view text, const ReadOptions& options = {}) {
  return read_table(Scratch().file("t.csv", text), options);
}

/// The message of the Error that `work` throws, or "no error".
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Inputs a, b and colour, with the targets amount (a number) and label (high or low).
inline Table sample_table(std::size_t rows, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<double> a, b, amount;
  std::vector<std::string> colour, label;
  for (std::size_t row = 0; row < rows; ++row) {
    a.push_back(random.normal());
    b.push_back(random.normal());
    colour.emplace_back(std::array{"red", "green", "blue"}[random.below(3)]);
    amount.push_back(2 * a.back() + std::abs(b.back()) + (colour.back() == "red" ? 1 : 0) +
                     random.normal() / 10);
    label.emplace_back(amount.back() > 1 ? "high" : "low");
  }
  return {{number_column("a", a), number_column("b", b), category_column("colour", colour),
           number_column("amount", amount), category_column("label", label)}};
}

inline Table without(Table table, const std::string& name) {
  std::erase_if(table.columns, [&](const Column& column) { return column.name == name; });
  return table;
}

}  // namespace saltus
