#include "cuda/runtime.h"

#include "base/fail.h"

namespace saltus::cuda {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, so that the next job starts afresh
  if (status == cudaErrorMemoryAllocation) {
    fail("the GPU is out of memory. Use a smaller {}, fewer {} or smaller {}, or {}.",
         option("batch_size"), option("members"), option("layers"), option("device", "cpu"));
  }
  fail("the GPU failed: {} ({}).", cudaGetErrorString(status), cudaGetErrorName(status));
}

int multiprocessor_count() {
  int device = 0;
  if (const cudaError_t status = cudaGetDevice(&device); status != cudaSuccess) {
    fail("{0} cuda needs an NVIDIA GPU and its driver, and none was found: {1}. Use {0} cpu.",
         option("device"), cudaGetErrorString(status));
  }
  const auto attribute = [device](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device));
    return value;
  };
  if (const int major = attribute(cudaDevAttrComputeCapabilityMajor); major < 8) {
    fail("{0} cuda needs a GPU of compute capability 8.0 or more, not {1}.{2}. Use {0} cpu.",
         option("device"), major, attribute(cudaDevAttrComputeCapabilityMinor));
  }
  return attribute(cudaDevAttrMultiProcessorCount);
}

void* allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  check(cudaMemset(memory, 0, bytes));
  return memory;
}

}  // namespace saltus::cuda
