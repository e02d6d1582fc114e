// cuBLAS, which is loaded only when a wide network needs it: it is hundreds of megabytes.
#pragma once

namespace saltus::cuda {

struct BlasFactor {
  const float* data;
  int stride;
  bool is_transposed;
};

/// c[rows, columns] = a[rows, depth] × b[depth, columns], all row-major, in full float precision.
void blas_multiply(BlasFactor a, BlasFactor b, float* c, int rows, int columns, int depth);

}  // namespace saltus::cuda
