// Subnormal numbers are up to a hundred times slower, and Adam's moments decay into them.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace saltus::cpu {

/// Treats subnormals as zero on this thread while it lives, then restores the host's mode.
class FlushSubnormals {
 public:
  FlushSubnormals() {
    if (changes()) set_mode(saved_ | kFlush);
  }
  ~FlushSubnormals() {
    if (changes()) set_mode(saved_);
  }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t kFlush = 0x8040;  // MXCSR: flush to zero, denormals are zero
  static std::uint64_t mode() { return _mm_getcsr(); }
  static void set_mode(std::uint64_t value) { _mm_setcsr(value); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t kFlush = 1 << 24;  // FPCR.FZ
  static std::uint64_t mode() {
    std::uint64_t value = 0;
    asm volatile("mrs %0, fpcr" : "=r"(value));
    return value;
  }
  static void set_mode(std::uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#else
  static constexpr std::uint64_t kFlush = 0;
  static std::uint64_t mode() { return 0; }
  static void set_mode(std::uint64_t /*value*/) {}
#endif

  bool changes() const { return (saved_ & kFlush) != kFlush; }

  std::uint64_t saved_ = mode();
};

}  // namespace saltus::cpu
