// Takes the place of this folder in a build without the CUDA toolkit.
#include "base/fail.h"
#include "engine.h"

namespace saltus {

const Engine& cuda_engine() {
  fail("this Saltus was built without CUDA. Use {}, or build it again with nvcc on the PATH.",
       option("device", "cpu"));
}

}  // namespace saltus
