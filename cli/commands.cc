#include "commands.h"

#include <filesystem>

#include "files.h"

namespace saltus::cli {
namespace {

namespace fs = std::filesystem;

std::string default_model_path(const Arguments& arguments) {
  fs::path name = fs::absolute(arguments.file == "-" ? "model" : arguments.file).lexically_normal();
  if (!name.has_filename()) name = name.parent_path();  // a folder of parts
  if (name.extension() == ".gz" || name.extension() == ".zst" || name.extension() == ".zip")
    name = name.stem();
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

void save_with_history(const Model& model, const std::string& path, const Arguments& arguments) {
  model.save(path);
  if (!arguments.history_file.empty())
    write_file(arguments.history_file, history_csv(model.summary().history));
}

void run_continue(Arguments& arguments, const std::string& path) {
  if (!arguments.report.empty() || !arguments.validation_file.empty() ||
      !arguments.weights_file.empty() || !arguments.training.checkpoint.empty() ||
      !arguments.training.resume.empty())
    misuse("--continue takes no --report, --validation, --weights or checkpoint.");
  const Model before = Model::load(arguments.model);
  TrainingInput input(arguments);
  const Model model = continue_training(before, input.source(), arguments.training);
  input.bar.wipe();
  save_with_history(model, path, arguments);
  const Summary& summary = model.summary();
  print(arguments.json
            ? json_of(model)
            : fmt::format("Trained {} further on {} rows; epochs: {}.\n{}",
                          printable(arguments.model), summary.rows, summary.epochs, saved(path)));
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
  Arguments replacing = arguments;  // a model that goes on training may replace itself
  if (std::error_code absent; fs::equivalent(path, arguments.model, absent)) replacing.model = "";
  check_outputs(replacing, {{path, Content::model},
                            {arguments.history_file, Content::history},
                            {arguments.report, Content::report},
                            {arguments.training.checkpoint, Content::checkpoint}});
  if (!arguments.model.empty()) return run_continue(arguments, path);
  arguments.training.record_gradients = !arguments.report.empty();
  TrainingInput input(arguments);
  const TrainingTable& rows = input.read_within_memory();
  const Model model = train(rows, arguments.training);
  input.bar.wipe();
  save_with_history(model, path, arguments);
  if (!arguments.report.empty())
    write_file(arguments.report,
               to_html(inspect(model, rows.table, {.threads = arguments.training.threads}), true));
  warn(model.summary().warnings);
  print(arguments.json ? json_of(model) : to_text(model) + '\n' + saved(path));
}

void run_cv(Arguments& arguments) {
  const CrossValidation result =
      cross_validate(TrainingInput(arguments).read_whole(), arguments.training, arguments.folds);
  warn(result.warnings);
  print(arguments.json ? json_of(result) : to_text(result));
}

void run_predict(Arguments& arguments) { write_rows(arguments, load_model(arguments)); }

void write_rows(Arguments& arguments, const Model& model) {
  check_outputs(arguments,
                {{arguments.output,
                  arguments.predicting.explained ? Content::contributions : Content::predictions}});
  arguments.predicting.json = arguments.json || ending_of(arguments.output) == ".json";
  const std::string output = arguments.output.empty() ? "-" : arguments.output;
  warn(has_typed_output(arguments)
           ? arguments.formats->predict(model, arguments.file, output, ending_of(output),
                                        arguments.predicting, arguments.reading)
           : model.predict_file(*open_table(arguments), output, arguments.predicting,
                                arguments.reading.raw));
}

void run_evaluate(Arguments& arguments) {
  check_outputs(arguments, {{arguments.report, Content::report}});
  const Model model = load_model(arguments);
  const Scores scores = model.evaluate(*open_table(arguments), arguments.predicting);
  warn(scores.warnings);
  if (!arguments.report.empty())
    write_file(arguments.report, to_html(model, scores, arguments.file));
  print(arguments.json ? json_of(scores) : to_text(scores));
}

void run_describe(Arguments& arguments) {
  const Table table = read_table(*open_table(arguments));
  const Description description = describe(table, arguments.reading.threads);
  warn(description.warnings);
  print(arguments.json ? json_of(table, description) : to_text(table, description));
}

void run_distill(Arguments& arguments) {
  if (arguments.output == "-") misuse("-o needs a file: the summary goes to standard output.");
  check_outputs(arguments, {{arguments.output, Content::model}});
  const Model teacher = load_model(arguments);
  TrainingInput input(arguments);
  const Model student = distill(teacher, teacher.read(input.source()), arguments.training);
  input.bar.wipe();
  student.save(arguments.output);
  const Scores& scores = student.summary().scores;
  warn(student.summary().warnings);
  const std::string agreement =
      scores.accuracy
          ? fmt::format("gives the same label {:.1f}% of the time", 100 * *scores.accuracy)
          : fmt::format("differs by {} on average", figure(scores.mae));
  print(arguments.json
            ? json_of(student)
            : fmt::format("Distilled {} parameters into {}. On these rows the small model {}.\n{}",
                          inspect(teacher).parameters, inspect(student).parameters, agreement,
                          saved(arguments.output)));
}

void run_export(Arguments& arguments) {
  check_outputs(arguments, {{arguments.output, Content::exported}});
  std::string text = fmt::format("Wrote {}.\n", printable(arguments.output));
  for (const std::string& note :
       export_model(load_model(arguments), arguments.output, arguments.exporting))
    text += "  " + note + '\n';
  print(text);
}

void run_import(Arguments& arguments) {
  check_outputs(arguments, {{arguments.output, Content::model}});
  import_model(arguments.file).save(arguments.output);
  if (arguments.output != "-") print(saved(arguments.output));
}

}  // namespace saltus::cli
