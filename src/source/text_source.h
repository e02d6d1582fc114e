// A file's text, in pieces: unzipped, and turned into UTF-8 if another encoding is named.
#pragma once

#include <zlib.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <type_traits>

#include <optional>

#include "base/decoder.h"
#include "base/files.h"

namespace saltus {

inline std::string display_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

class TextSource {
 public:
  static constexpr unsigned kPiece = 1 << 16;  // bytes

  TextSource(const std::filesystem::path& path, const std::string& encoding,
             const std::string& name = "");

  /// Fit for messages.
  const std::string& name() const { return name_; }
  /// Appends the next piece; false at the end.
  bool read(std::string& text);

 private:
  bool refill();
  bool read_bytes(std::string& bytes);
  void inflate_some(std::string& bytes);

  std::string name_;
  std::string encoding_;
  InputFile file_;
  std::string input_;  // the last piece of the file; stream_ points to what is left of it
  z_stream stream_{};
  std::unique_ptr<z_stream, int (*)(z_stream*)> inflater_{nullptr, &inflateEnd};  // if it is gzip
  std::optional<Decoder> decoder_;
  std::string undecoded_;
  std::size_t decoded_lines_ = 0;
};

}  // namespace saltus
