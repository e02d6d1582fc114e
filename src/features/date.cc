// A date as inputs: those of a number, for a trend, and a cosine and a sine for each of the cycles
// of a day, a week and a year that the training dates cover.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "features/kinds.h"
#include "features/number.h"

namespace saltus {
namespace {

constexpr double kDay = 86'400;

// In seconds, with each cycle's harmonics.
std::vector<double> periods_in(const ColumnSample& sample) {
  constexpr double kWeek = 7 * kDay;
  constexpr double kYear = 365.2425 * kDay;
  const auto moves_within = [&](double cycle) {
    return std::ranges::any_of(
        sample.numbers, [&](double time) { return std::fmod(time - sample.low, cycle) != 0; });
  };
  const double span = sample.high - sample.low;
  std::vector<double> periods;
  if (span >= kDay / 4 && moves_within(kDay)) periods = {kDay, kDay / 2};
  if (span >= kWeek - kDay && moves_within(kWeek))
    periods.insert(periods.end(), {kWeek, kWeek / 2, kWeek / 3});
  if (span >= kYear / 2) periods.insert(periods.end(), {kYear, kYear / 2});
  return periods;
}

class DateFeature final : public NumberFeature {
 public:
  static constexpr std::string_view kName = "date";

  template <class From>
  DateFeature(const From& from, std::vector<double> periods)
      : NumberFeature(from), periods_(std::move(periods)) {
    extras_ = 2 * periods_.size();
  }

  static std::shared_ptr<Feature> fit(const FitColumn& given) {
    if (given.column.kind != Kind::date) return nullptr;
    const bool may_cycle = given.seen.direction == 0;
    return std::make_shared<DateFeature>(
        given, may_cycle ? periods_in(given.sample) : std::vector<double>());
  }

  static std::shared_ptr<Feature> load(const StoredFeature& stored) {
    const auto feature = std::make_shared<DateFeature>(stored, stored.fields.at("periods"));
    return stored.column.kind == Kind::date && feature->is_consistent() ? feature : nullptr;
  }

  std::string_view kind() const override { return kName; }

  Sections<Names> input_names(const Schema& schema) const override {
    Sections<Names> names = NumberFeature::input_names(schema);
    for (std::size_t i = 0; i < extras_; ++i) {
      names.direct.insert(names.direct.begin() + 1 + i,
                          fmt::format("{} ({} of {:.3g} days)", names.direct[0],
                                      i % 2 == 0 ? "cos" : "sin", periods_[i / 2] / kDay));
    }
    return names;
  }

  void encode(const RowBlock& rows, Sections<float*> out) const override {
    NumberFeature::encode(rows, out);
    for (std::size_t r = 0; r < rows.count && extras_ > 0; ++r) {
      const double cell = rows.columns[columns[0]].column->numbers[rows.first + r];
      float* next = out.direct + r * rows.stride + 1;
      for (const double period : periods_) {
        const double turns = (std::isnan(cell) ? fill_ : cell) / period;
        const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
        *next++ = static_cast<float>(std::cos(angle));
        *next++ = static_cast<float>(std::sin(angle));
      }
    }
  }

  Sections<std::vector<op::Value>> lower(Program& program) const override {
    auto inputs = NumberFeature::lower(program);
    const op::Value time =
        std::get<op::Standardise>(program.operations[inputs.direct[0]].what).number;
    for (std::size_t p = 0; p < periods_.size(); ++p)
      inputs.direct.insert(inputs.direct.begin() + 1 + p,
                           program.add(op::Cycle{time, periods_[p]}, 2));
    return inputs;
  }

  Json save(std::vector<Tensor>& tensors) const override {
    Json fields = NumberFeature::save(tensors);
    fields["periods"] = periods_;
    return fields;
  }

 private:
  std::vector<double> periods_;
};

}  // namespace

const FeatureKind kDateKind = kKindOf<DateFeature>;

}  // namespace saltus
