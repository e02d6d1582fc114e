// The C interface. Every call that can throw goes through `guarded`.
#include <memory>

#include "base/fail.h"
#include "model/json_options.h"
#include "saltus/arrow_abi.h"
#include "saltus/c.h"
#include "saltus/train.h"

struct saltus_model {
  saltus::Model model;
  saltus::Names features = model.features();
  std::size_t targets = model.targets().size();
};

struct saltus_predictions {
  saltus::Predictions all;
};

namespace saltus {
namespace {

thread_local std::array<char, 2048> last_error{};  // so that keeping a message cannot fail

template <class Result, class Work>
Result guarded(Result failure, const Work& work) noexcept {
  const auto keep = [](const char* message) {
    *fmt::format_to_n(last_error.data(), last_error.size() - 1, "{}", message).out = '\0';
  };
  try {
    return work();
  } catch (const std::exception& error) {
    keep(error.what());
  } catch (...) {
    keep("an unknown failure.");
  }
  return failure;
}

template <class Handle, class Work>
Handle* made_by(const Work& work) {
  return guarded<Handle*>(nullptr, [&] { return new Handle{work()}; });
}

template <class T>
T* given(T* pointer, const char* name) {
  if (pointer == nullptr) misuse("the argument `{}` is null.", name);
  return pointer;
}

const char* item_of(const std::vector<std::string>& texts, std::size_t position) {
  return position < texts.size() ? texts[position].c_str() : nullptr;
}

// Takes a caller's stream over, and releases it unless a source has taken it in turn.
class OwnedStream {
 public:
  explicit OwnedStream(ArrowArrayStream* stream) {
    if (stream != nullptr) std::swap(stream_, *stream);
  }
  ~OwnedStream() {
    if (stream_.release != nullptr) stream_.release(&stream_);
  }
  OwnedStream(const OwnedStream&) = delete;
  OwnedStream& operator=(const OwnedStream&) = delete;

  std::unique_ptr<Source> source(const ReadOptions& reading = {}) {
    if (stream_.release == nullptr) misuse("the stream is null, or has been released.");
    return arrow_source([this](ArrowArrayStream* into) { std::swap(*into, stream_); }, reading);
  }

 private:
  ArrowArrayStream stream_{};
};

template <class MakeColumn>
Predictions predict_columns(const saltus_model* model, std::size_t rows,
                            const MakeColumn& make_column) {
  Table table{.rows = rows};
  for (const std::string& name : given(model, "model")->features)
    table.columns.push_back(make_column(name, table.columns.size(), model->features.size()));
  return model->model.predict(table);
}

}  // namespace
}  // namespace saltus

using saltus::given;
using saltus::made_by;

const char* saltus_last_error() { return saltus::last_error.data(); }

saltus_model* saltus_load(const char* path) {
  return made_by<saltus_model>([&] { return saltus::Model::load(given(path, "path")); });
}

int saltus_save(const saltus_model* model, const char* path) {
  return saltus::guarded(-1, [&] {
    given(model, "model")->model.save(given(path, "path"));
    return 0;
  });
}

saltus_model* saltus_train_file(const char* path, const char* options) {
  return made_by<saltus_model>([&] {
    const auto [training, reading] = saltus::options_from_json(given(options, "options"));
    const auto source = saltus::csv_source(given(path, "path"), reading);
    return saltus::train(saltus::read_for_training(*source, training), training);
  });
}

saltus_model* saltus_train_arrow(ArrowArrayStream* stream, const char* options) {
  saltus::OwnedStream owned(stream);
  return made_by<saltus_model>([&] {
    const auto [training, reading] = saltus::options_from_json(given(options, "options"));
    return saltus::train(saltus::read_table(*owned.source(reading)), training);
  });
}

void saltus_free_model(saltus_model* model) { delete model; }

const char* saltus_feature(const saltus_model* model, size_t feature) {
  return model != nullptr ? saltus::item_of(model->features, feature) : nullptr;
}

const char* saltus_label(const saltus_model* model, size_t target, size_t label) {
  return model != nullptr && target < model->targets
             ? saltus::item_of(model->model.labels(target), label)
             : nullptr;
}

saltus_predictions* saltus_predict_file(const saltus_model* model, const char* path) {
  return made_by<saltus_predictions>([&] {
    return given(model, "model")->model.predict(*saltus::csv_source(given(path, "path")));
  });
}

saltus_predictions* saltus_predict_arrow(const saltus_model* model, ArrowArrayStream* stream) {
  saltus::OwnedStream owned(stream);
  return made_by<saltus_predictions>(
      [&] { return given(model, "model")->model.predict(*owned.source()); });
}

saltus_predictions* saltus_predict_texts(const saltus_model* model, const char* const* cells,
                                         size_t rows) {
  return made_by<saltus_predictions>([&] {
    return saltus::predict_columns(
        model, rows, [&](const std::string& name, size_t column, size_t width) {
          std::vector<std::string> texts(rows);
          for (size_t row = 0; row < rows; ++row) {
            if (const char* cell = given(cells, "cells")[row * width + column]) texts[row] = cell;
          }
          return saltus::category_column(name, texts);
        });
  });
}

saltus_predictions* saltus_predict_numbers(const saltus_model* model, const double* cells,
                                           size_t rows) {
  return made_by<saltus_predictions>([&] {
    return saltus::predict_columns(
        model, rows, [&](const std::string& name, size_t column, size_t width) {
          return saltus::Column{
              name,
              saltus::Kind::number,
              {given(cells, "cells") + column, rows, static_cast<std::ptrdiff_t>(width)}};
        });
  });
}

void saltus_free_predictions(saltus_predictions* predictions) { delete predictions; }

size_t saltus_rows(const saltus_predictions* predictions) {
  return predictions != nullptr ? predictions->all.rows : 0;
}

const double* saltus_values(const saltus_predictions* predictions, size_t* targets) {
  if (targets != nullptr) *targets = predictions != nullptr ? predictions->all.targets : 0;
  return predictions != nullptr ? predictions->all.values.data() : nullptr;
}

const double* saltus_probabilities(const saltus_predictions* predictions, size_t* classes) {
  if (classes != nullptr) *classes = predictions != nullptr ? predictions->all.classes : 0;
  return predictions != nullptr ? predictions->all.probabilities.data() : nullptr;
}

const char* saltus_warning(const saltus_predictions* predictions, size_t warning) {
  return predictions != nullptr ? saltus::item_of(predictions->all.warnings, warning) : nullptr;
}
