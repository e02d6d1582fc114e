// A number as inputs: its scaled value, a flag for missing if training had blanks, and with
// embeddings its rank. Other kinds of feature build on it.
#pragma once

#include "features/feature.h"
#include "features/scale.h"

namespace saltus {

class NumberFeature : public Feature {
 public:
  static constexpr std::string_view kName = "number";
  static std::shared_ptr<Feature> fit(const FitColumn& given);
  static std::shared_ptr<Feature> load(const StoredFeature& stored);

  explicit NumberFeature(const FitColumn& given);
  explicit NumberFeature(const StoredFeature& stored);

  std::string_view kind() const override { return kName; }
  Sections<Names> input_names(const Schema& schema) const override;
  void encode(const RowBlock& rows, Sections<float*> out) const override;
  Sections<std::vector<op::Value>> lower(Program& program) const override;
  Json save(std::vector<Tensor>& tensors) const override;
  const Scale* only_scale() const override {
    return flags_missing_ || extras_ > 0 ? nullptr : &scale_;
  }

 protected:
  /// The number that it encodes, which a derived kind may compute from several columns.
  virtual std::string name_in(const Schema& schema) const {
    return schema.columns[columns[0]].name;
  }
  virtual op::Value number_in(Program& program) const { return program.cells.at(columns[0]); }
  void encode_cell(double cell, std::size_t at, Sections<float*> out) const;

  bool is_consistent() const { return knots_.size() != 1 && knots_.size() == ranks_.size(); }

  std::size_t extras_ = 0;  // inputs that a derived kind puts between the value and the flag
  double fill_ = 0;         // stands in for a missing number

 private:
  void fit_ranks(std::span<const double> sorted, std::size_t most_knots);
  float rank_of(double value) const;

  bool flags_missing_ = false;
  Scale scale_;
  std::vector<double> knots_;  // the rank is linear between these values
  std::vector<float> ranks_;
};

}  // namespace saltus
