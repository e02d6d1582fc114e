#include "plans/synthetic_rows.h"

#include "table/columns.h"

namespace saltus {
namespace {

// Whether the first rows suggest that values between two of its own can occur.
bool is_continuous(const Numbers& numbers) {
  std::vector<double> some;
  for (std::size_t row = 0; row < std::min<std::size_t>(numbers.size(), 400); ++row) {
    if (!std::isnan(numbers[row])) some.push_back(numbers[row]);
  }
  std::ranges::sort(some);
  return 4 * (std::unique(some.begin(), some.end()) - some.begin()) > std::ssize(some);
}

}  // namespace

Table with_synthetic_rows(Binding& binding, std::size_t count, Random random) {
  const std::size_t real = binding.table().rows;
  std::vector<double> shares(count);  // of each row's cells that change
  for (std::size_t r = real; r < count; ++r) shares[r] = random.uniform(0, 0.5);
  Table table = empty_inputs(binding.schema());
  table.rows = count;
  for (auto column = table.columns.begin(); const std::size_t c : binding.schema().inputs()) {
    const Column& own = binding.column(c);
    RowList donors(count);
    for (std::size_t r = 0; r < count; ++r)
      donors[r] = random.uniform() < shares[r] ? random.below(real) : r % real;
    Column mixed = take_rows(own, donors);
    if (own.kind == Kind::category) {
      // New rows have categories that these lack.
      const auto unknown = static_cast<std::int32_t>(mixed.categories.size());
      mixed.categories.push_back(column->categories.back());
      for (std::size_t r = real; r < count; ++r)
        mixed.codes[r] = random.uniform() < 0.01 ? unknown : mixed.codes[r];
    } else if (is_continuous(own.numbers)) {
      std::vector<double> numbers(count);
      for (std::size_t r = 0; r < count; ++r) {
        const double start = own.numbers[r % real];
        numbers[r] = donors[r] == r % real || std::isnan(start)
                         ? mixed.numbers[r]
                         : std::lerp(start, mixed.numbers[r], std::min(random.uniform(0, 2), 1.0));
      }
      mixed = {.kind = own.kind, .numbers = std::move(numbers)};
    }
    mixed.name = column->name;
    *column++ = std::move(mixed);
  }
  return table;
}

}  // namespace saltus
