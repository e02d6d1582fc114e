// A step as many kernels, for a network so wide that each one fills the GPU.
#include "cuda/blas.h"
#include "cuda/runtime.h"
#include "cuda/step.cuh"

namespace saltus::cuda {
namespace {

constexpr int kThreads = 256;

template <class Op, class... Arguments>
__global__ void grid_kernel(std::size_t count, int columns, Arguments... arguments) {
  const std::size_t item = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (item < count)
    Op::run(static_cast<int>(item / columns) * Op::kRows, static_cast<int>(item % columns),
            arguments...);
}

template <class Op>
struct InOneRow {
  static constexpr int kRows = 1;

  template <class... Arguments>
  static __device__ void run(int /*row*/, int item, const Arguments&... arguments) {
    Op::run(item, arguments...);
  }
};

template <class Op>
struct FromMemory {
  static constexpr int kRows = 2;

  template <class... Arguments>
  static __device__ void run(int row, int quad, const float* product, int stride,
                             const Arguments&... arguments) {
    const Quad quads[kRows] = {load(product + place(row, 4 * quad, stride)),
                               load(product + place(row + 1, 4 * quad, stride))};
    Op::template finish<kRows>(row, 4 * quad, quads, arguments...);
  }
};

class Launcher {
 public:
  void take_rows(int rows) { rows_ = rows; }

  template <class Op, class... Arguments>
  void each(int columns, const Arguments&... arguments) {
    launch<Op>(rows_, columns, arguments...);
  }

  template <class Op, class P, class... Arguments>
  void multiply(const P& product, const Arguments&... arguments) {
    contract<Op>(product, rows_, arguments...);
  }

  template <class Op, Depth a_way, Depth b_way, class... Arguments>
  void contract(const Product<a_way, b_way>& p, int rows, const Arguments&... arguments) {
    blas_multiply({p.a.data, p.a.stride, a_way == Depth::down},
                  {p.b.data, p.b.stride, b_way == Depth::across}, p.spare, rows, p.columns,
                  p.depth);
    launch<FromMemory<Op>>(rows, p.columns / 4, p.spare, p.columns, arguments...);
  }

  template <class Op, class... Arguments>
  void spread(int count, const Arguments&... arguments) {
    launch<InOneRow<Op>>(1, count, arguments...);
  }

  void meet() {}  // kernels run in order

 private:
  template <class Op, class... Arguments>
  static void launch(int rows, int columns, const Arguments&... arguments) {
    const std::size_t count = std::size_t(rows / Op::kRows) * columns;
    if (count == 0) return;
    cudaLaunchConfig_t grid{};
    grid.gridDim = static_cast<unsigned>((count + kThreads - 1) / kThreads);
    grid.blockDim = kThreads;
    check(cudaLaunchKernelEx(&grid, grid_kernel<Op, Arguments...>, count, columns, arguments...));
  }

  int rows_ = 0;
};

}  // namespace

void launch_wide(const Net& net, const Step& step) {
  Launcher launcher;
  run_step(launcher, net, step);
}

}  // namespace saltus::cuda
