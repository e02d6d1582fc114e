// A queue's rows and fits as bytes for other machines, and running a fit from those bytes.
#include <map>

#include "base/clock.h"
#include "base/fail.h"
#include "model/container.h"
#include "model/json.h"
#include "train/runner.h"

namespace saltus {
namespace {

constexpr std::string_view kRowsFormat = "saltus rows";
// A row's part in a fold.
constexpr float kTrains = 1;
constexpr float kValidates = 2;

Tensor flat(std::string name, std::span<const float> values) {
  return {std::move(name), {values.size()}, values};
}

Fold fold_from(const Container& file, std::size_t member, std::size_t view) {
  Fold fold{{}, {}, member, view};
  const std::vector<float> parts = file.read(fmt::format("fold{}", member));
  for (std::uint32_t row = 0; row < parts.size(); ++row) {
    if (parts[row] != 0) (parts[row] == kTrains ? fold.training : fold.validation).push_back(row);
  }
  return fold;
}

}  // namespace

class Runner::Remote final : public FitQueue {
 public:
  Remote(Runner& runner, const Queue& queue) : runner_(runner), queue_(queue) {}

  std::string rows() override {
    const Dataset& data = *queue_.data;
    std::vector<Tensor> tensors{flat("inputs", data.inputs), flat("targets", data.targets),
                                flat("weights", data.weights), flat("views", data.views.values)};
    Json layout{{"rows", data.rows}, {"first", data.views.first}, {"width", data.views.width}};
    std::vector<std::vector<float>> parts(queue_.folds.size(), std::vector<float>(data.rows));
    for (const Fold& fold : queue_.folds) {
      for (const std::size_t row : fold.training) parts[fold.member][row] = kTrains;
      for (const std::size_t row : fold.validation) parts[fold.member][row] = kValidates;
      tensors.push_back(flat(fmt::format("fold{}", fold.member), parts[fold.member]));
      layout["views"][fold.member] = fold.view;
    }
    return write_container(kRowsFormat, layout.dump(), tensors);
  }

  std::optional<std::string> next() override {
    const std::optional<Fit> fit = runner_.is_cancelled() ? std::nullopt : runner_.take(queue_);
    if (!fit) return std::nullopt;
    const std::lock_guard lock(mutex_);
    sent_[fit->id] = *fit;
    // Other machines share only the wall clock. JSON writes an infinite deadline as null.
    return Json{{"id", fit->id},
                {"settings", fit->settings},
                {"shape", fit->shape},
                {"folds", {fit->folds[0].member, fit->folds.size()}},
                {"deadline", wall_clock() + fit->deadline - runner_.seconds()},
                {"variant", fit->variant},
                {"selects_epoch", fit->selects_epoch},
                {"muted", fit->muted},
                {"device", fit->settings.device},
                {"record_gradients", fit->settings.record_gradients}}
        .dump();
  }

  void deliver(std::string_view bytes) override {
    FitState result = state_from(bytes, "a worker's result");
    std::unique_lock lock(mutex_);
    const Fit fit = sent_.at(result.id);
    lock.unlock();
    check_state(fit, result);
    runner_.deliver(queue_, fit, std::move(result));
  }

 private:
  Runner& runner_;
  const Queue& queue_;
  std::mutex mutex_;
  std::map<std::size_t, Fit> sent_;
};

void Runner::dispatch(const Queue& queue) {
  Remote remote(*this, queue);
  given_.dispatch(remote);
}

std::string run_fit(std::string_view rows, std::string_view bytes) {
  const Container file(rows, kRowsFormat, "the rows sent to a worker");
  const Json layout = Json::parse(file.content());
  const Dataset data{
      layout.at("rows"),    {},
      file.read("inputs"),  file.read("targets"),
      file.read("weights"), {layout.at("first"), layout.at("width"), file.read("views")}};
  const Json json = Json::parse(bytes);
  std::vector<Fold> folds;
  for (std::size_t member = json.at("folds").at(0); folds.size() < json["folds"].at(1); ++member)
    folds.push_back(fold_from(file, member, layout.at("views").at(member)));

  const TrainOptions options{.threads = 1, .device = json.at("device")};
  Runner runner(options);
  const double deadline =
      json.at("deadline").get<std::optional<double>>().value_or(INFINITY) - wall_clock();
  std::optional fit = Fit{json.at("id"), json.at("settings"), json.at("shape"),        &data, folds,
                          deadline,      json.at("variant"),  json.at("selects_epoch")};
  json.at("muted").get_to(fit->muted);
  fit->settings.device = options.device;
  fit->settings.record_gradients = json.at("record_gradients");
  std::string result;
  runner.run({[&] { return std::exchange(fit, std::nullopt); },
              [&](const Fit& /*fit*/, const FitState& state) { result = to_bytes(state); }},
             folds.size());
  return result;
}

}  // namespace saltus
