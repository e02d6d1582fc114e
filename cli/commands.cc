#include "commands.h"

#include <filesystem>

#include "base/fail.h"
#include "base/files.h"
#include "console.h"
#include "json_output.h"
#include "text_output.h"
#include "train/checks.h"

namespace saltus::cli {
namespace {

namespace fs = std::filesystem;

std::string default_model_path(const Arguments& arguments) {
  fs::path name = arguments.file == "-" ? "model" : fs::path(arguments.file).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem().string() + ".saltus";
}

// Before any work, so that none is lost to a bad path, and no input to an output.
void check_outputs(const Arguments& arguments, const std::vector<std::string>& outputs) {
  std::vector<std::string> taken{arguments.file, arguments.model, arguments.validation_file,
                                 arguments.weights_file};
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& other : taken) check_distinct(output, other);
    if (&output != &outputs.back()) check_distinct(output, arguments.training.resume);
    check_writable(output);
    taken.push_back(output);
  }
}

// The tables and files that the training options refer to, and their progress bar.
struct TrainingInput {
  explicit TrainingInput(Arguments& arguments) : bar(arguments.training, arguments.quiet) {
    TrainOptions& options = arguments.training;
    check_ranges(options);
    arguments.reading.threads = options.threads;
    for (const std::string& item : options.target)
      append(arguments.reading.wanted, split(item, ','));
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

  Table table;
  std::optional<Table> validation;
  ProgressBar bar;
};

std::string history_csv(const std::vector<EpochReport>& history) {
  std::string text = "epoch,loss,validation_loss,learning_rate,seconds\n";
  for (const EpochReport& epoch : history) {
    text += fmt::format("{},{},{},{},{:.6f}\n", epoch.epoch, epoch.loss,
                        epoch.validation_loss ? fmt::format("{}", *epoch.validation_loss) : "",
                        epoch.learning_rate, epoch.seconds);
  }
  return text;
}

}  // namespace

void run_train(Arguments& arguments) {
  const std::string path =
      arguments.output.empty() ? default_model_path(arguments) : arguments.output;
  if (path == "-") misuse("-o needs a file: the summary goes to standard output.");
  if (arguments.output.empty() && !arguments.force && fs::exists(path)) {
    fail("{} is already there. Pass --force to replace it, or -o to name another file.",
         printable(path));
  }
  check_outputs(arguments, {path, arguments.history_file, arguments.training.checkpoint});
  const Model model = train(TrainingInput(arguments).table, arguments.training);
  model.save(path);
  if (!arguments.history_file.empty())
    write_file(arguments.history_file, history_csv(model.summary().history));
  warn(model.summary().warnings);
  print(arguments.json ? training_json(model, path) : training_text(model, path));
}

void run_cv(Arguments& arguments) {
  const CrossValidation result =
      cross_validate(TrainingInput(arguments).table, arguments.training, arguments.folds);
  warn(result.warnings);
  print(arguments.json ? folds_json(result) : folds_text(result));
}

void run_predict(Arguments& arguments) {
  check_outputs(arguments, {arguments.output});
  arguments.predicting.json = arguments.json;
  const std::string output = arguments.output.empty() ? "-" : arguments.output;
  warn(Model::load(arguments.model)
           .predict_file(arguments.file, output, arguments.predicting, arguments.reading));
}

void run_evaluate(Arguments& arguments) {
  const Model model = Model::load(arguments.model);
  const Scores scores =
      model.evaluate_file(arguments.file, arguments.predicting, arguments.reading);
  warn(scores.warnings);
  print(arguments.json ? scores_json(model.task(), scores) : scores_text(scores));
}

void run_describe(Arguments& arguments) {
  const Table table = read_table(arguments.file, arguments.reading);
  const Description description = describe(table);
  warn(description.warnings);
  print(arguments.json ? description_json(table, description)
                       : description_text(table, description));
}

}  // namespace saltus::cli
