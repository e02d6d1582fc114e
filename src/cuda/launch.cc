#include "cuda/launch.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace saltus::cuda {
namespace {

constexpr std::size_t kLine = 128;  // no two teams' barriers share one

// One block of memory, laid out on the host and sent in one copy.
class Parcel {
 public:
  template <class T>
  std::size_t reserve(std::size_t count) {
    return std::exchange(size_, (size_ + count * sizeof(T) + kLine - 1) / kLine * kLine);
  }

  std::size_t size() const { return size_; }

  void address(Array<std::byte>& staging) {
    if (staging.size() < size_) staging = Array<std::byte>(size_);
    bytes_ = std::make_unique_for_overwrite<std::byte[]>(size_);
    device_ = staging.data();
  }

  template <class T>
  T* here(std::size_t offset) const {
    return reinterpret_cast<T*>(&bytes_[offset]);
  }
  template <class T>
  T* there(std::size_t offset) const {
    return reinterpret_cast<T*>(device_ + offset);
  }

  void send() const { check(cudaMemcpy(device_, bytes_.get(), size_, cudaMemcpyHostToDevice)); }
  void fetch(std::size_t size) const {
    check(cudaMemcpy(bytes_.get(), device_, size, cudaMemcpyDeviceToHost));
  }

 private:
  std::size_t size_ = 0;
  std::unique_ptr<std::byte[]> bytes_;
  std::byte* device_ = nullptr;
};

struct Offsets {
  std::size_t losses = 0, arrivals = 0, steps = 0, rows = 0;
};

std::size_t step_count(const Pass& pass) {
  return (pass.rows.size() + pass.batch - 1) / pass.batch;
}

Job pack(const Pass& pass, const Offsets& at, const Parcel& parcel) {
  std::copy(pass.rows.begin(), pass.rows.end(), parcel.here<std::uint32_t>(at.rows));
  std::fill_n(parcel.here<double>(at.losses), pass.workspace->rows(), 0);
  *parcel.here<unsigned>(at.arrivals) = 0;
  for (std::size_t s = 0; s < step_count(pass); ++s) {
    const std::size_t first = s * pass.batch;
    Step& step = parcel.here<Step>(at.steps)[s] = pass.step(first);
    step.rows = parcel.there<std::uint32_t>(at.rows) + first;
    step.count = static_cast<int>(std::min(pass.batch, pass.rows.size() - first));
  }
  Job job{pass.net, parcel.there<Step>(at.steps), static_cast<int>(step_count(pass))};
  job.net.losses = parcel.there<double>(at.losses);
  job.arrivals = parcel.there<unsigned>(at.arrivals);
  return job;
}

// Each starts with one block. Then the team with the most work for each block doubles, as long as
// the blocks last and that work outweighs the barriers.
void share_blocks(std::span<Job> jobs, std::span<const Pass* const> passes, int blocks) {
  constexpr double kLeastWork = 50'000;
  std::vector<int> sizes(jobs.size(), 1);
  int spare = blocks - static_cast<int>(jobs.size());
  while (true) {
    double most = 0;
    int* neediest = nullptr;
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      const double work = passes[j]->workspace->work() / sizes[j];
      if (work < 2 * kLeastWork || sizes[j] > spare || work * jobs[j].step_count <= most) continue;
      most = work * jobs[j].step_count;
      neediest = &sizes[j];
    }
    if (neediest == nullptr) break;
    spare -= std::exchange(*neediest, 2 * *neediest);
  }
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    form_team(jobs[j], passes[j]->workspace->rows(), sizes[j]);
    jobs[j].first_block = j > 0 ? jobs[j - 1].first_block + jobs[j - 1].blocks : 0;
  }
}

}  // namespace

void form_team(Job& job, int rows, int most_blocks) {
  job.blocks = most_blocks;
  const int share = round_up((rows + most_blocks - 1) / most_blocks, kRowGroup);
  job.slab =
      share <= kTile ? static_cast<int>(std::bit_ceil<unsigned>(share)) : round_up(share, kTile);
  job.gradient_height = static_cast<int>(job.net.size / kTile / kWarps / most_blocks);
}

std::vector<double> run_passes(std::span<const Pass> given, Array<std::byte>& staging,
                               Workers& workers) {
  std::vector<const Pass*> passes;
  for (const Pass& pass : given) passes.push_back(&pass);
  const std::size_t fused =
      std::stable_partition(passes.begin(), passes.end(),
                            [](const Pass* pass) { return !pass->workspace->is_wide(); }) -
      passes.begin();
  Parcel parcel;
  std::vector<Offsets> at(passes.size());
  for (std::size_t t = 0; t < passes.size(); ++t)
    at[t].losses = parcel.reserve<double>(passes[t]->workspace->rows());
  const std::size_t results = parcel.size();
  for (std::size_t t = 0; t < passes.size(); ++t) {
    at[t].arrivals = parcel.reserve<unsigned>(1);
    at[t].steps = parcel.reserve<Step>(step_count(*passes[t]));
    at[t].rows = parcel.reserve<std::uint32_t>(passes[t]->rows.size());
  }
  const std::size_t jobs_at = parcel.reserve<Job>(passes.size());
  parcel.address(staging);
  const std::span jobs(parcel.here<Job>(jobs_at), passes.size());
  workers.for_each(passes.size(), [&](std::size_t t, std::size_t /*part*/) {
    jobs[t] = pack(*passes[t], at[t], parcel);
  });

  const int blocks = multiprocessor_count();
  std::vector<std::span<Job>> waves;
  for (std::size_t first = 0; first < fused; first += blocks) {
    waves.push_back(jobs.subspan(first, std::min<std::size_t>(blocks, fused - first)));
    share_blocks(waves.back(), std::span(passes).subspan(first), blocks);
  }
  parcel.send();
  for (const std::span<Job> wave : waves) {
    launch_fused(parcel.there<Job>(jobs_at) + (wave.data() - jobs.data()),
                 static_cast<int>(wave.size()), wave.back().first_block + wave.back().blocks);
  }
  for (std::size_t t = fused; t < passes.size(); ++t) {
    for (const Step& step : std::span(parcel.here<Step>(at[t].steps), jobs[t].step_count))
      launch_wide(passes[t]->workspace->on_host(jobs[t].net), step);
  }
  parcel.fetch(results);

  std::vector<double> totals(passes.size());
  for (std::size_t t = 0; t < passes.size(); ++t) {
    const double* losses = parcel.here<double>(at[t].losses);
    totals[passes[t] - given.data()] =
        std::accumulate(losses, losses + passes[t]->workspace->rows(), 0.0);
  }
  return totals;
}

}  // namespace saltus::cuda
