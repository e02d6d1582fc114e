#include "train/checkpoint.h"

#include <xxhash.h>

#include <cstring>
#include <fstream>

#include "base/fail.h"
#include "base/files.h"
#include "model/json.h"
#include "train/row_store.h"

namespace saltus {
namespace {

constexpr std::string_view kOpening = "saltus checkpoint ";

// Covers the rows, and every option but those that only say when to stop.
std::string heading_of(TrainOptions given, const Settings& settings, const Dataset& data,
                       std::span<const Fold> folds, const RowStore* more) {
  given.time_limit = given.trials = std::nullopt;
  if (settings.recipe != Recipe::best) {
    given.target_loss = given.patience = std::nullopt;
    if (settings.schedule == Schedule::constant || settings.schedule == Schedule::plateau)
      given.epochs.reset();
  }
  const std::string text = Json(given).dump();
  XXH64_hash_t hash = more != nullptr ? more->hash() : 0;
  const auto mix = [&](const auto& items) {
    hash = XXH3_64bits_withSeed(items.data(), std::span(items).size_bytes(), hash);
  };
  mix(text);
  for (const std::vector<float>* numbers :
       {&data.inputs, &data.targets, &data.weights, &data.views.values})
    mix(*numbers);
  for (const Fold& fold : folds) mix(fold.validation);
  return fmt::format("{}{:016x}\n", kOpening, hash);
}

}  // namespace

Checkpoint::Checkpoint(const TrainOptions& given, const Settings& settings, const Dataset& data,
                       std::span<const Fold> folds, const RowStore* more)
    : path_(given.checkpoint),
      source_(given.resume),
      heading_(heading_of(given, settings, data, folds, more)) {
  if (path_ == "-") misuse("{} needs a file.", option("checkpoint"));
  if (is_written()) check_writable(path_);
  if (std::error_code absent; std::filesystem::file_size(path_, absent) > 0 && !absent)
    source_ = path_;
  if (source_.empty()) return;
  read_index();
  if (given.resume.empty())
    warnings.emplace_back(
        fmt::format("training went on from {}. Remove it to start anew.", printable(path_)));
}

void Checkpoint::read_index() {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(source_, error);
  if (error) fail_on_file("read", source_, error.value());
  const std::string opening = read(0, std::min<std::uint64_t>(heading_.size(), size));
  if (!opening.starts_with(kOpening))
    fail("{} is not a checkpoint of this release. Name another file.", printable(source_));
  if (opening != heading_) {
    fail(
        "{} comes from other rows or settings. Name another file, or repeat the first command: "
        "only {}, {} and, "
        "outside a search, {}, {} and with a constant or plateau schedule {} may change.",
        printable(source_), option("time_limit"), option("trials"), option("patience"),
        option("target_loss"), option("epochs"));
  }
  Record record{};
  for (std::uint64_t at = heading_.size() + sizeof record; at <= size;
       at += record.length + sizeof record) {
    std::memcpy(&record, read(at - sizeof record, sizeof record).data(), sizeof record);
    if (record.length > size - at) break;
    index_[record.id] = {at, record.length};
  }
}

std::string Checkpoint::read(std::uint64_t offset, std::uint64_t length) const {
  std::string bytes(length, '\0');
  std::ifstream file(std::filesystem::path(source_), std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
    fail_on_file("read", source_);
  return bytes;
}

std::optional<FitState> Checkpoint::find(const Fit& fit) {
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(fit.id);
  if (found == index_.end()) return std::nullopt;
  FitState state = state_from(read(found->second.first, found->second.second), printable(source_));
  check_state(fit, state);
  return state;
}

void Checkpoint::write(const FitState& state) {
  auto index = index_;
  std::uint64_t size = size_;
  const auto record_of = [&](std::uint64_t id, const std::string& bytes) {
    const Record record{id, bytes.size()};
    index[id] = {size + sizeof record, bytes.size()};
    size += sizeof record + bytes.size();
    return std::string(reinterpret_cast<const char*>(&record), sizeof record) + bytes;
  };
  if (size_ > 0 && !index_.contains(state.id)) {
    std::ofstream file(std::filesystem::path(path_), std::ios::binary | std::ios::app);
    if (!(file << record_of(state.id, to_bytes(state)) << std::flush)) fail_on_file("write", path_);
  } else {
    OutputFile file(path_);
    file.write(heading_);
    size = heading_.size();
    for (const auto& [id, place] : index_) {
      if (id != state.id) file.write(record_of(id, read(place.first, place.second)));
    }
    file.write(record_of(state.id, to_bytes(state)));
    file.commit();
  }
  std::tie(source_, index_, size_) = std::tie(path_, index, size);
}

void Checkpoint::save(const FitState& state) {
  const std::lock_guard lock(mutex_);
  try {
    if (is_written() && !has_failed_) write(state);
  } catch (const FileError& error) {
    has_failed_ = true;
    warnings.emplace_back(error.message().marked() + " Training went on without it.");
  }
}

}  // namespace saltus
