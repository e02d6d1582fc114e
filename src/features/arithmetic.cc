// The difference, ratio or product of two numbers, encoded as any number is.
#include "features/derived.h"
#include "features/kinds.h"
#include "features/number.h"

namespace saltus {
namespace {

double result_at(const RowBlock& table, const ColumnList& columns, char sign, std::size_t row) {
  return calculate(table.columns[columns[0]].column->numbers[row], sign,
                   table.columns[columns[1]].column->numbers[row]);
}

class ArithmeticFeature final : public NumberFeature {
 public:
  static constexpr std::string_view kName = "arithmetic";

  template <class From>
  ArithmeticFeature(const From& from, char sign) : NumberFeature(from), sign_(sign) {}

  static std::shared_ptr<Feature> load(const StoredFeature& stored) {
    const std::string sign = stored.fields.at("sign");
    const auto feature = std::make_shared<ArithmeticFeature>(stored, sign[0]);
    const bool fits = stored.fields.at("columns").size() == 2 &&
                      stored.column.kind != Kind::category && stored.last.kind != Kind::category &&
                      (sign == "-" || sign == "/" || sign == "*");
    return fits && feature->is_consistent() ? feature : nullptr;
  }

  std::string_view kind() const override { return kName; }
  std::string derivation(const Schema& schema) const override { return name_in(schema); }
  const Scale* only_scale() const override { return nullptr; }

  void encode(const RowBlock& rows, Sections<float*> out) const override {
    for (std::size_t r = 0; r < rows.count; ++r)
      encode_cell(result_at(rows, columns, sign_, rows.first + r), r * rows.stride, out);
  }

  Json save(std::vector<Tensor>& tensors) const override {
    Json fields = NumberFeature::save(tensors);
    fields["sign"] = std::string(1, sign_);
    return fields;
  }

 private:
  std::string name_in(const Schema& schema) const override {
    return schema.columns[columns[0]].name + ' ' + sign_ + ' ' + schema.columns[columns[1]].name;
  }
  op::Value number_in(Program& program) const override {
    return program.add(
        op::Arithmetic{program.cells.at(columns[0]), program.cells.at(columns[1]), sign_});
  }

  char sign_;
};

}  // namespace

const FeatureKind kArithmeticKind{ArithmeticFeature::kName, nullptr, ArithmeticFeature::load};

Derived fit_arithmetic(const RowBlock& table, const ColumnList& columns, char sign, RowSpan rows,
                       const FeatureSettings& settings) {
  std::vector<double> results(table.count);
  for (std::size_t row = 0; row < table.count; ++row)
    results[row] = result_at(table, columns, sign, row);
  const Column column = number_column("", std::move(results));
  const ColumnSample sample({}, column, rows);
  SchemaColumn unused;
  const auto feature =
      std::make_shared<ArithmeticFeature>(FitColumn{0, column, sample, settings, unused}, sign);
  feature->columns = columns;
  return {feature};
}

}  // namespace saltus
