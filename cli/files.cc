#include "files.h"

namespace saltus::cli {

void check_outputs(const Arguments& arguments, const std::vector<std::string>& outputs) {
  std::vector<std::string> taken{arguments.file, arguments.model, arguments.validation_file,
                                 arguments.weights_file};
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& other : taken) check_distinct(output, other);
    if (output != arguments.training.checkpoint) check_distinct(output, arguments.training.resume);
    check_writable(output);
    taken.push_back(output);
  }
}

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
