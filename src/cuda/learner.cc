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
  using Key =
      std::tuple<const float*, const float*, const float*, const float*, std::size_t, std::size_t>;
  static std::map<Key, std::weak_ptr<const DeviceExamples>> copies;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::erase_if(copies, [](const auto& entry) { return entry.second.expired(); });
  const Inputs<float>& inputs = examples.inputs;
  auto& known = copies[{inputs.values, inputs.overlay.values, examples.targets, examples.weights,
                        examples.rows, examples.version}];
  if (auto copy = known.lock()) return copy;
  const auto upload = [&](const float* values, std::size_t width) {
    return Array<float>(std::span(values, values != nullptr ? examples.rows * width : 0));
  };
  const std::vector<float> overlaid =
      inputs.take(shape.inputs, all_rows(inputs.overlay.width > 0 ? examples.rows : 0));
  auto copy = std::make_shared<const DeviceExamples>(
      DeviceExamples{upload(overlaid.empty() ? inputs.values : overlaid.data(), shape.inputs),
                     upload(examples.targets, target_count(shape)), upload(examples.weights, 1)});
  known = copy;
  return copy;
}

}  // namespace

CudaLearner::CudaLearner(const Shape& shape, const Objective& objective, OptimizerSettings settings)
    : layout_(shape),
      objective_(objective),
      settings_(std::move(settings)),
      workspace_(layout_, parameters_.data(), static_cast<int>(settings_.batch_size), &settings_) {}

Net CudaLearner::net_on(const Workspace& workspace, const Examples<float>& examples) {
  examples_ = copy_of(examples, layout_.shape);
  Net net = workspace.net();
  net.first_moments = first_moments_.data();
  net.second_moments = second_moments_.data();
  net.gradient = gradient_.data();
  net.tallies = tallies_.data();
  net.norm = norm_.data();
  net.objective = objective_;
  net.rule = Rule<float>::of(settings_);
  net.clip = static_cast<float>(settings_.clip);
  net.examples = {{examples_->inputs.data()}, examples_->targets.data(), examples_->weights.data()};
  return net;
}

// Trains on the rows from `first` to `end` of the job's order.
Pass CudaLearner::training_pass(const EpochJob& job, std::size_t first, std::size_t end) {
  const Epoch& epoch = job.epoch;
  const auto step = [this, &epoch, first](std::size_t place) {
    const StepRates rates = epoch.rates(steps_);
    return Step{
        .purpose = Purpose::learn,
        .keeps_gradient = settings_.clip > 0 || (epoch.records_gradients && first + place == 0),
        .rates = rates,
        .corrected_rate = bias_corrected_rate(settings_, rates.rate, ++steps_),
        .noise = epoch.random.fork(first + place).next()};
  };
  return {&workspace_, net_on(workspace_, job.examples), epoch.order.subspan(first, end - first),
          settings_.batch_size, step};
}

Pass CudaLearner::validation_pass(const Examples<float>& examples, RowSpan rows) {
  return {&workspace_, net_on(workspace_, examples), rows,
          static_cast<std::size_t>(workspace_.rows()),
          [](std::size_t /*place*/) { return Step{.purpose = Purpose::loss_and_deltas}; }};
}

// An epoch is launched some tens of milliseconds at a time, so that it can be stopped.
void CudaLearner::train_all(std::span<EpochJob> jobs, Workers& workers) {
  constexpr double kWorkBetweenPolls = 3e11;
  constexpr std::size_t kStepsBetweenPolls = 2048;
  double work = 0;
  for (const EpochJob& job : jobs) work += of(job).workspace_.work();
  const auto steps = std::clamp<std::size_t>(kWorkBetweenPolls / work, 1, kStepsBetweenPolls);
  std::vector<std::size_t> done(jobs.size());
  std::vector<double> totals(jobs.size());
  for (RowList running = all_rows(jobs.size()); !running.empty();) {
    std::vector<Pass> passes;
    for (const std::size_t l : running) {
      CudaLearner& learner = of(jobs[l]);
      // A later step may overwrite the gradient that is to be measured.
      const bool pauses = jobs[l].epoch.records_gradients && done[l] == 0 &&
                          (learner.settings_.clip > 0 || learner.workspace_.is_wide());
      const std::size_t end = done[l] + (pauses ? 1 : steps) * learner.settings_.batch_size;
      passes.push_back(
          learner.training_pass(jobs[l], done[l], std::min(end, jobs[l].epoch.order.size())));
    }
    const std::vector<double> losses = run_passes(passes, of(jobs[0]).staging_, workers);
    for (std::size_t t = 0; t < passes.size(); ++t) {
      const std::size_t l = running[t];
      EpochResult& result = jobs[l].result;
      if (jobs[l].epoch.records_gradients && done[l] == 0)
        result.gradients = of(jobs[l]).gradient_sizes();
      done[l] += passes[t].rows.size();
      result.loss = (totals[l] += losses[t]) / static_cast<double>(done[l]);
      result.complete = done[l] == jobs[l].epoch.order.size() && std::isfinite(result.loss);
    }
    std::erase_if(running, [&](std::size_t l) {
      const auto& should_stop = jobs[l].epoch.should_stop;
      return jobs[l].result.complete || !std::isfinite(totals[l]) || (should_stop && should_stop());
    });
  }
}

void CudaLearner::train_epochs(std::span<EpochJob> jobs, Workers& workers) {
  train_all(jobs, workers);
  std::vector<Pass> passes;
  for (const EpochJob& job : jobs) {
    if (!job.validation.empty())
      passes.push_back(of(job).validation_pass(job.examples, job.validation));
  }
  if (passes.empty()) return;
  const std::vector<double> losses = run_passes(passes, of(jobs[0]).staging_, workers);
  auto loss = losses.begin();
  for (EpochJob& job : jobs) {
    if (!job.validation.empty())
      job.validation_loss = *loss++ / static_cast<double>(job.validation.size());
  }
}

EpochResult CudaLearner::train(const Examples<float>& examples, const Epoch& epoch,
                               Workers& workers) {
  EpochJob job{this, examples, epoch};
  train_all({&job, 1}, workers);
  return job.result;
}

double CudaLearner::loss(const Examples<float>& examples, RowSpan rows, Workers& workers) {
  return run_passes(std::array{validation_pass(examples, rows)}, staging_, workers)[0] /
         static_cast<double>(rows.size());
}

double CudaLearner::gradient(const Examples<float>& examples, RowSpan rows,
                             std::span<float> gradient, Workers& workers) {
  const Workspace whole(layout_, parameters_.data(), static_cast<int>(rows.size()), &settings_);
  const Pass pass{&whole, net_on(whole, examples), rows, rows.size(), [](std::size_t /*place*/) {
                    return Step{.purpose = Purpose::differentiate, .keeps_gradient = true};
                  }};
  const double total = run_passes({&pass, 1}, staging_, workers)[0];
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
