#include "commands.h"

#include <filesystem>

#include "files.h"

namespace saltus::cli {
namespace {

namespace fs = std::filesystem;

std::string default_model_path(const Arguments& arguments) {
  fs::path name = arguments.file == "-" ? "model" : fs::path(arguments.file).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem().string() + ".saltus";
}

std::string saved(const std::string& path) {
  return fmt::format("Saved {}. Next:\n  saltus predict {} NEW.csv\n", printable(path),
                     shell_word(path));
}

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
    throw Error(printable(path) +
                " is already there. Pass --force to replace it, or -o to name another file.");
  }
  check_outputs(arguments, {{path, Content::model},
                            {arguments.history_file, Content::history},
                            {arguments.report, Content::report},
                            {arguments.training.checkpoint, Content::checkpoint}});
  arguments.training.record_gradients = !arguments.report.empty();
  TrainingInput input(arguments);
  const Model model = train(input.table, arguments.training);
  input.bar.wipe();
  model.save(path);
  if (!arguments.history_file.empty())
    write_file(arguments.history_file, history_csv(model.summary().history));
  if (!arguments.report.empty())
    write_file(arguments.report,
               to_html(inspect(model, input.table, {.threads = arguments.training.threads}), true));
  warn(model.summary().warnings);
  print(arguments.json ? json_of(model) : to_text(model) + '\n' + saved(path));
}

void run_cv(Arguments& arguments) {
  const CrossValidation result =
      cross_validate(TrainingInput(arguments).table, arguments.training, arguments.folds);
  warn(result.warnings);
  print(arguments.json ? json_of(result) : to_text(result));
}

void run_predict(Arguments& arguments) {
  check_outputs(arguments, {{arguments.output, Content::predictions}});
  arguments.predicting.json = arguments.json || ending_of(arguments.output) == ".json";
  const std::string output = arguments.output.empty() ? "-" : arguments.output;
  warn(load_model(arguments).predict_file(arguments.file, output, arguments.predicting,
                                          arguments.reading));
}

void run_evaluate(Arguments& arguments) {
  check_outputs(arguments, {{arguments.report, Content::report}});
  const Model model = load_model(arguments);
  const Scores scores =
      model.evaluate_file(arguments.file, arguments.predicting, arguments.reading);
  warn(scores.warnings);
  if (!arguments.report.empty()) write_file(arguments.report, to_html(model, scores));
  print(arguments.json ? json_of(scores) : to_text(scores));
}

void run_describe(Arguments& arguments) {
  const Table table = read_table(arguments.file, arguments.reading);
  const Description description = describe(table, arguments.reading.threads);
  warn(description.warnings);
  print(arguments.json ? json_of(table, description) : to_text(table, description));
}

void run_export(Arguments& arguments) {
  check_outputs(arguments, {{arguments.output, Content::exported}});
  std::string text = fmt::format("Wrote {}.\n", printable(arguments.output));
  for (const std::string& note : export_model(load_model(arguments), arguments.output))
    text += "  " + note + '\n';
  print(text);
}

void run_import(Arguments& arguments) {
  check_outputs(arguments, {{arguments.output, Content::model}});
  import_model(arguments.file).save(arguments.output);
  if (arguments.output != "-") print(saved(arguments.output));
}

}  // namespace saltus::cli
