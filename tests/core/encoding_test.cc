#include <gmock/gmock.h>

#include "cpu/kernels.h"
#include "features/scale.h"

namespace saltus {
namespace {

template <class T>
void expect_run_matches_cells(std::size_t width, Scaling scaling) {
  constexpr std::size_t kRows = 5;
  Random random(width);
  std::vector<T> cells(kRows * width);
  for (T& cell : cells) cell = static_cast<T>(random.uniform(-9, 9));
  const auto scale = [&](std::size_t c) {
    const auto own = static_cast<double>(c);
    return Scale(scaling, own / 7, 1 / (own + 3));
  };
  NumberRun run;
  for (std::size_t c = 0; c < width; ++c) {
    const Numbers column(&cells[c], kRows, static_cast<std::ptrdiff_t>(width));
    ASSERT_TRUE(run.extend(column, scale(c), UsualRange({.name = "x", .low = -9, .high = 9})));
  }

  std::vector<float> inputs(cells.size());
  ASSERT_TRUE(run.encode(0, kRows, inputs.data(), width));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    ASSERT_EQ(inputs[i], scale(i % width)(cells[i]));
    for (const T stray : {T{NAN}, T{INFINITY}, T{28}, T{-28}}) {
      const T usual = std::exchange(cells[i], stray);
      std::vector<float> unused(cells.size());
      ASSERT_FALSE(run.encode(0, kRows, unused.data(), width));
      cells[i] = usual;
    }
  }
}

TEST(Engine, ScalesARunOfColumnsAsEachAloneAndNoticesEveryStray) {
  cpu::for_each_instruction_set([] {
    for (const std::size_t width : {4, 5, 8, 11}) {
      for (const Scaling scaling : {Scaling::robust, Scaling::standard, Scaling::none}) {
        SCOPED_TRACE(testing::Message() << instruction_set() << ", width " << width);
        expect_run_matches_cells<float>(width, scaling);
        expect_run_matches_cells<double>(width, scaling);
      }
    }
  });
}

}  // namespace
}  // namespace saltus
