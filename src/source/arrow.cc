// A stream of Arrow record batches as a Source.
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "base/cores.h"
#include "base/fail.h"
#include "base/workers.h"
#include "saltus/arrow_abi.h"
#include "saltus/source.h"
#include "source/report.h"
#include "table/cast.h"
#include "table/columns.h"
#include "table/lookup.h"
#include "table/schema.h"

namespace saltus {
namespace {

/// An empty Arrow structure, which is released when its last owner goes.
template <class T>
std::shared_ptr<T> owned() {
  return {new T{}, [](T* value) {
            if (value->release != nullptr) value->release(value);
            delete value;
          }};
}

/// Some rows of an array. `first` counts from the start of its buffers.
struct Slice {
  template <class T>
  T get(std::size_t buffer, std::size_t index) const {
    T value;
    std::memcpy(&value, static_cast<const T*>(array->buffers[buffer]) + index, sizeof value);
    return value;
  }
  bool bit(std::size_t buffer, std::size_t i) const {
    return (get<std::uint8_t>(buffer, i / 8) >> i % 8 & 1) != 0;
  }
  std::size_t index(std::size_t row) const { return first + (picks.empty() ? row : picks[row]); }
  Slice child(std::size_t c) const {
    return {{array, array->children[c]},
            first + static_cast<std::size_t>(array->children[c]->offset),
            count,
            picks};
  }
  bool is_null(std::size_t i) const {
    return array->n_buffers == 0 ||
           (array->null_count != 0 && array->buffers[0] != nullptr && !bit(0, i));
  }

  std::shared_ptr<const ArrowArray> array;
  std::size_t first = 0, count = 0;
  RowSpan picks{};  // if there are any, only these `count` rows, which count from `first`
};

/// Each row's `read(slice, index)`, or `null`.
template <class T, class Read>
std::vector<T> gather(const Slice& slice, T null, const Read& read) {
  std::vector<T> values(slice.count);
  for (std::size_t r = 0; r < slice.count; ++r) {
    const std::size_t i = slice.index(r);
    values[r] = slice.is_null(i) ? null : static_cast<T>(read(slice, i));
  }
  return values;
}

template <class T>
Numbers floats(const Slice& slice) {
  const auto& [array, first, count, picks] = slice;
  if (!picks.empty() || array->null_count != 0)
    return Numbers::owning(
        gather<T>(slice, NAN, [](auto& s, auto i) { return s.template get<T>(1, i); }));
  return {static_cast<const T*>(array->buffers[1]) + first, count, 1, array};
}

std::int64_t integer_at(char format, const Slice& s, std::size_t i) {
  if (format == 'c' || format == 'C')
    return format == 'c' ? s.get<std::int8_t>(1, i) : s.get<std::uint8_t>(1, i);
  if (format == 's' || format == 'S')
    return format == 's' ? s.get<std::int16_t>(1, i) : s.get<std::uint16_t>(1, i);
  if (format == 'I') return s.get<std::uint32_t>(1, i);
  return format == 'i' ? s.get<std::int32_t>(1, i) : s.get<std::int64_t>(1, i);
}

template <class T>
Column integers(char format, const Slice& slice) {
  return integer_column<T>(
      "", gather<T>(slice, 0, [&](auto& s, auto i) { return integer_at(format, s, i); }),
      gather<std::uint8_t>(slice, 1, [](auto& /*s*/, auto /*i*/) { return 0; }));
}

// Dates, times, timestamps and durations. The third letter of the format is the unit.
Column seconds(std::string_view format, const Slice& slice) {
  const char unit = format.at(2);
  const bool is_short = unit == 'D' || format == "tts" || format == "ttm";
  const std::int64_t ticks = unit == 'n'   ? 1'000'000'000
                             : unit == 'u' ? 1'000'000
                             : unit == 'm' ? 1000
                                           : 1;
  const auto read = [&](const Slice& s, std::size_t i) {
    const std::int64_t value = integer_at(is_short ? 'i' : 'l', s, i) * (unit == 'D' ? 86'400 : 1);
    const std::int64_t whole =
        value / ticks;  // apart, since nanoseconds overflow a double's digits
    return static_cast<double>(whole) +
           static_cast<double>(value % ticks) / static_cast<double>(ticks);
  };
  return {.kind = format[1] == 'D' ? Kind::number : Kind::date,
          .numbers = gather<double>(slice, NAN, read)};
}

// "d:PRECISION,SCALE[,BITS]": a little-endian integer, over a power of ten.
Numbers decimals(const std::string& format, const Slice& slice) {
  const std::vector<std::string> parts = split(format, ',');
  const std::size_t words = parts.size() > 2 ? std::stoul(parts[2]) / 32 : 4;
  const double divisor = std::pow(10, std::stoi(parts.at(1)));
  return gather<double>(slice, NAN, [&](const Slice& s, std::size_t i) {
    double value = s.get<std::int32_t>(1, (i + 1) * words - 1);
    for (std::size_t w = words - 1; w-- > 0;)
      value = value * 0x1p32 + s.get<std::uint32_t>(1, i * words + w);
    return value / divisor;
  });
}

std::string_view text_at(std::string_view format, const Slice& s, std::size_t i) {
  const auto bytes = [&](std::size_t buffer) {
    return static_cast<const char*>(s.array->buffers[buffer]);
  };
  if (format ==
      "vu") {  // a length, then up to 12 bytes of text, or else a prefix, a buffer and an offset
    const auto [length, prefix, buffer, offset] = s.get<std::array<std::uint32_t, 4>>(1, i);
    return {length <= 12 ? bytes(1) + 16 * i + 4 : bytes(2 + buffer) + offset, length};
  }
  const char offsets = format == "U" ? 'l' : 'i';
  return {bytes(2) + integer_at(offsets, s, i), bytes(2) + integer_at(offsets, s, i + 1)};
}

bool is_text(std::string_view format) { return format == "u" || format == "U" || format == "vu"; }

template <class Read>
Column texts(const Slice& slice, const Read& read) {
  std::unordered_map<std::string_view, std::int32_t> known;
  std::vector<std::string> distinct;
  std::vector<std::int32_t> codes = gather(slice, kMissingCode, [&](const Slice& s, std::size_t i) {
    const auto [entry, is_new] = known.try_emplace(read(s, i), distinct.size());
    if (is_new) distinct.emplace_back(entry->first);
    return entry->second;
  });
  return {"", Kind::category, {}, std::move(codes), std::move(distinct)};
}

std::optional<Column> column_of(const ArrowSchema& type, const Slice& slice);

// Only the dictionary's entries that the rows use are read.
std::optional<Column> decoded(const ArrowSchema& type, const Slice& slice) {
  std::unordered_map<std::int64_t, std::int32_t> known;
  RowList used;
  std::vector<std::int32_t> codes = gather(slice, kMissingCode, [&](auto& s, auto i) {
    const auto [entry, is_new] = known.try_emplace(integer_at(*type.format, s, i), used.size());
    if (is_new) used.push_back(entry->first);
    return entry->second;
  });
  const ArrowArray* entries = slice.array->dictionary;
  if (std::ranges::any_of(used, [&](std::int64_t entry) { return entry >= entries->length; }))
    fail("the Arrow stream is damaged: a code is past the end of its dictionary.");
  std::optional<Column> column = column_of(
      *type.dictionary, {{slice.array, entries}, std::size_t(entries->offset), used.size(), used});
  if (!column) return column;
  if (column->kind != Kind::category) column = cast(*column, Kind::category);
  for (std::int32_t& code : codes) code = code < 0 ? code : column->codes[code];
  column->codes = std::move(codes);
  column->declared = true;
  return column;
}

// A category's texts are as they come, and may repeat.
std::optional<Column> column_of(const ArrowSchema& type, const Slice& slice) {
  const std::string format = type.format;
  if (type.dictionary != nullptr) return decoded(type, slice);
  if (is_text(format)) return texts(slice, [&](auto& s, auto i) { return text_at(format, s, i); });
  if (format == "b")
    return texts(slice, [](auto& s, auto i) { return s.bit(1, i) ? "True" : "False"; });
  if (format == "n") return texts(slice, [](auto& /*s*/, auto /*i*/) { return ""; });
  if (format == "f") return Column{.numbers = floats<float>(slice)};
  if (format == "g") return Column{.numbers = floats<double>(slice)};
  if (format == "L") return integers<std::uint64_t>('L', slice);
  if (format.find_first_of("cCsSiIl") == 0) return integers<std::int64_t>(format[0], slice);
  if (format.starts_with("d:")) return Column{.numbers = decimals(format, slice)};
  if (format.starts_with('t') && !format.starts_with("ti")) return seconds(format, slice);
  return std::nullopt;
}

bool has_fractions(const Column& column) {
  for (std::size_t row = 0; column.kind == Kind::number && row < column.numbers.size(); ++row) {
    if (column.numbers[row] > std::floor(column.numbers[row])) return true;
  }
  return false;
}

class ArrowSource final : public Source {
 public:
  ArrowSource(std::function<void(ArrowArrayStream*)> open, ReadOptions options)
      : open_(std::move(open)), options_(std::move(options)) {}

  Names start(const Schema* schema, Purpose purpose) override {
    rest_ = {};
    position_ = 0;
    open_((stream_ = owned<ArrowArrayStream>()).get());
    check(stream_->get_schema(stream_.get(), (type_ = owned<ArrowSchema>()).get()));
    if (std::string_view(type_->format) != "+s")
      fail("the Arrow stream is one array, not a table.");
    Names names;
    for (const ArrowSchema* child : std::span(type_->children, type_->n_children))
      names.emplace_back(child->name != nullptr ? child->name : "");
    has_schema_ = schema != nullptr;
    rules_ = has_schema_ ? schema_rules(*schema, purpose != Purpose::prediction, names, true, name_)
                         : column_rules(names, options_);
    return names;
  }

  Chunk next(std::size_t rows, std::span<const std::size_t> keep) override {
    std::vector<Slice> batches;
    const std::size_t first = position_;
    while (position_ - first < rows && has_rows())
      batches.push_back(advance(rows - (position_ - first)));
    Pieces pieces(rules_.size());
    for (const Slice& batch : batches) read(batch, pieces);
    Chunk chunk{table_of(std::move(pieces), position_ - first)};
    chunk.kept.resize(chunk.table.rows * keep.size());
    for (std::size_t k = 0; k < keep.size(); ++k) {
      for (std::size_t at = k; const Slice& batch : batches) {
        Column text = read(keep[k], batch);
        if (text.kind != Kind::category) text = cast(text, Kind::category);
        for (const std::int32_t code : text.codes)
          chunk.kept[std::exchange(at, at + keep.size())] = code < 0 ? "" : text.categories[code];
      }
    }
    return chunk;
  }

  Extent measure() override {
    Extent extent{.columns = start(nullptr, Purpose::any).size()};
    while (has_rows()) {
      const Slice batch = advance(SIZE_MAX);
      for (std::size_t c = 0; c < rules_.size(); ++c) {
        const std::string_view format = type_->children[c]->format;
        if (rules_[c].kind == Kind::ignored || !is_text(format)) continue;
        for (const std::size_t bytes : gather<std::size_t>(
                 batch.child(c), 0, [&](auto&s, auto i) { return text_at(format, s, i).size(); }))
          extent.count_cell(bytes);
      }
    }
    extent.rows = position_;
    return extent;
  }

  Table take(RowSpan rows) override {
    Pieces pieces(start(nullptr, Purpose::any).size());
    std::size_t taken = 0;
    while (taken < rows.size() && has_rows()) {
      const std::size_t first = position_;
      const Slice batch = advance(SIZE_MAX);
      RowList picks;
      for (; taken < rows.size() && rows[taken] < position_; ++taken)
        picks.push_back(rows[taken] - first);
      if (!picks.empty()) read({batch.array, batch.first, picks.size(), picks}, pieces);
    }
    return table_of(std::move(pieces), taken);
  }

 private:
  using Pieces = std::vector<std::vector<Column>>;  // [columns][batches]

  void check(int status) const {
    if (status == 0) return;
    const char* error = stream_->get_last_error(stream_.get());
    const std::string_view why = error != nullptr ? error : std::strerror(status);
    // A producer in Python adds its traceback.
    fail("cannot read {}: {}", name_, printable(why.substr(0, why.find(". Detail: "))));
  }

  bool has_rows() {
    while (rest_.count == 0 && stream_) {
      report_rows(options_, position_);
      const auto batch = owned<ArrowArray>();
      check(stream_->get_next(stream_.get(), batch.get()));
      if (batch->release == nullptr) stream_.reset();
      if (stream_) rest_ = {batch, std::size_t(batch->offset), std::size_t(batch->length)};
    }
    return rest_.count > 0;
  }

  Slice advance(std::size_t most) {
    Slice some{rest_.array, rest_.first, std::min(rest_.count, most)};
    rest_ = {rest_.array, rest_.first + some.count, rest_.count - some.count};
    position_ += some.count;
    return some;
  }

  Column read(std::size_t c, const Slice& batch) const {
    std::optional<Column> column = column_of(*type_->children[c], batch.child(c));
    if (column) return std::move(*column);
    const std::string_view format = type_->children[c]->format;
    fail("column {} is not of numbers, dates or text: {}. Convert it, or pass {}.",
         quote(rules_[c].name),
         format.starts_with('+') ? "it is nested, with lists or records in its cells"
                                 : "its Arrow format is " + quote(format),
         option("ignore", shell_word(rules_[c].name)));
  }

  void read(const Slice& batch, Pieces& pieces) const {
    for (std::size_t c = 0; c < rules_.size(); ++c) {
      if (rules_[c].kind != Kind::ignored) pieces[c].push_back(read(c, batch));
    }
  }

  Table table_of(Pieces pieces, std::size_t rows) const {
    constexpr std::size_t kCellsForThreads = 1 << 20;
    Table table{std::vector<Column>(pieces.size()), rows, {.name = name_, .separator = 0}};
    Workers(rows * pieces.size() < kCellsForThreads ? 1 : thread_count(options_.threads))
        .for_each(pieces.size(), [&](std::size_t c, std::size_t /*part*/) {
          const Kind kind = rules_[c].kind.value_or(Kind::number);
          table.columns[c] =
              pieces[c].empty() ? Column{.kind = kind} : concatenated(std::move(pieces[c]));
          table.columns[c].name = rules_[c].name;
          // The model is then the one that the same numbers give as text with a decimal point.
          if (!has_schema_ && has_fractions(table.columns[c])) table.columns[c].format = ".";
        });
    return has_schema_ ? table : interpret(std::move(table), options_);
  }

  std::function<void(ArrowArrayStream*)> open_;
  ReadOptions options_;
  std::string name_ = options_.name.empty() ? Origin().name : printable(options_.name);
  std::shared_ptr<ArrowArrayStream> stream_;
  std::shared_ptr<ArrowSchema> type_;
  std::vector<ColumnRules> rules_;
  bool has_schema_ = false;
  Slice rest_;                // the rows of the last batch that no chunk has had
  std::size_t position_ = 0;  // of the first of those
};

}  // namespace

std::unique_ptr<Source> arrow_source(std::function<void(ArrowArrayStream*)> open,
                                     ReadOptions options) {
  return std::make_unique<ArrowSource>(std::move(open), std::move(options));
}

}  // namespace saltus
