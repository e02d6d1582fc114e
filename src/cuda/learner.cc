#include "cuda/learner.h"

#include <cmath>
#include <map>
#include <mutex>
#include <tuple>

namespace saltus::cuda {

struct DeviceExamples {
  Array<float> inputs, targets, weights;
};

namespace {

// One copy serves all the learners that hold it.
std::shared_ptr<const DeviceExamples> copy_of(const Examples<float>& examples, const Shape& shape) {
  using Key = std::tuple<const float*, const float*, const float*, std::size_t>;
  static std::map<Key, std::weak_ptr<const DeviceExamples>> copies;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::erase_if(copies, [](const auto& entry) { return entry.second.expired(); });
  auto& known = copies[{examples.inputs.values, examples.targets, examples.weights, examples.rows}];
  if (auto copy = known.lock()) return copy;
  const auto upload = [&](const float* values, std::size_t width) {
    return Array<float>(std::span(values, values != nullptr ? examples.rows * width : 0));
  };
  auto copy = std::make_shared<const DeviceExamples>(
      DeviceExamples{upload(examples.inputs.values, shape.inputs),
                     upload(examples.targets, target_count(shape)), upload(examples.weights, 1)});
  known = copy;
  return copy;
}

}  // namespace

CudaLearner::CudaLearner(const Shape& shape, const Objective& objective, Descent descent)
    : layout_(shape),
      objective_(objective),
      descent_(std::move(descent)),
      workspace_(layout_, parameters_.data(), static_cast<int>(descent_.batch_size), &descent_) {}

Net CudaLearner::net_on(const Workspace& workspace, const Examples<float>& examples) {
  examples_ = copy_of(examples, layout_.shape);
  Net net = workspace.net();
  net.first_moments = first_moments_.data();
  net.second_moments = second_moments_.data();
  net.gradient = gradient_.data();
  net.tallies = tallies_.data();
  net.norm = norm_.data();
  net.objective = objective_;
  net.rule = Rule<float>::of(descent_);
  net.clip = static_cast<float>(descent_.clip);
  net.examples = {{examples_->inputs.data()}, examples_->targets.data(), examples_->weights.data()};
  return net;
}

// Over some places in the lesson's order.
Turn CudaLearner::learning(const Lesson& lesson, std::size_t first, std::size_t end) {
  const Epoch& epoch = lesson.epoch;
  const auto step = [this, &epoch, first](std::size_t place) {
    const Pace pace = epoch.pace(steps_);
    return Step{.purpose = Purpose::learn,
                .keeps_gradient = descent_.clip > 0 || (epoch.measures && first + place == 0),
                .pace = pace,
                .warmed_rate = warm_rate(descent_, pace.rate, ++steps_),
                .noise = epoch.random.fork(first + place).next()};
  };
  return {&workspace_, net_on(workspace_, lesson.examples), epoch.order.subspan(first, end - first),
          descent_.batch_size, step};
}

Turn CudaLearner::judging(const Examples<float>& examples, RowSpan rows) {
  return {&workspace_, net_on(workspace_, examples), rows,
          static_cast<std::size_t>(workspace_.rows()),
          [](std::size_t /*place*/) { return Step{.purpose = Purpose::judge}; }};
}

// An epoch goes in stretches of some tens of milliseconds, so that it can be stopped.
void CudaLearner::train_all(std::span<Lesson> lessons, Workers& workers) {
  constexpr double kWorkBetweenPolls = 3e11;
  constexpr std::size_t kStepsBetweenPolls = 2048;
  double work = 0;
  for (const Lesson& lesson : lessons) work += of(lesson).workspace_.work();
  const auto steps = std::clamp<std::size_t>(kWorkBetweenPolls / work, 1, kStepsBetweenPolls);
  std::vector<std::size_t> done(lessons.size());
  std::vector<double> totals(lessons.size());
  for (RowList running = all_rows(lessons.size()); !running.empty();) {
    std::vector<Turn> turns;
    for (const std::size_t l : running) {
      CudaLearner& learner = of(lessons[l]);
      // A later step may overwrite the gradient that is to be measured.
      const bool pauses = lessons[l].epoch.measures && done[l] == 0 &&
                          (learner.descent_.clip > 0 || learner.workspace_.is_wide());
      const std::size_t end = done[l] + (pauses ? 1 : steps) * learner.descent_.batch_size;
      turns.push_back(
          learner.learning(lessons[l], done[l], std::min(end, lessons[l].epoch.order.size())));
    }
    const std::vector<double> losses = take_turns(turns, of(lessons[0]).staging_, workers);
    for (std::size_t t = 0; t < turns.size(); ++t) {
      const std::size_t l = running[t];
      EpochResult& result = lessons[l].result;
      if (lessons[l].epoch.measures && done[l] == 0)
        result.gradients = of(lessons[l]).gradient_sizes();
      done[l] += turns[t].rows.size();
      result.loss = (totals[l] += losses[t]) / static_cast<double>(done[l]);
      result.complete = done[l] == lessons[l].epoch.order.size() && std::isfinite(result.loss);
    }
    std::erase_if(running, [&](std::size_t l) {
      const auto& should_stop = lessons[l].epoch.should_stop;
      return lessons[l].result.complete || !std::isfinite(totals[l]) ||
             (should_stop && should_stop());
    });
  }
}

void CudaLearner::teach(std::span<Lesson> lessons, Workers& workers) {
  train_all(lessons, workers);
  std::vector<Turn> turns;
  for (const Lesson& lesson : lessons) {
    if (!lesson.judged.empty()) turns.push_back(of(lesson).judging(lesson.examples, lesson.judged));
  }
  if (turns.empty()) return;
  const std::vector<double> losses = take_turns(turns, of(lessons[0]).staging_, workers);
  auto loss = losses.begin();
  for (Lesson& lesson : lessons) {
    if (!lesson.judged.empty())
      lesson.judged_loss = *loss++ / static_cast<double>(lesson.judged.size());
  }
}

EpochResult CudaLearner::train(const Examples<float>& examples, const Epoch& epoch,
                               Workers& workers) {
  Lesson lesson{this, examples, epoch};
  train_all({&lesson, 1}, workers);
  return lesson.result;
}

double CudaLearner::loss(const Examples<float>& examples, RowSpan rows, Workers& workers) {
  return take_turns(std::array{judging(examples, rows)}, staging_, workers)[0] /
         static_cast<double>(rows.size());
}

double CudaLearner::gradient(const Examples<float>& examples, RowSpan rows,
                             std::span<float> gradient, Workers& workers) {
  const Workspace whole(layout_, parameters_.data(), static_cast<int>(rows.size()), &descent_);
  const Turn turn{&whole, net_on(whole, examples), rows, rows.size(), [](std::size_t /*place*/) {
                    return Step{.purpose = Purpose::differentiate, .keeps_gradient = true};
                  }};
  const double total = take_turns({&turn, 1}, staging_, workers)[0];
  const std::vector<float> flat = layout_.unpack(gradient_.download());
  std::copy(flat.begin(), flat.end(), gradient.begin());
  return total / static_cast<double>(rows.size());
}

std::vector<double> CudaLearner::gradient_sizes() const {
  const std::vector<float> gradient = layout_.unpack(gradient_.download());
  std::vector<double> sizes;
  for (const Block& block : layout_.blocks) {
    if (block.role == Role::weight)
      sizes.push_back(root_mean_square(block.in(std::span(gradient))));
  }
  return sizes;
}

LearnerState<float> CudaLearner::state() const {
  return {parameters(), layout_.unpack(first_moments_.download()),
          layout_.unpack(second_moments_.download()), steps_};
}

void CudaLearner::restore(const LearnerState<float>& state) {
  parameters_.upload(layout_.pack(state.parameters));
  first_moments_.upload(layout_.pack(state.first_moments));
  second_moments_.upload(layout_.pack(state.second_moments));
  steps_ = state.steps;
}

}  // namespace saltus::cuda
