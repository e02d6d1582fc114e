// Text to records of fields, as in RFC 4180 but for any separator and line ending. A quote inside
// a field (5" pipe) is text, and one that opens a field and never closes is an error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "source/text_source.h"

namespace saltus {

struct Record {
  std::vector<std::string_view> fields;
  std::size_t line = 0;
  bool starts_quoted = false;
  std::shared_ptr<const void> storage;  // the fields last as long as this
};

class Splitter {
 public:
  /// Splits `text`, which starts on `line`, and then the `rest`, if there is one. A space as the
  /// separator stands for any run of spaces and tabs.
  Splitter(std::string name, std::string text, std::size_t line, char separator, TextSource* rest);

  bool next(Record& record);

 private:
  struct Piece {
    std::string text;  // ends in a margin of line feeds, so that scans need no bound
    std::deque<std::string> unescaped;
  };

  void begin(std::string text);
  bool split(Record& record);
  const char* field_end(const char* from);
  const char* skip_spaces(const char* from) const;
  const char* quoted_field(const char* quote, Record& record, std::size_t& breaks);
  void check_size(const Record& record, std::size_t bytes) const;
  void refill();

  std::string name_;
  std::shared_ptr<Piece> piece_;
  const char* position_ = nullptr;
  const char* end_ = nullptr;
  const char* window_ = nullptr;
  std::uint64_t ends_ = 0;  // a bit for each byte from window_ that could end a field
  std::size_t line_;
  char separator_;
  TextSource* rest_;
};

}  // namespace saltus
