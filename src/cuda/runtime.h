// Checked calls to the CUDA runtime, and memory on the GPU.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace saltus::cuda {

/// Throws an Error unless `status` is success.
void check(cudaError_t status);

/// Of the GPU in use. Throws if there is none that the kernels run on.
int multiprocessor_count();

/// Zeroed memory, or null for no bytes.
void* allocate(std::size_t bytes);

template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size)
      : data_(static_cast<T*>(allocate(size * sizeof(T)))), size_(size) {}
  explicit Array(std::span<const T> values) : Array(values.size()) { upload(values); }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  void upload(std::span<const T> values) {
    if (values.empty()) return;
    check(cudaMemcpy(data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice));
  }

  /// Waits for the kernels that write it.
  std::vector<T> download() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  struct Free {
    // This fails only after an error that a checked call reports, or as the process ends.
    void operator()(T* memory) const { cudaFree(memory); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace saltus::cuda
