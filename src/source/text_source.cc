#include "source/text_source.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "base/fail.h"

namespace saltus {

TextSource::TextSource(const std::filesystem::path& path, const std::string& encoding,
                       const std::string& name)
    : name_(printable(name.empty() ? display_name(path) : name)), encoding_(encoding) {
  file_.reset(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"));
  if (!file_) fail_on_file("read", name_);
  refill();
  if (input_.starts_with("\x1f\x8b")) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
    inflater_.reset(&stream_);
  }
  if (encoding.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    misuse("{} is not known. `iconv --list` gives the names.", option("encoding", quote(encoding)));
  }
  converter_.reset(converter);
}

// False at the end of the file.
bool TextSource::refill() {
  if (stream_.avail_in > 0) return true;
  input_.resize(kPiece);
  input_.resize(std::fread(input_.data(), 1, kPiece, file_.get()));
  if (std::ferror(file_.get()) != 0) fail_on_file("read", name_);
  stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
  stream_.avail_in = input_.size();
  return !input_.empty();
}

// zlib's own gzread passes over any bytes that follow a member, and so would lose rows.
void TextSource::inflate_some(std::string& bytes) {
  const std::size_t had = bytes.size();
  bytes.resize(had + kPiece);
  stream_.next_out = reinterpret_cast<Bytef*>(&bytes[had]);
  stream_.avail_out = kPiece;
  while (stream_.avail_out > 0 && (refill() || stream_.total_in > 0)) {
    if (stream_.total_in == 0 && *stream_.next_in == 0) {  // padding after a member
      ++stream_.next_in;
      --stream_.avail_in;
    } else if (const int status = inflate(&stream_, Z_NO_FLUSH); status == Z_STREAM_END) {
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      fail(
          "{}: the gzip data is damaged, cut short or followed by other bytes. Copy the file "
          "again.",
          name_);
    }
  }
  bytes.resize(bytes.size() - stream_.avail_out);
}

bool TextSource::read_bytes(std::string& bytes) {
  const std::size_t had = bytes.size();
  if (inflater_) {
    inflate_some(bytes);
  } else if (refill()) {
    bytes += input_;
    stream_.avail_in = 0;
  }
  return bytes.size() > had;
}

bool TextSource::read(std::string& text) {
  if (!converter_) return read_bytes(text);
  const bool more = read_bytes(undecoded_);
  std::string decoded(4 * undecoded_.size() + 16, '\0');
  char* in = undecoded_.data();
  char* out = decoded.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = decoded.size();
  const bool stopped = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  const bool invalid = stopped && (errno == EILSEQ || !more);
  if (!more)
    iconv(converter_.get(), nullptr, nullptr, &out, &out_left);  // it may hold one more character
  decoded_lines_ += std::count(decoded.data(), out, '\n');
  if (invalid) {
    fail("{}:{}: the text is not {}. Name the right one with {}.", name_, decoded_lines_ + 1,
         printable(encoding_), option("encoding"));
  }
  text.append(decoded.data(), out);
  undecoded_.erase(0, undecoded_.size() - in_left);
  return more || out != decoded.data();
}

}  // namespace saltus
