#include "source/text_source.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "base/fail.h"

namespace saltus {

TextSource::TextSource(const std::filesystem::path& path, const std::string& encoding)
    : name_(path == "-" ? "standard input" : printable(path.string())), encoding_(encoding) {
  file_.reset(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"));
  if (!file_) fail_on_file("read", name_);
  if (encoding.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    misuse("{} is not known. `iconv --list` gives the names.", option("encoding", quote(encoding)));
  }
  converter_.reset(converter);
}

bool TextSource::read_bytes(std::string& bytes) {
  const std::size_t had = bytes.size();
  bytes.resize(had + kPiece);
  const int size = gzread(file_.get(), &bytes[had], kPiece);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail_on_file("read", name_);
  if (status != Z_OK)
    fail("{}: the gzip data is damaged or cut short. Copy the file again.", name_);
  bytes.resize(had + size);
  return size > 0;
}

bool TextSource::read(std::string& text) {
  if (!converter_) return read_bytes(text);
  const bool more = read_bytes(undecoded_);
  std::string decoded(4 * undecoded_.size(), '\0');
  char* in = undecoded_.data();
  char* out = decoded.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = decoded.size();
  const bool stopped = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  const bool invalid = stopped && (errno == EILSEQ || !more);
  decoded_lines_ += std::count(decoded.data(), out, '\n');
  if (invalid) {
    fail("{}:{}: the text is not {}. Name the right one with {}.", name_, decoded_lines_ + 1,
         printable(encoding_), option("encoding"));
  }
  text.append(decoded.data(), out);
  undecoded_.erase(0, undecoded_.size() - in_left);
  return more;
}

}  // namespace saltus
