// Many steps of many networks in one kernel. Each network has a team of blocks. A block carries its
// own rows forward and back, so the team meets only twice a step: before and after the weights
// move.
#include <cuda/atomic>

#include "cuda/runtime.h"
#include "cuda/step.cuh"

namespace saltus::cuda {
namespace {

constexpr int kThreads = 32 * kWarps;

class Team {
 public:
  __device__ explicit Team(const Job& job) : job_(job) {}

  __device__ void take_rows(int rows) {
    first_row_ = rank() * job_.slab;
    rows_ = max(0, min(job_.slab, rows - first_row_));
  }

  template <class Op, class... Arguments>
  SALTUS_FORMULA void each(int columns, const Arguments&... arguments) {
    for (int row = 0, column = thread();; column += kThreads) {
      row += column / max(columns, 1) * Op::kRows;
      column %= max(columns, 1);
      if (row >= rows_ || columns == 0) break;
      Op::run(first_row_ + row, column, arguments...);
    }
    __syncthreads();
  }

  template <class Op, class P, class... Arguments>
  SALTUS_FORMULA void multiply(const P& product, const Arguments&... arguments) {
    const int fair_height = rows_ * (product.columns / kTile) / kWarps;
    share_tiles<Op>(product, {first_row_, rows_, fair_height, thread() / 32, kWarps}, arguments...);
    __syncthreads();
  }

  template <class Op, class P, class... Arguments>
  SALTUS_FORMULA void contract(const P& product, int rows, const Arguments&... arguments) {
    dealt_ +=
        share_tiles<Op>(product, {0, rows, job_.gradient_height, turn(), warps()}, arguments...);
  }

  template <class Op, class... Arguments>
  SALTUS_FORMULA void spread(int count, const Arguments&... arguments) {
    for (int item = 32 * turn() + thread() % 32; item < count; item += 32 * warps())
      Op::run(item, arguments...);
    dealt_ += (count + 31) / 32;
  }

  __device__ void meet() {
    dealt_ = 0;
    __syncthreads();
    if (job_.blocks == 1) return;
    awaited_ += job_.blocks;
    if (thread() == 0) {
      ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device> arrivals(*job_.arrivals);
      arrivals.fetch_add(1, ::cuda::memory_order_release);
      while (arrivals.load(::cuda::memory_order_acquire) < awaited_) continue;
    }
    __syncthreads();
  }

 private:
  /// Of the tiles that cover some rows, this warp takes `first`, and then every `gap`-th.
  struct Share {
    int first_row;
    int rows;
    int most_height;
    int first;
    int gap;
  };

  /// Uses the tallest tiles that fit, and returns how many there are.
  template <class Op, int Groups = 8, class P, class... Arguments>
  static SALTUS_FORMULA int share_tiles(const P& product, const Share& share,
                                        const Arguments&... arguments) {
    constexpr int kHeight = Groups * kRowGroup;
    if constexpr (Groups > 1) {
      if (kHeight > share.most_height || share.rows % kHeight != 0)
        return share_tiles<Op, Groups / 2>(product, share, arguments...);
    }
    const int across = product.columns / kTile;
    const int tiles = share.rows / kHeight * across;
    for (int tile = share.first; tile < tiles; tile += share.gap) {
      multiply_tile<Op, Groups>(product, share.first_row + tile / across * kHeight,
                                tile % across * kTile, arguments...);
    }
    return tiles;
  }

  static __device__ int thread() { return static_cast<int>(threadIdx.x); }
  __device__ int rank() const { return static_cast<int>(blockIdx.x) - job_.first_block; }
  __device__ int warps() const { return job_.blocks * kWarps; }
  /// This warp's place in the queue for the team's next work: dealing goes on where it left off.
  __device__ int turn() const {
    return (rank() * kWarps + thread() / 32 + warps() - dealt_ % warps()) % warps();
  }

  const Job& job_;
  int first_row_ = 0;
  int rows_ = 0;
  int dealt_ = 0;
  unsigned awaited_ = 0;
};

/// Shared memory, for types whose default values forbid declaring them there.
template <class T, int N = 1>
struct Shelf {
  /// Copies the items here if they fit, and returns where they now are.
  __device__ T* take(const T* items, int count) {
    if (count > N) return const_cast<T*>(items);
    const auto* from = reinterpret_cast<const char*>(items);
    for (unsigned i = threadIdx.x; i < count * sizeof(T); i += kThreads) bytes[i] = from[i];
    __syncthreads();
    return reinterpret_cast<T*>(bytes);
  }

  alignas(T) char bytes[N * sizeof(T)];
};

// A barrier empties the L1 cache, so the plan is kept in shared memory.
__global__ void __launch_bounds__(kThreads, 1) fused_kernel(const Job* jobs, int count) {
  __shared__ Shelf<Job> job_shelf;
  __shared__ Shelf<Stage, 12> stage_shelf;
  __shared__ Shelf<Learnable, 40> learnable_shelf;
  int own = 0;
  for (int j = 1; j < count; ++j) own += jobs[j].first_block <= static_cast<int>(blockIdx.x);
  Job& job = *job_shelf.take(jobs + own, 1);
  const Net& given = jobs[own].net;
  const Stage* stages = stage_shelf.take(given.stages, given.layers + 1);
  const Learnable* learnables = learnable_shelf.take(given.learnables, given.learnable_count);
  if (threadIdx.x == 0) {
    job.net.stages = stages;
    job.net.learnables = learnables;
  }
  __syncthreads();
  Team team(job);
  for (int s = 0; s < job.step_count; ++s) run_step(team, job.net, job.steps[s]);
}

}  // namespace

void launch_fused(const Job* jobs, int count, int blocks) {
  // A cooperative launch has all its blocks on the GPU at once, as the barriers need.
  void* arguments[] = {&jobs, &count};
  check(cudaLaunchCooperativeKernel(fused_kernel, blocks, kThreads, arguments));
}

}  // namespace saltus::cuda
