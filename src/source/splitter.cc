#include "source/splitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"

namespace saltus {
namespace {

constexpr std::size_t kWindow = 64;  // bytes searched at once

bool is_break(char c) { return c == '\n' || c == '\r'; }

// A bit for each byte of a window that is the separator or a line break.
std::uint64_t find_ends(const char* window, char separator) {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint8_t, kWindow> flags{};
  for (std::size_t i = 0; i < kWindow; ++i) {
    const char c = window[i];  // with no branch, the loop is vectorised
    flags[i] = static_cast<int>(c == separator) | static_cast<int>(c == '\n') |
               static_cast<int>(c == '\r');
  }
  const auto words = std::bit_cast<std::array<std::uint64_t, kWindow / 8>>(flags);
  constexpr std::uint64_t kGather = 0x0102040810204080;  // moves bit 8i to bit 56 + i
  std::uint64_t ends = 0;
  for (std::size_t w = 0; w < words.size(); ++w) ends |= (words[w] * kGather) >> 56 << (8 * w);
  return ends;
}

std::size_t count_breaks(std::string_view text) {
  std::size_t breaks = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_break(text[i]) && text.substr(i, 2) != "\r\n") ++breaks;
  }
  return breaks;
}

std::string undouble_quotes(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) result += text[i];
  return result;
}

}  // namespace

Splitter::Splitter(std::string name, std::string text, std::size_t line, char separator,
                   TextSource* rest)
    : name_(std::move(name)), line_(line), separator_(separator), rest_(rest) {
  begin(std::move(text));
}

void Splitter::begin(std::string text) {
  piece_ = std::make_shared<Piece>();
  piece_->text = std::move(text.append(kWindow, '\n'));
  window_ = position_ = piece_->text.data();
  ends_ = find_ends(window_, separator_);
  end_ = position_ + piece_->text.size() - kWindow;
}

inline const char* Splitter::field_end(const char* from) {
  if (separator_ == ' ') {
    while (*from != ' ' && *from != '\t' && !is_break(*from)) ++from;
    return from;
  }
  while (true) {
    if (const auto offset = static_cast<std::size_t>(from - window_); offset < kWindow) {
      if (ends_ >> offset != 0) return from + std::countr_zero(ends_ >> offset);
      from = window_ + kWindow;
    }
    window_ = from;
    ends_ = find_ends(window_, separator_);
  }
}

inline const char* Splitter::skip_spaces(const char* from) const {
  while (*from == ' ' || (*from == '\t' && separator_ != '\t')) ++from;
  return from;
}

// Returns the end of the field, or null if more text is needed.
const char* Splitter::quoted_field(const char* quote, Record& record, std::size_t& breaks) {
  const char* close = std::find(quote + 1, end_, '"');
  while (close != end_ && close[1] == '"') close = std::find(close + 2, end_, '"');
  std::string_view inside(quote + 1, close - quote - 1);
  const bool unclosed = close == end_;
  if (unclosed && rest_ != nullptr && inside.size() <= limits::kFieldBytes) return nullptr;
  const char* after = unclosed ? end_ : separator_ == ' ' ? close + 1 : skip_spaces(close + 1);
  const std::size_t inner_breaks = count_breaks(inside);
  const bool ends_field = field_end(after) == after;
  if (unclosed || (!ends_field && inner_breaks > 0)) {
    fail(
        "{}:{}: field {} opens a quote that is not closed within it, or within {}. Close the "
        "quote, or remove it.",
        name_, line_ + breaks, record.fields.size() + 1, counted(limits::kFieldBytes, "byte"));
  }
  if (!ends_field) {  // "Big" Jim
    after = field_end(after);
    inside = {quote, after};
  } else if (inside.find('"') != std::string_view::npos) {
    inside = piece_->unescaped.emplace_back(undouble_quotes(inside));
  }
  record.fields.push_back(inside);
  breaks += inner_breaks;
  return after;
}

void Splitter::check_size(const Record& record, std::size_t bytes) const {
  if (record.fields.size() > limits::kColumns + 1) {
    fail("{}:{}: the row is past the limit of {}.", name_, line_,
         counted(limits::kColumns, "column"));
  }
  for (std::size_t f = 0; bytes > limits::kFieldBytes && f < record.fields.size(); ++f) {
    if (record.fields[f].size() > limits::kFieldBytes) {
      fail("{}:{}: field {} is past the limit of {}. Is this a table of text?", name_, line_, f + 1,
           counted(limits::kFieldBytes, "byte"));
    }
  }
  if (bytes > limits::kRowBytes) {
    fail("{}:{}: the row is past the limit of {}.", name_, line_,
         counted(limits::kRowBytes, "byte"));
  }
}

// False if the record runs past the text that is here.
bool Splitter::split(Record& record) {
  record.fields.clear();
  std::size_t breaks = 0;
  const char* at = position_;
  if (*at == '\xef' && std::string_view(at, 3) == "\ufeff") at += 3;  // joined files have several
  record.starts_quoted = *at == '"';
  while (record.fields.size() <= limits::kColumns + 1) {
    const char* from = at;  // a field keeps its spaces, which an export must then match
    const char* start = *at > '"' ? at : skip_spaces(at);
    if (*start == '"') {
      at = quoted_field(start, record, breaks);
      if (at == nullptr) break;
    } else {
      at = field_end(start);
      record.fields.emplace_back(separator_ == ' ' ? start : from, at);
    }
    if (*at == separator_ && separator_ != ' ') {
      ++at;
      continue;
    }
    at = skip_spaces(at);
    if (is_break(*at)) break;
  }
  check_size(record, (at != nullptr ? at : end_) - position_);
  if (at == nullptr || (at + 1 >= end_ && rest_ != nullptr)) return false;
  position_ = std::min(end_, at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1));
  record.line = line_;
  if (record.storage != piece_) record.storage = piece_;
  line_ += breaks + 1;
  return true;
}

void Splitter::refill() {
  std::string text(position_, end_);
  // At least doubling the text keeps a long record from being split again and again.
  const std::size_t wanted = 2 * text.size() + 1;
  text.reserve(wanted + TextSource::kPiece + kWindow);
  while (rest_ != nullptr && text.size() < wanted) {
    if (!rest_->read(text)) rest_ = nullptr;
  }
  begin(std::move(text));
}

bool Splitter::next(Record& record) {
  while (position_ != end_ || rest_ != nullptr) {
    if (split(record)) return true;
    refill();
  }
  return false;
}

}  // namespace saltus
