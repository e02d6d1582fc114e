#include "files.h"

namespace saltus::cli {

Model load_model(const Arguments& arguments) {
  const Model model = Model::load(arguments.model);
  return arguments.predicting.threshold ? model.with_threshold(*arguments.predicting.threshold)
                                        : model;
}

TrainingInput::TrainingInput(Arguments& arguments) : bar(arguments.training, arguments.quiet) {
  TrainOptions& options = arguments.training;
  check_ranges(options);
  options.started = std::chrono::steady_clock::now();
  for (const std::string& item : options.target)
    std::ranges::copy(split(item, ','), std::back_inserter(arguments.reading.wanted));
  table = read_table(arguments.file, arguments.reading);
  if (!arguments.validation_file.empty()) {
    ReadOptions reading = arguments.reading;  // line numbers belong to the first file
    reading.drop_lines = reading.keep_lines = {};
    options.validation_table =
        &validation.emplace(read_like(table, arguments.validation_file, reading));
  }
  if (!arguments.weights_file.empty()) options.weights = read_weights(arguments.weights_file);
  options.on_epoch = [this](const EpochReport& report) { return bar.show(report); };
}

}  // namespace saltus::cli
