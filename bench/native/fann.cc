// FANN's training rate, with the arguments of bench/engine.cc. FANN has no Adam, softmax or
// batches, so this is full-batch descent with its default activation and loss.
#include <floatfann.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

int main(int /*count*/, char** words) {
  std::vector<unsigned> widths;
  std::istringstream shape(words[1]);
  for (std::string width; std::getline(shape, width, '-');) widths.push_back(std::stoul(width));
  const unsigned rows = std::stoul(words[4]);
  std::ifstream file(words[8], std::ios::binary);
  fann_train_data* data = fann_create_train(rows, widths[0], widths.back());
  for (unsigned r = 0; r < rows; ++r)
    file.read(reinterpret_cast<char*>(data->input[r]), 4L * widths[0]);
  for (unsigned r = 0; r < rows; ++r) {
    float label = 0;
    file.read(reinterpret_cast<char*>(&label), sizeof label);
    data->output[r][static_cast<int>(label)] = 1;
  }
  fann* network = fann_create_standard_array(widths.size(), widths.data());
  fann_set_training_algorithm(network, FANN_TRAIN_BATCH);
  double best = 0;
  for (double spent = 0; spent < 0.3;) {
    const auto start = std::chrono::steady_clock::now();
    fann_train_epoch(network, data);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, rows / taken.count());
    spent += taken.count();
  }
  std::cout << best << '\n';
}
