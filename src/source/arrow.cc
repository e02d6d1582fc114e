// A stream of Arrow record batches as a Source.
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "base/fail.h"
#include "saltus/arrow_abi.h"
#include "saltus/source.h"
#include "table/cast.h"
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
  bool is_null(std::size_t i) const {
    return array->n_buffers == 0 ||
           (array->null_count != 0 && array->buffers[0] != nullptr && !bit(0, i));
  }

  std::shared_ptr<const ArrowArray> array;
  std::size_t first = 0, count = 0;
};
using Slices = std::vector<Slice>;

/// Each row's `read(slice, index)`, or `null`.
template <class T, class Read>
std::vector<T> gather(const Slices& slices, T null, const Read& read) {
  std::size_t rows = 0;
  for (const Slice& slice : slices) rows += slice.count;
  std::vector<T> values(rows);
  auto next = values.begin();
  for (const Slice& slice : slices) {
    for (std::size_t i = slice.first; i < slice.first + slice.count; ++i)
      *next++ = slice.is_null(i) ? null : static_cast<T>(read(slice, i));
  }
  return values;
}

template <class T>
Numbers floats(const Slices& slices) {
  if (slices.size() != 1 || slices[0].array->null_count != 0)
    return Numbers::owning(
        gather<T>(slices, NAN, [](auto& s, auto i) { return s.template get<T>(1, i); }));
  const auto& [array, first, count] = slices[0];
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
Column integers(char format, const Slices& slices) {
  return integer_column<T>(
      "", gather<T>(slices, 0, [&](auto& s, auto i) { return integer_at(format, s, i); }),
      gather<std::uint8_t>(slices, 1, [](auto& /*s*/, auto /*i*/) { return 0; }));
}

// Dates, times, timestamps and durations. The third letter of the format is the unit.
Column seconds(std::string_view format, const Slices& slices) {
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
          .numbers = gather<double>(slices, NAN, read)};
}

// "d:PRECISION,SCALE[,BITS]": a little-endian integer, over a power of ten.
Numbers decimals(const std::string& format, const Slices& slices) {
  const std::vector<std::string> parts = split(format, ',');
  const std::size_t words = parts.size() > 2 ? std::stoul(parts[2]) / 32 : 4;
  const double divisor = std::pow(10, std::stoi(parts.at(1)));
  return gather<double>(slices, NAN, [&](const Slice& s, std::size_t i) {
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
Column texts(const Slices& slices, const Read& read) {
  std::unordered_map<std::string_view, std::int32_t> known;
  std::vector<std::string> distinct;
  std::vector<std::int32_t> codes =
      gather(slices, kMissingCode, [&](const Slice& s, std::size_t i) {
        const auto [entry, is_new] = known.try_emplace(read(s, i), distinct.size());
        if (is_new) distinct.emplace_back(entry->first);
        return entry->second;
      });
  return category_column("", std::move(distinct), std::move(codes));
}

std::optional<Column> column_of(const ArrowSchema& type, const Slices& slices);

// Each batch may have a dictionary of its own, so their entries are joined.
std::optional<Column> decoded(const ArrowSchema& type, const Slices& slices) {
  Slices entries;
  std::vector<std::int32_t> codes;
  std::size_t before = 0;
  for (const Slice& slice : slices) {
    const ArrowArray* own = slice.array->dictionary;
    append(codes, gather({slice}, kMissingCode,
                         [&](auto& s, auto i) { return before + integer_at(*type.format, s, i); }));
    before += entries
                  .emplace_back(
                      Slice{{slice.array, own}, std::size_t(own->offset), std::size_t(own->length)})
                  .count;
  }
  std::optional<Column> column = column_of(*type.dictionary, entries);
  if (!column) return column;
  Column names = column->kind == Kind::category ? *column : cast(*column, Kind::category);
  for (std::int32_t& code : codes) code = code < 0 ? code : names.codes.at(code);
  column = category_column("", std::move(names.categories), std::move(codes));
  column->declared = true;
  column->variants = std::move(names.variants);
  return column;
}

std::optional<Column> column_of(const ArrowSchema& type, const Slices& slices) {
  const std::string format = type.format;
  if (type.dictionary != nullptr) return decoded(type, slices);
  if (is_text(format)) return texts(slices, [&](auto& s, auto i) { return text_at(format, s, i); });
  if (format == "b")
    return texts(slices, [](auto& s, auto i) { return s.bit(1, i) ? "True" : "False"; });
  if (format == "n") return texts(slices, [](auto& /*s*/, auto /*i*/) { return ""; });
  if (format == "f") return Column{.numbers = floats<float>(slices)};
  if (format == "g") return Column{.numbers = floats<double>(slices)};
  if (format == "L") return integers<std::uint64_t>('L', slices);
  if (format.find_first_of("cCsSiIl") == 0) return integers<std::int64_t>(format[0], slices);
  if (format.starts_with("d:")) return Column{.numbers = decimals(format, slices)};
  if (format.starts_with('t') && !format.starts_with("ti")) return seconds(format, slices);
  return std::nullopt;
}

class ArrowSource final : public Source {
 public:
  ArrowSource(std::function<void(ArrowArrayStream*)> open, ReadOptions options)
      : open_(std::move(open)), options_(std::move(options)) {}

  Names start(const Schema* schema, Purpose purpose) override {
    open_((stream_ = owned<ArrowArrayStream>()).get());
    check(stream_->get_schema(stream_.get(), (type_ = owned<ArrowSchema>()).get()));
    if (std::string_view(type_->format) != "+s")
      fail("the Arrow stream is one array, not a table.");
    Names names;
    for (const ArrowSchema* child : std::span(type_->children, type_->n_children))
      names.emplace_back(child->name != nullptr ? child->name : "");
    has_schema_ = schema != nullptr;
    rules_ = has_schema_
                 ? schema_rules(*schema, purpose != Purpose::prediction, names, true, "the table")
                 : column_rules(names, options_);
    rest_ = {};
    return names;
  }

  Chunk next(std::size_t rows, std::span<const std::size_t> keep) override {
    Chunk chunk;
    Slices batches;
    while (chunk.table.rows < rows && has_rows()) {
      const std::size_t count = std::min(rest_.count, rows - chunk.table.rows);
      batches.push_back({rest_.array, rest_.first, count});
      rest_ = {rest_.array, rest_.first + count, rest_.count - count};
      chunk.table.rows += count;
    }
    for (std::size_t c = 0; c < rules_.size(); ++c) {
      const bool is_read = rules_[c].kind != Kind::ignored;
      chunk.table.columns.push_back(is_read ? read(c, batches)
                                            : Column{rules_[c].name, Kind::ignored});
    }
    chunk.kept.resize(chunk.table.rows * keep.size());
    for (std::size_t k = 0; k < keep.size(); ++k) {
      const Column text = cast(read(keep[k], batches), Kind::category);
      for (std::size_t row = 0; row < chunk.table.rows; ++row)
        chunk.kept[row * keep.size() + k] =
            text.codes[row] < 0 ? "" : text.categories[text.codes[row]];
    }
    if (!has_schema_) chunk.table = interpret(std::move(chunk.table), options_);
    return chunk;
  }

 private:
  void check(int status) const {
    if (status == 0) return;
    const char* why = stream_->get_last_error(stream_.get());
    fail("cannot read the Arrow stream: {}",
         printable(why != nullptr ? why : std::strerror(status)));
  }

  bool has_rows() {
    while (rest_.count == 0 && stream_) {
      if (options_.interrupted && options_.interrupted()) throw Interrupted();
      const auto batch = owned<ArrowArray>();
      check(stream_->get_next(stream_.get(), batch.get()));
      if (batch->release == nullptr) stream_.reset();
      if (stream_) rest_ = {batch, std::size_t(batch->offset), std::size_t(batch->length)};
    }
    return rest_.count > 0;
  }

  Column read(std::size_t c, Slices slices) const {
    for (Slice& slice : slices) {
      slice.array = {slice.array, slice.array->children[c]};
      slice.first += slice.array->offset;
    }
    std::optional<Column> column = column_of(*type_->children[c], slices);
    if (!column) {
      fail(
          "column {} is not of numbers, dates or text: its Arrow format is {}. Convert it, or pass "
          "{}.",
          quote(rules_[c].name), quote(type_->children[c]->format),
          option("ignore", shell_word(rules_[c].name)));
    }
    column->name = rules_[c].name;
    return std::move(*column);
  }

  std::function<void(ArrowArrayStream*)> open_;
  ReadOptions options_;
  std::shared_ptr<ArrowArrayStream> stream_;
  std::shared_ptr<ArrowSchema> type_;
  std::vector<ColumnRules> rules_;
  bool has_schema_ = false;
  Slice rest_;  // the rows of the last batch that no chunk has had
};

}  // namespace

std::unique_ptr<Source> arrow_source(std::function<void(ArrowArrayStream*)> open,
                                     ReadOptions options) {
  return std::make_unique<ArrowSource>(std::move(open), std::move(options));
}

}  // namespace saltus
