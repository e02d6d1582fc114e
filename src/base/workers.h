// A pool of threads that lives for one job. There is no global pool, so fork is safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace saltus {

class Workers {
 public:
  /// The caller counts as one thread. The others start when first needed.
  explicit Workers(std::size_t threads);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  std::size_t threads() const { return threads_; }

  /// Calls `work(part)` for each part below `parts` (at most `threads()`), and rethrows the first
  /// error. A part keeps to one thread, and so to one cache, unless that thread is late: then the
  /// caller takes it, so a busy machine costs little.
  template <class Work>
  void run(std::size_t parts, const Work& work) {
    if (parts == 1) return work(std::size_t{0});
    const auto call = [](const void* context, std::size_t part) {
      (*static_cast<const Work*>(context))(part);
    };
    share(parts, {call, &work});
  }

  /// Calls `work(item, part)` for each item below `count`, each on the next free thread. If some
  /// throw, the error is that of the first such item, as it would be on one thread.
  template <class Work>
  void for_each(std::size_t count, const Work& work) {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::map<std::size_t, std::exception_ptr> errors;
    run(std::clamp<std::size_t>(count, 1, threads_), [&](std::size_t part) {
      for (std::size_t item = next++; item < count; item = next++) {
        try {
          work(item, part);
        } catch (...) {
          next = count;
          const std::lock_guard lock(mutex);
          errors.emplace(item, std::current_exception());
        }
      }
    });
    if (!errors.empty()) std::rethrow_exception(errors.begin()->second);
  }

 private:
  struct Job {
    void (*call)(const void* context, std::size_t part);
    const void* context;
  };
  class Helper;

  void share(std::size_t parts, Job job);

  std::size_t threads_;
  std::vector<std::unique_ptr<Helper>> helpers_;
};

}  // namespace saltus
