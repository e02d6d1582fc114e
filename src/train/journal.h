// A search's checkpoint: a line that names the job, then a record for each finished fit.
// It only ever grows, so a kill can tear only its last record, which is then passed over.
#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <utility>

#include "train/fit.h"

namespace saltus {

class Journal {
 public:
  /// Opens the `resume` file, and starts the `checkpoint` file with what that holds.
  Journal(const Problem& problem, const TrainOptions& given);

  /// A fit from the `resume` file.
  std::optional<Fitted> find(std::size_t trial, std::size_t fold);
  void add(const Fitted& fitted);

 private:
  /// Returns the length of the file's whole records, with its heading.
  std::uint64_t index(const std::string& heading);
  std::string read(std::uint64_t offset, std::uint64_t length);

  struct Place {
    std::uint64_t offset;
    std::uint64_t length;
  };

  std::string source_name_, name_;
  std::ifstream source_;
  std::ofstream file_;
  std::map<std::pair<std::size_t, std::size_t>, Place> places_;  // by trial and fold
};

}  // namespace saltus
