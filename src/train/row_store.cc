#include "train/row_store.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

namespace saltus {
namespace {

// Robust scaling keeps inputs within ±3, and 16 bits of this step reach ±8.
constexpr float kStep = 0x1p-12F;

std::size_t narrow_inputs(const Encoder& encoder) {
  return encoder.scaling == Scaling::robust ? encoder.width() - encoder.embedding.tables.size() : 0;
}

// About 4 MB once it is loaded, and several batches.
std::size_t page_rows(const ModelData& model) {
  return std::max<std::size_t>((1 << 20) / (model.encoder.width() + 16),
                               4 * static_cast<std::size_t>(model.settings.batch_size));
}

}  // namespace

RowStore::RowStore(const ModelData& model, bool has_weights, std::size_t rows, std::size_t memory)
    : inputs_(model.encoder.width()),
      narrow_(narrow_inputs(model.encoder)),
      targets_(model.target.columns.size()),
      weights_(has_weights ? 1 : 0),
      row_bytes_(4 * (inputs_ + targets_ + weights_) - 2 * narrow_),
      rows_(rows),
      pages_((rows + page_rows(model) - 1) / page_rows(model)),
      page_slots_(rows_in(0)),
      buffer_slots_(page_slots_),
      random_(model.settings.seed) {
  constexpr std::size_t kMostBuffered = 64 << 20;
  if (const std::size_t bytes = pages_ * page_slots_ * row_bytes_; bytes > memory) {
    file_.emplace(bytes);
    buffer_slots_ =
        std::max<std::size_t>(std::min(memory / 4, kMostBuffered) / (pages_ * row_bytes_), 1);
  }
  buffer_.resize(pages_ * buffer_slots_ * row_bytes_);
}

void RowStore::add(const float* inputs, const float* targets, float weight) {
  // Each deal begins at a random page; but the last, which may be short, at the first.
  const std::size_t slot = added_ / pages_;
  const std::size_t start = slot + 1 < page_slots_ ? random_.fork(slot).below(pages_) : 0;
  const std::size_t page = (start + added_) % pages_;
  char* const first = &buffer_[(page * buffer_slots_ + slot % buffer_slots_) * row_bytes_];
  for (std::size_t i = 0; i < narrow_; ++i) {
    const auto steps =
        static_cast<std::uint16_t>(std::clamp(inputs[i] / kStep + 32768.5F, 0.0F, 65535.0F));
    std::memcpy(first + 2 * i, &steps, 2);
  }
  char* out = first + 2 * narrow_;
  for (const std::span<const float> part :
       {std::span(inputs + narrow_, inputs_ - narrow_), std::span(targets, targets_),
        std::span<const float>(&weight, weights_)})
    out = std::copy_n(reinterpret_cast<const char*>(part.data()), part.size_bytes(), out);
  hash_ = XXH3_64bits_withSeed(first, row_bytes_, hash_);
  if (++added_ == rows_ || added_ % (pages_ * buffer_slots_) == 0)
    flush(slot - slot % buffer_slots_, slot % buffer_slots_ + 1);
}

void RowStore::flush(std::size_t first_slot, std::size_t slots) {
  if (!file_) return;
  for (std::size_t page = 0; page < pages_; ++page)
    file_->write((page * page_slots_ + first_slot) * row_bytes_,
                 {&buffer_[page * buffer_slots_ * row_bytes_], slots * row_bytes_});
  if (added_ == rows_) buffer_ = std::vector<char>();
}

void RowStore::load(std::size_t page, Dataset& into) const {
  into.rows = rows_in(page);
  const std::size_t offset = page * page_slots_ * row_bytes_;
  std::vector<char> read(file_ ? into.rows * row_bytes_ : 0);
  if (file_) file_->read(offset, read);
  const char* in = file_ ? read.data() : &buffer_[offset];
  const auto copy_floats = [&in](float* to, std::size_t count) {
    std::copy_n(std::exchange(in, in + 4 * count), 4 * count, reinterpret_cast<char*>(to));
  };
  into.inputs.resize(into.rows * inputs_);
  into.targets.resize(into.rows * targets_);
  into.weights.resize(into.rows * weights_);
  for (std::size_t r = 0; r < into.rows; ++r) {
    float* inputs = &into.inputs[r * inputs_];
    for (std::size_t i = 0; i < narrow_; ++i) {
      std::uint16_t steps = 0;
      std::memcpy(&steps, in + 2 * i, 2);
      inputs[i] = static_cast<float>(steps - 32768) * kStep;
    }
    in += 2 * narrow_;
    copy_floats(inputs + narrow_, inputs_ - narrow_);
    copy_floats(&into.targets[r * targets_], targets_);
    copy_floats(into.weights.data() + r * weights_, weights_);
  }
}

}  // namespace saltus
