// Times the public C++ interface, for bench/matrix.py and bench/prediction.py. It prints seconds.
//   saltus_calls row MODEL
//   saltus_calls JOB TABLE MODEL EPOCHS     with the target y
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <map>

#include "saltus/saltus.h"

namespace {

using namespace saltus;

// The best of as many turns as fit in a third of a second.
double best_seconds(const std::function<void()>& work) {
  double best = INFINITY;
  for (double spent = 0; spent < 0.3;) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
    spent += taken.count();
  }
  return best;
}

double row_seconds(const Model& model) {
  constexpr std::size_t kRows = 1000;
  const std::size_t width = model.features().size();
  std::vector<double> cells(kRows * width);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = std::sin(i * i);
  RowPredictor predictor(model);
  return best_seconds([&] {
           for (std::size_t r = 0; r < kRows; ++r) predictor.predict({&cells[r * width], width});
         }) /
         kRows;
}

double job_seconds(const std::string& job, const std::string& file, const std::string& saved,
                   int epochs) {
  const Table table = read_table(file);
  const Model model = Model::load(saved);
  const TrainOptions usual{.target = "y", .recipe = Recipe::plain, .epochs = epochs};
  const std::map<std::string, std::function<void()>> jobs{
      {"read", [&] { read_table(file); }},
      {"cv", [&] { cross_validate(table, usual); }},
      {"compare", [&] { compare(table, usual); }},
      {"predict", [&] { model.predict(table); }},
      {"inspect", [&] { inspect(model, table); }},
      {"mixed", [&] { train(table, {.target = "y", .epochs = epochs}); }},
      {"monotone", [&] { train(table, {.target = "y", .monotone = "x1=+", .epochs = epochs}); }},
      {"streamed",
       [&] {
         const TrainOptions options{.target = "y", .epochs = epochs, .memory = "100MB"};
         const auto source = csv_source(file);
         train(read_for_training(*source, options), options);
       }},
      {"interval", [&] { model.predict(table, {.interval = 0.9}); }},
      {"groups", [&] { model.evaluate(table, {.by = "shop"}); }},
      {"drift", [&] { inspect(model, table); }},
      {"reasons", [&] { model.contributions(table); }},
      {"distill", [&] { distill(model, table); }},
      {"export", [&] { export_model(model, saved + ".onnx"); }},
      {"load", [&] { Model::load(saved); }}};
  if (jobs.contains(job)) return best_seconds(jobs.at(job));
  TrainOptions options = usual;
  options.recipe = choice_named<Recipe>(job);
  if (options.recipe == Recipe::best) options.trials = 2;
  return best_seconds([&] { train(table, options); });
}

}  // namespace

int main(int count, char** words) {
  if (count != 3 && count != 5) {
    std::cerr << "usage: see the top of bench/calls.cc\n";
    return 2;
  }
  std::cout << (count == 3 ? row_seconds(Model::load(words[2]))
                           : job_seconds(words[1], words[2], words[3], std::stoi(words[4])))
            << '\n';
}
