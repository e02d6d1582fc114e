// A text as hashed terms: its words, its pairs of words, the whole of it, and perhaps its runs of
// three and four characters. It needs no tables, so that the C export can do the same.
#pragma once

#include <cstdint>
#include <string_view>

namespace saltus {

constexpr std::size_t kMostTextBytes = 4096;  // the rest of a cell is not read
constexpr int kTermBits = 22;

/// The UTF-8 character at `at`, which is moved past it; 0 at the end. Latin, Greek and Cyrillic
/// capitals are put in lower case, and punctuation becomes a space.
inline std::uint32_t next_letter(std::string_view text, std::size_t& at) {
  if (at >= text.size() || at >= kMostTextBytes) return 0;
  std::uint32_t c = static_cast<unsigned char>(text[at++]);
  if (c >= 0xc0) {
    c &= c >= 0xf0 ? 0x07 : c >= 0xe0 ? 0x0f : 0x1f;
    while (at < text.size() && (text[at] & 0xc0) == 0x80) c = c << 6 | (text[at++] & 0x3f);
  }
  if (c - 0xff01 < 0x5e) c -= 0xfee0;  // full width
  if (c - 'A' < 26 || c - 0xc0 < 31 || c - 0x391 < 25 || c - 0x410 < 32) c += 32;
  const bool is_letter =
      c - 'a' < 26 || c - '0' < 10 || (c >= 0xc0 && c - 0x2000 >= 0x70 && c - 0x3000 >= 0x40);
  return is_letter ? c : ' ';
}

/// Calls `use(term)` for each term, of kTermBits, and returns the count of words. In scripts that
/// have no spaces, such as Thai and Chinese, each character is a word.
template <class Use>
std::size_t for_each_term(std::string_view text, bool has_grams, const Use& use) {
  const auto mix = [](std::uint32_t hash, std::uint32_t c) { return (hash ^ c) * 16'777'619U; };
  const auto emit = [&](std::uint32_t hash) { use(hash * 2'654'435'761U >> (32 - kTermBits)); };
  std::uint32_t word = 0;
  std::uint32_t previous = 1;
  std::uint32_t whole = 2;
  std::uint32_t last = ' ';
  std::uint32_t two = 3;  // of the last two characters, and the last three
  std::uint32_t three = 4;
  std::size_t words = 0;
  for (std::size_t at = 0; last != 0;) {
    const std::uint32_t c = next_letter(text, at);
    const auto stands_alone = [](std::uint32_t x) { return x >= 0x2070 || x - 0xe00 < 0x100; };
    if (word != 0 && (c <= ' ' || stands_alone(c) || stands_alone(last))) {
      emit(word);
      emit(mix(mix(previous, 5), word));
      whole = mix(mix(whole, 6), word);
      previous = word;
      word = 0;
      ++words;
    }
    if (c > ' ') word = mix(word != 0 ? word : 2'166'136'261U, c);
    if (has_grams && (c > ' ' || last > ' ')) {
      emit(mix(three, c | ' '));
      emit(three = mix(two, c | ' '));
      two = mix(mix(7, last), c | ' ');
    }
    last = c;
  }
  if (words > 0) emit(whole);
  return words;
}

}  // namespace saltus
