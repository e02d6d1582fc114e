// Text in a named encoding, turned into UTF-8 a piece at a time.
#pragma once

#include <memory>
#include <string>

namespace saltus {

class Decoder {
 public:
  /// Throws a UsageError for a name that iconv does not know.
  explicit Decoder(const std::string& encoding);

  /// Moves what it can from the start of `bytes` to the end of `text`. False at bytes that are not
  /// of the encoding, or that are left over after the last piece.
  bool decode(std::string& bytes, bool is_last, std::string& text);

 private:
  std::shared_ptr<void> converter_;
};

}  // namespace saltus
