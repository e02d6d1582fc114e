#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "saltus/results.h"
#include "saltus/source.h"

namespace saltus {

struct PredictOptions {
  std::optional<double> threshold{};  ///< In place of the model's own.
  int threads = 0;
  Names keep{};       ///< Input columns, or "all", that `predict_file` puts first.
  bool json = false;  ///< `predict_file` writes a JSON list of rows, not CSV.
  std::function<bool()> interrupted{};
  Device device = Device::cpu;
  /// A level, such as 0.9, at which a regression also gives prediction intervals.
  std::optional<double> interval{};
  /// A target's position. `predict_file` and `predict_rows` then give the contributions to its
  /// predictions, in place of the predictions.
  std::optional<std::size_t> explained{};
  std::string by{};  ///< A column for each of whose values `evaluate` also gives scores.
  /// Of a false alarm and of a miss, by which `evaluate` chooses a binary model's threshold.
  std::vector<double> costs{};
};

/// The predictions for some of a source's rows.
struct PredictedRows {
  Names names{};  ///< Of an output's columns: those kept, the predictions, the `numbers`.
  std::vector<std::size_t> kept{};   ///< The positions of the source's columns to keep.
  std::vector<std::string> cells{};  ///< [rows, kept]
  Predictions predictions{};
  std::vector<double> numbers{};  ///< [rows, the rest]: probabilities, bounds or contributions.
};

struct ModelData;

/// A trained model. It never changes, is cheap to copy, and may be shared between threads.
class Model {
 public:
  explicit Model(ModelData data);

  static Model load(const std::filesystem::path& path);
  static Model from_bytes(std::string_view bytes, const std::string& name = "the model");
  /// Replaces the file whole, or not at all.
  void save(const std::filesystem::path& path) const;
  std::string to_bytes() const;

  Task task() const;
  Names targets() const;
  /// The columns that prediction needs, in the training table's order, and the kind of each.
  Names features() const;
  std::vector<Kind> feature_kinds() const;
  /// All of the training table's columns but the targets and weights, whether used or not.
  Names columns() const;
  /// False if the training table had no header, so that its columns go by position.
  bool has_names() const;
  /// Sorted, and spelled as in the training table; none for a regression.
  const std::vector<std::string>& labels(std::size_t target = 0) const;
  /// Whether the labels were numbers, and not text that looks like them.
  bool has_numeric_labels(std::size_t target = 0) const;
  /// The options it was trained with, the recipe's among them. After a search, the first winner's.
  const TrainOptions& options() const;
  /// Only the options that the user gave, for training and for the table's columns. With these,
  /// training again on the same rows gives the same model.
  const TrainOptions& given_options() const;
  const ReadOptions& given_reading() const;
  /// The same model with another threshold, which its file, exports and reports then have too.
  Model with_threshold(double threshold) const;
  /// Whether it can give prediction intervals.
  bool has_intervals() const;
  /// For each of `features`, its share of how far shuffling a column moved the outputs in training.
  /// Empty if the model was imported, or has gone on training.
  const std::vector<float>& importance() const;
  /// Only from the best recipe.
  const std::optional<Search>& search() const;
  /// Empty in a loaded model.
  const Summary& summary() const;
  /// The dense layers of its first network.
  std::vector<LayerWeights> weights() const;

  /// Reads a file, each column as the kind that it had in training.
  Table read(const std::filesystem::path& path, const ReadOptions& options = {}) const;
  Table read(Source& source) const;

  Predictions predict(const Table& table, const PredictOptions& options = {}) const;
  Scores evaluate(const Table& table, const PredictOptions& options = {}) const;
  /// [rows, features + 1]: each column's Shapley value, and last the base, which is the prediction
  /// for a typical row. A row sums to the target's prediction, or to the probability of the
  /// positive class, or else of the predicted one.
  std::vector<double> contributions(const Table& table, std::size_t target = 0,
                                    const PredictOptions& options = {}) const;

  /// The outputs of a hidden layer (from 0), as [rows, units]; an ensemble's stand side by side.
  /// Layers count as in the first network; one of another depth gives the nearest that it has.
  std::vector<float> hidden(const Table& table, std::size_t layer) const;

  /// Writes predictions as CSV, a piece of `input` at a time, and returns the warnings.
  /// "-" is standard input or output.
  std::vector<std::string> predict_file(const std::filesystem::path& input,
                                        const std::filesystem::path& output,
                                        const PredictOptions& options = {},
                                        const ReadOptions& reading = {}) const;
  Scores evaluate_file(const std::filesystem::path& input, const PredictOptions& options = {},
                       const ReadOptions& reading = {}) const;
  /// The same two for any source. With `raw`, cells that a spreadsheet would run get no guard.
  std::vector<std::string> predict_file(Source& input, const std::filesystem::path& output,
                                        const PredictOptions& options = {}, bool raw = false) const;
  Scores evaluate(Source& input, const PredictOptions& options = {}) const;
  /// Holds only the predictions whole.
  Predictions predict(Source& input, const PredictOptions& options = {}) const;
  /// Calls `use` once or more, and returns the warnings. A caller that can copy the kept columns
  /// from the source itself needs no `cells`.
  std::vector<std::string> predict_rows(Source& input,
                                        const std::function<void(const PredictedRows&)>& use,
                                        const PredictOptions& options = {},
                                        bool with_cells = true) const;

  /// For Saltus's own use.
  const ModelData& data() const { return *data_; }

 private:
  std::shared_ptr<const ModelData> data_;
};

}  // namespace saltus
