// The file that keeps a job's fits: a line that names the job, then a record of each fit's state.
// A new fit's record is appended, so a kill can tear only the last record, which is then passed
// over. To replace a record, the file is written anew and renamed.
#pragma once

#include <map>
#include <mutex>

#include "train/fit.h"

namespace saltus {

class Checkpoint {
 public:
  /// Continues from the `checkpoint` file if it is there, and otherwise from any `resume` file.
  /// Throws if that comes from other rows or options, so that it is never overwritten.
  Checkpoint(const TrainOptions& given, const Settings& settings, const Dataset& data,
             std::span<const Fold> folds, const RowStore* more);

  std::optional<FitState> find(const Fit& fit);
  /// If the file cannot be written, training goes on, and there is a warning.
  void save(const FitState& state);

  bool is_written() const { return !path_.empty(); }
  Messages warnings;

 private:
  struct Record {
    std::uint64_t id, length;  // these precede the state's bytes
  };

  void read_index();
  std::string read(std::uint64_t offset, std::uint64_t length) const;
  void write(const FitState& state);

  std::string path_, source_;
  std::string heading_;
  std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>>
      index_;               // by id, offset and length in source_
  std::uint64_t size_ = 0;  // of the file, once this has written it
  bool has_failed_ = false;
  std::mutex mutex_;
};

}  // namespace saltus
