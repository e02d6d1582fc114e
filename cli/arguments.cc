#include "arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <type_traits>

#include "commands.h"
#include "values.h"

namespace saltus::cli {
namespace {

enum class Heading { common, target, inputs, network, optimizer, length, validation, run };
constexpr auto kHeadings =
    spellings("Most used", "The target and the loss", "Inputs", "The network", "The optimiser",
              "How long to train", "Held-out rows", "The machine");

Heading heading_of(std::string_view option) {
  static const std::map<std::string_view, Heading> kAll{
#define SALTUS_OPTION(name, type, value, range, scope, heading, help) {#name, Heading::heading},
#define SALTUS_RUN_OPTION SALTUS_OPTION
#include "saltus/options.def"
  };
  return kAll.at(option);
}

// Turns each visited option into a flag of one command.
class Flags {
 public:
  Flags(CLI::App& app, std::string group) : app_(app), group_(std::move(group)) {}

  template <class Field>
  void operator()(std::string name, Field& field, const std::string& help) const {
    std::replace(name.begin(), name.end(), '_', '-');
    const auto set = [&field](const std::string& text) { parse(text, field); };
    if constexpr (std::is_same_v<Field, bool>) {
      app_.add_flag("--" + name, field, wrapped(help))->group(group_);
    } else if constexpr (std::is_same_v<Field, std::optional<bool>>) {
      add(name, {"yes|no"}, help, set)->expected(0, 1)->default_str("yes");
      app_.add_flag_callback("--no-" + name, [&field] { field = false; })->group("");
    } else {
      add(name, hint(field), help, set);
    }
  }

  CLI::Option* add(const std::string& name, const Hint& hint, const std::string& help,
                   const std::function<void(const std::string&)>& set) const {
    const auto set_all = [name, set](const CLI::results_t& texts) {
      try {
        std::for_each(texts.begin(), texts.end(), set);
      } catch (const UsageError& error) {
        misuse("--{}: {}", name, error.what());
      }
      return true;
    };
    return app_.add_option("--" + name, set_all, wrapped(help + hint.choices))
        ->option_text(hint.placeholder)
        ->multi_option_policy(hint.repeats ? CLI::MultiOptionPolicy::TakeAll
                                           : CLI::MultiOptionPolicy::TakeLast)
        ->group(group_);
  }

 private:
  static std::string wrapped(const std::string& help) { return wrap(help, 66); }

  CLI::App& app_;
  std::string group_;
};

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "saltus " SALTUS_VERSION);
    app_.get_formatter()->column_width(32);
    app_.require_subcommand(0, 1);
    app_.allow_windows_style_options(false);  // a word that begins with / is a path
    app_.footer(
        "Start with:  saltus train data.csv --target COLUMN\n"
        "Each command has its own --help.");
    add_train();
    add_predict();
    add_evaluate();
    add_cv();
    add_describe();
    add_compare();
    add_inspect();
    add_explain();
    add_activations();
    add_playground();
    add_distill();
    add_export();
    add_import();
    for (CLI::App* command : app_.get_subcommands({})) {
      if (command->get_option_no_throw("--output") != nullptr ||
          command->get_option_no_throw("--report") != nullptr)
        command->add_flag("--force", args_.force,
                          "Replace a file of another kind, or the default model file");
    }
  }

  std::optional<Arguments> parse(const std::vector<std::string>& words) {
    try {
      app_.parse(std::vector(words.rbegin(), words.rend() - 1));  // CLI11 takes them last first
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      misuse("{}. See saltus {}--help.", error.what(),
             chosen.empty() ? "" : chosen[0]->get_name() + " ");
    }
    if (args_.command == nullptr) {
      fmt::print(stderr, "{}", app_.help());
      misuse("name a command.");
    }
    args_.reading.threads = std::max(args_.training.threads, args_.predicting.threads);
    args_.words.assign(words.begin() + 1, words.end());
    return args_;
  }

 private:
  CLI::App& add_command(const char* name, const char* help, void (*command)(Arguments&),
                        const std::string& example) {
    CLI::App& app = *app_.add_subcommand(name, help)->footer("Example:  saltus " + example);
    app.callback([this, command] { args_.command = command; });
    return app;
  }

  void take_model(CLI::App& app) {
    app.add_option("MODEL", args_.model, "A model file")->required()->type_name("");
  }
  void take_json(CLI::App& app) { app.add_flag("--json", args_.json, "Print the result as JSON"); }

  void take_report(CLI::App& app) {
    take_json(app);
    app.add_option("--report", args_.report, "Also write a page of charts")->type_name("FILE.html");
  }

  void take_table(CLI::App& app, bool required = true) {
    app.add_option("FILE", args_.file,
                   "A table: CSV, Parquet, Arrow, JSON or a workbook; - is standard input")
        ->required(required)
        ->type_name("");
    visit_read_options(args_.reading, Flags(app, "Reading"));
  }

  void take_training(CLI::App& app) {
    for (std::size_t h = 0; h < kHeadings.size(); ++h) {
      const Flags flags(app, std::string(kHeadings[h]));
      const auto heading = static_cast<Heading>(h);
      const auto visit = [&](const std::string& name, auto& field, const char* help) {
        if (heading_of(name) == heading && name != "validation") flags(name, field, help);
      };
      if (heading == Heading::validation) take_validation(flags);
      visit_model_options(args_.training, visit);
      visit_run_options(args_.training, visit);
      if (heading == Heading::network)
        flags("weights", args_.weights_file, "A JSON file of starting weights");
    }
    app.add_flag("-q,--quiet", args_.quiet, "Show no progress");
  }

  void take_validation(const Flags& flags) {
    flags.add("validation", {"SHARE|FILE"},
              "The share of rows held out, or a file of rows; 0 trains on all rows",
              [this](const std::string& text) {
                args_.training.validation = number_in(text);
                if (!args_.training.validation) args_.validation_file = text;
              });
  }

  // Of predict and explain.
  void take_rows_output(CLI::App& app, const char* help) {
    app.add_option("-o,--output", args_.output, help)->type_name("OUT");
    Flags(app, "Options")("keep", args_.predicting.keep,
                          "Input columns to copy in front, or 'all'");
  }

  void take_threshold(CLI::App& app) {
    Flags(app, "Options")("threshold", args_.predicting.threshold,
                          "The probability from which the positive label is chosen");
  }

  void take_threads(CLI::App& app) {
    Flags(app, "Options")("threads", args_.predicting.threads,
                          "Most threads to use (default: the cores allowed)");
  }

  void take_predicting(CLI::App& app) {
    take_threshold(app);
    take_threads(app);
    Flags(app, "Options")("device", args_.predicting.device,
                          "Where the networks run (default: cpu)");
  }

  void add_train() {
    CLI::App& app = add_command("train", "Train a model on a table", run_train,
                                "train homes.csv --target price");
    take_training(app);
    CLI::Option* output = app.add_option("-o,--output", args_.output,
                                         "The model file (default: FILE's stem + .saltus)")
                              ->type_name("MODEL");
    take_report(app);
    for (CLI::Option* option : {app.get_help_ptr(), output, app.get_option("--report")})
      option->group(std::string(kHeadings[0]));
    app.add_option("--history", args_.history_file, "Write each epoch's losses as CSV")
        ->type_name("FILE");
    app.add_option("--continue", args_.model, "A model to go on training, with the rows of FILE")
        ->type_name("MODEL");
    take_table(app);
  }

  void add_predict() {
    CLI::App& app = add_command("predict", "Write a prediction for each row", run_predict,
                                "predict homes.saltus new.csv --keep id -o prices.csv");
    take_model(app);
    take_rows_output(app, "A .csv, .json, .parquet or .xlsx file (default: standard output)");
    Flags(app, "Options")("interval", args_.predicting.interval,
                          "Add the bounds of a prediction interval at this level, such as 0.9");
    app.add_flag("--json", args_.json, "Write a JSON list of rows, not CSV");
    take_predicting(app);
    take_table(app);
  }

  void add_evaluate() {
    CLI::App& app = add_command("evaluate", "Score a model on rows with known targets",
                                run_evaluate, "evaluate homes.saltus test.csv");
    take_model(app);
    const Flags flags(app, "Options");
    flags("by", args_.predicting.by, "Also score the rows of each value of this column");
    flags(
        "costs", args_.predicting.costs,
        "The cost of a false alarm and of a miss, such as 1,5; finds the threshold of least cost");
    take_report(app);
    take_predicting(app);
    take_table(app);
  }

  void add_cv() {
    CLI::App& app = add_command("cv", "Cross-validate any training settings", run_cv,
                                "cv homes.csv --target price --folds 10");
    Flags(app, "Options")("folds", args_.folds,
                          "How many folds (default: 5); --split and --group choose their kind");
    take_json(app);
    take_training(app);
    take_table(app);
  }

  void add_describe() {
    CLI::App& app =
        add_command("describe", "Show how a table is read", run_describe, "describe homes.csv");
    take_threads(app);
    take_json(app);
    take_table(app);
  }

  void add_compare() {
    CLI::App& app = add_command("compare", "Rank activations on a table", run_compare,
                                "compare homes.csv --target price --report activations.html");
    const Flags flags(app, "Options");
    flags("seeds", args_.contest.seeds, "Runs of each activation (default: 3)");
    flags("sample", args_.contest.sample, "Most rows to use (default: 4000); 0 is all");
    take_report(app);
    take_training(app);
    take_table(app);
  }

  void add_inspect() {
    CLI::App& app = add_command("inspect", "Show a model, and its health and drift on some rows",
                                run_inspect, "inspect homes.saltus test.csv --report model.html");
    take_model(app);
    take_report(app);
    take_predicting(app);
    take_table(app, false);
  }

  void add_explain() {
    CLI::App& app =
        add_command("explain", "Work one prediction through, or give reasons for all", run_explain,
                    "explain homes.saltus new.csv --keep id -o reasons.csv");
    const Flags flags(app, "Options");
    take_model(app);
    flags("row", args_.row, "The data row, counted from 1 (default: 1)");
    flags("backward", args_.backward,
          "Also work through the errors, gradients and weight changes of one step");
    take_rows_output(app, "Write each column's share of every row's prediction");
    flags("target", args_.training.target, "Which of several targets (default: the first)");
    take_json(app);
    take_predicting(app);
    take_table(app);
  }

  void add_activations() {
    CLI::App& app = add_command("activations", "Describe, plot or evaluate activation functions",
                                run_activations, "activations softmax --at 1.2 0.9 0.4");
    app.add_option("NAME", args_.names, "Which ones (default: all)")->type_name("");
    app.add_option("--at", args_.points, "Evaluate at these points")
        ->delimiter(',')
        ->type_name("X");
    Flags(app, "Options")("leaky_slope", args_.training.leaky_slope,
                          "The slope of leaky_relu below zero");
    take_report(app);
  }

  void add_playground() {
    CLI::App& app = add_command("playground", "Write a page that trains networks live in a browser",
                                run_playground, "playground -o playground.html");
    app.add_option("-o,--output", args_.output, "The page (default: playground.html)")
        ->type_name("FILE.html");
  }

  void add_distill() {
    CLI::App& app = add_command("distill", "Make one small network that imitates a model",
                                run_distill, "distill homes.saltus homes.csv -o small.saltus");
    take_model(app);
    app.add_option("-o,--output", args_.output, "The small model's file")
        ->required()
        ->type_name("MODEL");
    const Flags flags(app, "Options");
    const auto visit = [&](const std::string& name, auto& field, const char* help) {
      if (std::ranges::count(
              spellings("layers", "activation", "epochs", "seed", "threads", "device"), name) > 0)
        flags(name, field, help);
    };
    visit_model_options(args_.training, visit);
    visit_run_options(args_.training, visit);
    app.add_flag("-q,--quiet", args_.quiet, "Show no progress");
    take_json(app);
    take_table(app);
  }

  void add_export() {
    CLI::App& app = add_command("export", "Write a model as ONNX, a C header or JSON", run_export,
                                "export homes.saltus -o homes.onnx");
    take_model(app);
    take_threshold(app);
    const Flags flags(app, "Options");
    flags("interval", args_.exporting.interval,
          "Also give the bounds of a prediction interval at this level, such as 0.9");
    flags("inputs", args_.exporting.inputs,
          "Whether ONNX takes each number by name, or all in one matrix");
    app.add_option("-o,--output", args_.output, "A name that ends in .onnx, .h or .json")
        ->required()
        ->type_name("OUT");
  }

  void add_import() {
    CLI::App& app = add_command("import", "Make a model from a network in JSON", run_import,
                                "import neuron.json -o neuron.saltus");
    app.add_option("FILE", args_.file, "The JSON file")->required()->type_name("");
    app.add_option("-o,--output", args_.output, "The model file")->required()->type_name("MODEL");
  }

  Arguments args_;
  CLI::App app_{"Saltus trains backpropagation networks on tables.", "saltus"};
};

}  // namespace

std::optional<Arguments> parse_arguments(const std::vector<std::string>& words) {
  return Parser().parse(words);
}

}  // namespace saltus::cli
