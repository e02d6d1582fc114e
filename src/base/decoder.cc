#include "base/decoder.h"

#include <iconv.h>

#include "base/fail.h"

namespace saltus {

Decoder::Decoder(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    misuse("{} is not known. `iconv --list` gives the names.", option("encoding", quote(encoding)));
  converter_.reset(converter, iconv_close);
}

bool Decoder::decode(std::string& bytes, bool is_last, std::string& text) {
  constexpr std::size_t kLongestCharacter = 16;
  auto* converter = static_cast<iconv_t>(converter_.get());
  const std::size_t had = text.size();
  std::size_t in_left = bytes.size();
  std::size_t out_left = 4 * in_left + kLongestCharacter;
  text.resize(had + out_left);
  char* in = bytes.data();
  char* out = &text[had];
  iconv(converter, &in, &in_left, &out, &out_left);
  if (is_last)
    iconv(converter, nullptr, nullptr, &out, &out_left);  // it may hold one more character
  text.resize(text.size() - out_left);
  bytes.erase(0, bytes.size() - in_left);
  return in_left < (is_last ? 1 : kLongestCharacter);
}

}  // namespace saltus
