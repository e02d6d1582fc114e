#include <algorithm>

#include "commands.h"
#include "files.h"

namespace saltus::cli {
namespace {

// The user's own words, less those that only concern the contest.
std::string train_command(const Arguments& arguments, const Comparison& comparison) {
  const Names with_value{"--activation", "--seeds",  "--sample",
                         "--report",     "--recipe", "--learning-rate"};
  std::string command = "saltus train";
  for (auto word = arguments.words.begin() + 1; word < arguments.words.end(); ++word) {
    const std::string flag = word->substr(0, word->find('='));
    const bool is_left_out = std::count(with_value.begin(), with_value.end(), flag) > 0;
    if (!is_left_out && flag != "--json") command += ' ' + shell_word(*word);
    if (is_left_out && flag == *word) ++word;
  }
  const Contender& best = comparison.results[0];
  return command + fmt::format(" --recipe {} --activation {} --learning-rate {:g}",
                               name_of(*comparison.options.recipe), name_of(best.activation),
                               best.learning_rate);
}

template <class Result>
void present(const Arguments& arguments, const Result& result) {
  if (!arguments.report.empty()) write_file(arguments.report, to_html(result));
  print(arguments.json ? json_of(result) : to_text(result));
}

}  // namespace

void run_compare(Arguments& arguments) {
  check_outputs(arguments, {{arguments.report, Content::report}});
  Comparison comparison =
      compare(TrainingInput(arguments).read_whole(), arguments.training, arguments.contest);
  comparison.command = train_command(arguments, comparison);
  warn(comparison.warnings);
  present(arguments, comparison);
}

void run_inspect(Arguments& arguments) {
  check_outputs(arguments, {{arguments.report, Content::report}});
  const Model model = load_model(arguments);
  const Inspection inspection =
      arguments.file.empty()
          ? inspect(model)
          : inspect(model, model.read(*open_table(arguments)), arguments.predicting);
  warn(inspection.warnings);
  present(arguments, inspection);
}

void run_explain(Arguments& arguments) {
  if (arguments.row.value_or(1) < 1) misuse("--row counts the data rows from 1.");
  if ((arguments.row || arguments.backward) && !arguments.output.empty())
    misuse("-o writes every row's reasons, so it takes no --row or --backward.");
  if (!arguments.predicting.keep.empty() && arguments.output.empty()) misuse("--keep needs -o.");
  const Model model = load_model(arguments);
  const Names& targets = arguments.training.target;
  const std::size_t target =
      targets.empty() ? 0 : select_columns(targets, model.targets(), "target")[0];
  if (!arguments.output.empty()) {
    arguments.predicting.explained = target;
    return write_rows(arguments, model);
  }
  const Table table = model.read(*open_table(arguments));
  const std::size_t row = arguments.row.value_or(1) - 1;
  Explanation explanation = explain(model, table, row, target, arguments.predicting);
  if (arguments.backward) explanation.backward = backpropagate(model, table, row);
  print(arguments.json ? json_of(explanation) : to_text(explanation));
}

void run_playground(Arguments& arguments) {
  const std::string path = arguments.output.empty() ? "playground.html" : arguments.output;
  check_outputs(arguments, {{path, Content::playground}});
  write_file(path, arguments.formats->playground());
  if (path != "-")
    print(fmt::format("Wrote {}. Open it in a browser; it needs no network.\n", printable(path)));
}

void run_activations(Arguments& arguments) {
  check_outputs(arguments, {{arguments.report, Content::report}});
  Names names;
  for (const std::string& item : arguments.names)
    std::ranges::copy(split(item, ','), std::back_inserter(names));
  present(arguments, describe_activations(names, arguments.points,
                                          arguments.training.leaky_slope.value_or(kLeakySlope)));
}

}  // namespace saltus::cli
