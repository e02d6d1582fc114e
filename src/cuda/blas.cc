#include "cuda/blas.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <mutex>

#include "base/fail.h"
#include "cuda/runtime.h"

namespace saltus::cuda {
namespace {

class Blas {
 public:
  Blas() { check(find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle_)); }

  // cuBLAS is column-major, so it is asked for cᵀ = bᵀ × aᵀ.
  void multiply(BlasFactor a, BlasFactor b, float* c, int rows, int columns, int depth) {
    const auto way = [](BlasFactor factor) {
      return factor.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    const float one = 1;
    const float zero = 0;
    const std::lock_guard lock(mutex_);
    check(multiply_(handle_, way(b), way(a), columns, rows, depth, &one, b.data, b.stride, a.data,
                    a.stride, &zero, c, columns));
  }

 private:
  static void* open() {
    const std::string name = fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR);
    void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      fail(
          "so wide a network or batch needs cuBLAS on the GPU ({}). Put its folder on "
          "LD_LIBRARY_PATH, or use {} cpu.",
          dlerror(), option("device"));
    }
    return library;
  }

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(library_, name);
    if (function == nullptr) fail("cuBLAS has no {}.", name);
    return reinterpret_cast<Function*>(function);
  }

  void check(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_ALLOC_FAILED) cuda::check(cudaErrorMemoryAllocation);
    if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS failed: {}.", describe_(status));
  }

  void* library_ = open();
  decltype(cublasGetStatusString)* describe_ =
      find<decltype(cublasGetStatusString)>("cublasGetStatusString");
  decltype(cublasSgemm_v2)* multiply_ = find<decltype(cublasSgemm_v2)>("cublasSgemm_v2");
  cublasHandle_t handle_ = nullptr;
  std::mutex mutex_;
};

}  // namespace

void blas_multiply(BlasFactor a, BlasFactor b, float* c, int rows, int columns, int depth) {
  static Blas blas;
  blas.multiply(a, b, c, rows, columns, depth);
}

}  // namespace saltus::cuda
