// Zeroed memory that starts on a cache line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "base/pages.h"

namespace saltus::cpu {

constexpr std::size_t kCacheLine = 64;

constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

template <class T>
struct LineAllocator {
  using value_type = T;

  T* allocate(std::size_t count) {
    const std::size_t unit = alignment(count);
    const std::size_t bytes = std::min<std::size_t>(round_up(count * sizeof(T), unit), PTRDIFF_MAX);
    void* memory = ::operator new(bytes, std::align_val_t(unit));
    ask_for_huge_pages(memory, bytes);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) {
    ::operator delete(memory, std::align_val_t(alignment(count)));
  }

  /// A panel of wide weights has a row on every small page, which is more than the TLB holds.
  static std::size_t alignment(std::size_t count) {
    return count * sizeof(T) >= kHugePage / 2 ? kHugePage : kCacheLine;
  }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, LineAllocator<T>>;

/// Rows that are a multiple of four cache lines apart would crowd into a few sets of L1.
template <class T>
constexpr std::size_t stride_for(std::size_t padded_columns) {
  constexpr std::size_t kLine = kCacheLine / sizeof(T);
  if (padded_columns <= kLine) return padded_columns;
  const std::size_t lines = round_up(padded_columns, kLine) / kLine;
  return (lines % 4 == 0 ? lines + 1 : lines) * kLine;
}

/// Inlined, unlike memcpy: rows are mostly too short to repay a call.
template <class T>
inline void copy_row(const T* from, std::size_t count, T* to) {
  constexpr std::size_t kChunk = 32 / sizeof(T);
  if (count < kChunk) {
    for (std::size_t i = 0; i < kChunk - 1; ++i) {
      if (i < count) to[i] = from[i];
    }
    return;
  }
  for (std::size_t i = 0; i + kChunk < count; i += kChunk) std::memcpy(to + i, from + i, 32);
  std::memcpy(to + count - kChunk, from + count - kChunk, 32);
}

}  // namespace saltus::cpu
