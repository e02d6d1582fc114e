#include "source/text_source.h"

#include <algorithm>
#include <cstdint>

#include "base/fail.h"

namespace saltus {

TextSource::TextSource(const std::filesystem::path& path, const std::string& encoding,
                       const std::string& name)
    : name_(printable(name.empty() ? display_name(path) : name)),
      encoding_(encoding),
      file_(open_input(path, name_)) {
  refill();
  if (input_.starts_with("\x1f\x8b")) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
    inflater_.reset(&stream_);
  }
  if (!encoding.empty()) decoder_.emplace(encoding);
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
  if (!decoder_) return read_bytes(text);
  const bool more = read_bytes(undecoded_);
  const std::size_t had = text.size();
  const bool is_valid = decoder_->decode(undecoded_, !more, text);
  decoded_lines_ += std::ranges::count(std::string_view(text).substr(had), '\n');
  if (!is_valid) {
    fail("{}:{}: the text is not {}. Name the right one with {}.", name_, decoded_lines_ + 1,
         printable(encoding_), option("encoding"));
  }
  return more || text.size() > had;
}

}  // namespace saltus
