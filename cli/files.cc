#include "files.h"

#include "commands.h"

namespace saltus::cli {

bool has_typed_output(const Arguments& arguments) {
  const std::string ending = ending_of(arguments.output);
  return (arguments.command == run_predict || arguments.command == run_explain) &&
         (ending == ".parquet" || ending == ".xlsx");
}

std::string other_format(const Arguments& arguments) {
  if (arguments.command == run_import) return "";
  if (arguments.command == run_playground) return "the playground";
  for (const std::string& path : {arguments.file, arguments.validation_file}) {
    const Format format = format_of(path);
    if (format == Format::zip) return "zip archives, or xlsx and ods workbooks";
    if (format != Format::text) return std::string(name_of(format));
  }
  return has_typed_output(arguments) ? ending_of(arguments.output) + " files" : "";
}

std::unique_ptr<Source> open_table(const Arguments& arguments, const std::string& path,
                                   const ReadOptions& reading) {
  return arguments.formats != nullptr ? arguments.formats->open(path, reading)
                                      : csv_source(path, reading);
}

Model load_model(const Arguments& arguments) {
  const Model model = Model::load(arguments.model);
  return arguments.predicting.threshold ? model.with_threshold(*arguments.predicting.threshold)
                                        : model;
}

TrainingInput::TrainingInput(Arguments& arguments)
    : bar(arguments.training, arguments.quiet), arguments_(arguments) {
  TrainOptions& options = arguments.training;
  check_ranges(options);
  options.started = std::chrono::steady_clock::now();
  options.on_epoch = [this](const EpochReport& report) { return bar.show(report); };
  options.on_progress = [this](double share) { bar.show_share(share); };
  ReadOptions reading = arguments.reading;
  reading.on_rows = [this](std::size_t rows) { bar.show_reading(rows); };
  for (const std::string& item : options.target)
    std::ranges::copy(split(item, ','), std::back_inserter(reading.wanted));
  source_ = open_table(arguments, arguments.file, reading);
}

const Table& TrainingInput::read_whole() {
  rows_.table = read_table(*source_);
  read_other_files();
  return rows_.table;
}

const TrainingTable& TrainingInput::read_within_memory() {
  rows_ = read_for_training(*source_, arguments_.training);
  read_other_files();
  return rows_;
}

void TrainingInput::read_other_files() {
  TrainOptions& options = arguments_.training;
  if (!arguments_.validation_file.empty()) {
    ReadOptions reading = arguments_.reading;  // line numbers belong to the first file
    reading.drop_lines = reading.keep_lines = {};
    if (const Format format = format_of(arguments_.validation_file);
        format != Format::zip && format != Format::xls)
      reading.sheet = "";
    validation_ =
        read_like(rows_.table, *open_table(arguments_, arguments_.validation_file, reading));
    options.validation_table = &*validation_;
  }
  if (!arguments_.weights_file.empty()) options.weights = read_weights(arguments_.weights_file);
}

}  // namespace saltus::cli
