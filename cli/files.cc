#include "files.h"

#include "base/text.h"
#include "train/checks.h"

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

TrainingInput::TrainingInput(Arguments& arguments) : bar(arguments.training, arguments.quiet) {
  TrainOptions& options = arguments.training;
  check_ranges(options);
  arguments.reading.threads = options.threads;
  for (const std::string& item : options.target) append(arguments.reading.wanted, split(item, ','));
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
