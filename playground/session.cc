// What the page's worker calls. Each request is a JSON object, and so is its answer.
#include <fmt/ranges.h>

#include <list>

#include "base/fail.h"
#include "base/files.h"
#include "live_run.h"
#include "model/json_options.h"
#include "plane.h"
#include "report/documents.h"
#include "saltus/exchange.h"

/// The worker defines it.
extern "C" void saltus_report_progress(double share);

namespace saltus::playground {
namespace {

constexpr std::size_t kMostFileBytes = 100'000'000;

// The `train` command with the options that the model was given.
std::string command_for(const Model& model, const std::string& file) {
  std::string command = "saltus train " + shell_word(file.starts_with('-') ? "./" + file : file);
  const Json given = model.given_options();
  for (const auto& [name, value] : given.items()) {
    std::vector<std::string> items;
    for (const Json& item : value)
      items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    if (name == "layers" && value.is_array() && value.empty()) items = {"none"};
    const std::string text = fmt::format("{}", fmt::join(items, ","));
    if (!text.empty())
      command += fmt::format(" {}{}{}", Message(option(name)).c_str(),
                             text.starts_with('-') ? '=' : ' ', shell_word(text));
  }
  return command;
}

class Session {
 public:
  Json answer(const Json& request) {
    static const std::map<std::string, Json (Session::*)(const Json&)> kActions{
        {"open", &Session::open},         {"start", &Session::start},
        {"step", &Session::step},         {"view", &Session::view},
        {"backward", &Session::backward}, {"standard", &Session::standard},
        {"save", &Session::save}};
    return (this->*kActions.at(request.at("action")))(request);
  }

 private:
  // A file that cannot be read leaves the last one in place.
  Json open(const Json& request) {
    const std::string path = request.at("path");
    read_file(path, kMostFileBytes);
    Table table = read_table(path, {.name = request.at("name")});
    if (table.rows == 0) fail("{} has a header, but no rows.", table.origin.name);
    const Description description = describe(table);
    Json columns;
    for (const ColumnReport& column : description.columns)
      columns.push_back({{"name", column.name}, {"kind", column.kind}});
    runs_.clear();
    standard_.reset();
    table_ = std::move(table);
    return {{"rows", table_.rows}, {"columns", columns}, {"warnings", description.warnings}};
  }

  Json start(const Json& request) {
    runs_.clear();
    std::list<LiveRun> runs;
    for (const Json& options : request.at("runs"))
      runs.emplace_back(table_, options_from_json(options.dump()).first);
    runs_ = std::move(runs);
    const Model model = runs_.front().current();
    return {{"task", model.task()},
            {"labels", model.labels()},
            {"features", model.features()},
            {"warnings", model.summary().warnings}};
  }

  // The run that is furthest behind takes a step, so that a race stays level.
  Json step(const Json& /*request*/) {
    const auto behind = [&] {
      return std::ranges::min_element(
          runs_, {}, [](const LiveRun& run) { return std::pair(run.has_ended(), run.epochs()); });
    };
    if (runs_.empty() || behind()->has_ended()) return {{"ended", true}};
    behind()->step();
    return {{"epochs", behind()->epochs()}};
  }

  Json view(const Json& request) {
    const Axes axes{request.at("x"), request.at("y")};
    Json result{{"runs", Json::array()}};
    for (LiveRun& run : runs_) {
      try {
        const Model model = run.current();
        Json own = run.progress(model);
        own["surface"] = surface_of(model, table_, axes);
        if (&run == &chosen(request)) {
          own["network"] = units_of(model, axes);
          own["command"] = command_for(model, table_.origin.name);
        }
        result["runs"].push_back(std::move(own));
      } catch (const Error& error) {
        result["runs"].push_back({{"error", error.what()}, {"epochs", run.epochs()}});
      }
    }
    return result;
  }

  Json backward(const Json& request) {
    return document(backpropagate(chosen(request).current(), table_, request.at("row")));
  }

  Json standard(const Json& request) {
    TrainOptions options = options_from_json(request.at("options").dump()).first;
    options.on_epoch = [](const EpochReport& report) {
      saltus_report_progress(1.0 * report.epoch / report.epochs);
      return true;
    };
    standard_ = train(table_, options);
    Json result = document(*standard_);
    result.update(
        {{"command", command_for(*standard_, table_.origin.name)},
         {"surface", surface_of(*standard_, table_, {request.at("x"), request.at("y")})}});
    return result;
  }

  // The path's ending chooses what is written.
  Json save(const Json& request) {
    if (request.at("standard") && !standard_) misuse("train the standard recipe first.");
    const Model model = request.at("standard") ? *standard_ : chosen(request).finished();
    const std::filesystem::path path = request.at("path").get<std::string>();
    if (path.extension() == ".saltus") {
      model.save(path);
    } else if (path.extension() == ".csv") {
      model.predict_file(request.at("table").get<std::string>(), path);
    } else {
      export_model(model, path);
    }
    return Json::object();
  }

  LiveRun& chosen(const Json& request) {
    if (request.at("run") >= runs_.size())
      misuse("there is no network yet. Choose a table and a target.");
    return *std::next(runs_.begin(), request.at("run").get<int>());
  }

  Table table_;
  std::list<LiveRun> runs_;  // which must not move
  std::optional<Model> standard_;
};

}  // namespace
}  // namespace saltus::playground

/// The answer lasts until the next call. A failure's has only "error".
extern "C" const char* saltus_answer(const char* request) {
  using saltus::Json;
  static saltus::playground::Session session;
  static std::string text;
  Json answer;
  try {
    answer = session.answer(Json::parse(request));
  } catch (const std::bad_alloc&) {
    answer = {{"error", "out of memory. Use a smaller table or network, or the saltus command."}};
  } catch (const std::exception& error) {
    answer = {{"error", error.what()}};
  }
  text = answer.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.c_str();
}
