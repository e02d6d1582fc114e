// Encoded rows that no Dataset holds: a compact, shuffled copy in memory or on disk, which training
// reads a page at a time.
//
// The rows are dealt to the pages as they come, so each page has one of every few adjacent rows.
// Any page is then a fair sample, however the table is sorted.
#pragma once

#include <optional>
#include <vector>

#include "base/files.h"
#include "model/dataset.h"

namespace saltus {

class RowStore {
 public:
  /// For exactly so many `rows`. It is on disk if it would take more than `memory` bytes.
  RowStore(const ModelData& model, bool has_weights, std::size_t rows, std::size_t memory);

  /// `weight` is used only if the store has weights.
  void add(const float* inputs, const float* targets, float weight);

  std::size_t pages() const { return pages_; }
  std::size_t rows_in(std::size_t page) const {
    return rows_ / pages_ + (page < rows_ % pages_ ? 1 : 0);
  }
  /// These two need all the rows to have been added.
  void load(std::size_t page, Dataset& into) const;
  std::uint64_t hash() const { return hash_; }

 private:
  void flush(std::size_t first_slot, std::size_t slots);

  // A row has `narrow_` inputs in 16 bits, and then floats: its other inputs, targets and weight.
  std::size_t inputs_, narrow_, targets_, weights_, row_bytes_;
  std::size_t rows_, pages_, page_slots_;
  std::size_t added_ = 0;
  std::size_t buffer_slots_;
  std::vector<char> buffer_;  // [pages, buffer slots, row bytes]
  std::optional<ScratchFile> file_;
  Random random_;
  std::uint64_t hash_ = 0;
};

}  // namespace saltus
