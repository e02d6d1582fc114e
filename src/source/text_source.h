// A file's text, in pieces: unzipped, and turned into UTF-8 if another encoding is named.
#pragma once

#include <iconv.h>
#include <zlib.h>

#include <filesystem>
#include <memory>
#include <string>
#include <type_traits>

namespace saltus {

class TextSource {
 public:
  static constexpr unsigned kPiece = 1 << 16;  // bytes

  TextSource(const std::filesystem::path& path, const std::string& encoding);

  /// Fit for messages.
  const std::string& name() const { return name_; }
  /// Appends the next piece; false at the end.
  bool read(std::string& text);

 private:
  bool read_bytes(std::string& bytes);

  std::string name_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, &gzclose};
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_{nullptr,
                                                                               &iconv_close};
  std::string undecoded_;
  std::size_t decoded_lines_ = 0;
};

}  // namespace saltus
