#include <gmock/gmock.h>

#include <cmath>

#include "saltus/saltus.h"

namespace saltus {
namespace {

Table shops(std::size_t rows, const std::string& last_shop = "s0") {
  std::vector<double> sizes;
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  std::vector<std::string> labels;
  for (std::size_t r = 0; r < rows; ++r) {
    sizes.push_back(r % 11 == 0 ? NAN : r % 13 == 0 ? -999 : std::sin(r));
    names.push_back(r + 1 == rows ? last_shop : "s" + std::to_string(r % 12));
    kinds.emplace_back(r % 9 == 0 ? "" : r % 2 == 0 ? "Big" : "Small");
    labels.emplace_back(1, "abc"[r % 3]);
  }
  return interpret({{number_column("size", sizes), category_column("shop", names),
                     category_column("kind", kinds), category_column("y", labels)}},
                   {.missing = "-999"});
}

class OneRow : public testing::Test {
 protected:
  Model model = train(shops(300), {.target = "y", .members = 2, .epochs = 2});
  RowPredictor predictor{model};
};

TEST_F(OneRow, IsPredictedJustAsInATable) {
  const Table table = shops(30, "unseen");
  const Predictions all = model.predict(table);
  for (std::size_t r = 0; r < table.rows; ++r) {
    std::vector cells{r == 13 ? -999 : table.columns[0].numbers[r]};
    for (const std::size_t f : {1, 2}) {
      const Column& column = table.columns[f];
      cells.push_back(
          predictor.code(f, column.codes[r] < 0 ? "NA" : column.categories[column.codes[r]]));
    }
    const Predictions& one = predictor.predict(cells);
    EXPECT_THAT(one.probabilities, testing::ElementsAreArray(&all.probabilities[3 * r], 3)) << r;
    EXPECT_EQ(one.label(0), all.label(r));
    EXPECT_EQ(predictor.was_surprised(), r + 1 == table.rows);
  }
  EXPECT_EQ(predictor.code(2, "BIG"), predictor.code(2, "Big"));
}

TEST_F(OneRow, WrongCellsAreRefused) {
  EXPECT_THROW(predictor.predict(std::array{1.0, 1.0}), UsageError);
  for (const double code : {-1.0, 0.5, 3.0})
    EXPECT_THROW(predictor.predict(std::array{1.0, 1.0, code}), UsageError);
  EXPECT_THROW(predictor.predict(std::array<double, 3>{INFINITY, 1, 1}), Error);
  EXPECT_THROW(predictor.code(0, "Big"), UsageError);
}

// This counts calls to glibc's allocator, which the sanitizers replace.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
thread_local std::size_t allocations = 0;

TEST_F(OneRow, AllocatesNothing) {
  const std::size_t before = allocations;
  predictor.predict(std::array{0.5, 1.0, 1.0});
  EXPECT_EQ(allocations, before);
  predictor.code(1, "s1");
  EXPECT_GT(allocations, before);
}

}  // namespace
}  // namespace saltus

// Every form of new ends in one of these two.
extern "C" void* __libc_malloc(std::size_t bytes);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t bytes);

extern "C" void* malloc(std::size_t size) noexcept {
  ++saltus::allocations;
  return __libc_malloc(size);
}

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++saltus::allocations;
  return __libc_memalign(alignment, size);
}
#else
}  // namespace
}  // namespace saltus
#endif
