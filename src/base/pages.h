// Huge pages for large arrays, whose small pages would be slow to fault in and overflow the TLB.
#pragma once

#include "base/system.h"

#include <cstddef>
#include <memory>
#include <vector>

namespace saltus {

constexpr std::size_t kHugePage = 2 << 20;

/// For the whole huge pages within memory that is not yet touched. The system may decline.
inline void ask_for_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    os::ask_for_huge_pages(memory, bytes / kHugePage * kHugePage);
}

template <class T>
void reserve_large(std::vector<T>& items, std::size_t count) {
  items.reserve(count);
  ask_for_huge_pages(items.data(), count * sizeof(T));
}

}  // namespace saltus
