// Times training epochs on rows from a file, for bench/training.py to set beside the peers.
//   saltus_bench peak THREADS
//   saltus_bench WIDTHS ACTIVATION BATCH ROWS THREADS [DEVICE NETWORKS [FILE]]
// DEVICE is cpu or cuda, or bf16 for the CPU in that precision.
// FILE holds float32 inputs [ROWS, WIDTHS[0]], then each row's class; without it they are random.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "cpu/kernels.h"
#include "engine.h"

namespace saltus {
namespace {

template <class Work>
double best_seconds(int repeats, const Work& work) {
  double best = INFINITY;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Stopwatch clock;
    work();
    best = std::min(best, clock.seconds());
  }
  return best;
}

double peak_operations_per_second(Workers& workers) {
  std::vector<double> operations(workers.threads());
  const double seconds = best_seconds(10, [&] {
    workers.run(workers.threads(), [&](std::size_t part) {
      operations[part] = cpu::kernels<float>().saturate(20'000'000);
    });
  });
  return std::accumulate(operations.begin(), operations.end(), 0.0) / seconds;
}

Shape classifier(const std::string& widths, Activation activation) {
  Shape shape;
  for (const std::string& width : split(widths, '-')) {
    if (shape.inputs == 0) {
      shape.inputs = std::stoul(width);
    } else {
      shape.layers.push_back(hidden_layer(std::stoul(width), activation));
    }
  }
  shape.layers.back() = {shape.outputs(), Activation::softmax};
  return shape;
}

double rows_per_second(const std::vector<std::string>& words) {
  const Shape shape = classifier(words[0], choice_named<Activation>(words[1]));
  const std::size_t rows = std::stoul(words[3]);
  Workers workers(std::stoul(words[4]));
  Random random(0);
  std::vector<float> data(rows * (shape.inputs + 1));
  for (std::size_t i = 0; i < data.size(); ++i) {
    const bool is_input = i < rows * shape.inputs;
    data[i] =
        static_cast<float>(is_input ? random.uniform(-1.7, 1.7) : random.below(shape.outputs()));
  }
  if (words.size() > 7) {
    const std::string bytes = read_file(words[7], data.size() * sizeof(float));
    std::memcpy(data.data(), bytes.data(), bytes.size());
  }
  LearnerState<float> start{std::vector<float>(parameter_count(shape))};
  for (float& parameter : start.parameters)
    parameter = static_cast<float>(random.uniform(-0.1, 0.1));
  const std::string device = words.size() > 6 ? words[5] : "cpu";
  const Engine& engine = engine_of(device == "bf16" ? Device::cpu : choice_named<Device>(device));
  const std::size_t networks = words.size() > 6 ? std::stoul(words[6]) : 1;
  const OptimizerSettings settings{
      .batch_size = std::stoul(words[2]),
      .alone = networks == 1,
      .precision = device == "bf16" ? Precision::bf16 : Precision::f32};
  std::vector<std::unique_ptr<Learner<float>>> learners;
  std::vector<RowList> orders(networks, all_rows(rows));
  std::vector<EpochJob> jobs;
  for (const RowList& order : orders) {
    learners.push_back(engine.learner(shape, {.loss = Loss::cross_entropy}, settings, start));
    jobs.push_back({learners.back().get(),
                    {{data.data()}, &data[rows * shape.inputs], nullptr, rows},
                    {order, [](std::uint64_t /*step*/) { return StepRates{.rate = 0.001}; }}});
  }
  const double seconds = best_seconds(6, [&] {
    workers.for_each(
        networks, [&](std::size_t n, std::size_t /*part*/) { random.fork(n).shuffle(orders[n]); });
    engine.train_epochs(jobs, workers);
  });
  return static_cast<double>(rows * networks) / seconds;
}

}  // namespace
}  // namespace saltus

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() == 2 && words[0] == "peak") {
    saltus::Workers workers(std::stoul(words[1]));
    fmt::print("{}\n", saltus::peak_operations_per_second(workers));
  } else if (words.size() >= 5) {
    fmt::print("{}\n", saltus::rows_per_second(words));
  } else {
    fmt::print(stderr, "usage: see the top of bench/engine.cc\n");
    return 2;
  }
}
