// mlpack's training rate: mlpack WIDTHS ACTIVATION BATCH ROWS THREADS cpu 1 FILE, as
// bench/engine.cc.
#include <mlpack.hpp>

int main(int /*count*/, char** words) {
  using Matrix = arma::fmat;
  std::vector<std::size_t> widths;
  std::istringstream shape(words[1]);
  for (std::string width; std::getline(shape, width, '-');) widths.push_back(std::stoul(width));
  const std::string activation = words[2];
  const std::size_t rows = std::stoul(words[4]);
  Matrix data;
  data.load(words[8], arma::raw_binary);
  const Matrix inputs(data.memptr(), widths[0], rows);
  const Matrix labels(data.memptr() + inputs.n_elem, 1, rows);

  mlpack::FFN<mlpack::NegativeLogLikelihoodType<Matrix>, mlpack::GlorotInitialization, Matrix>
      network;
  for (std::size_t l = 1; l + 1 < widths.size(); ++l) {
    network.Add<mlpack::Linear<Matrix>>(widths[l]);
    if (activation == "relu") network.Add<mlpack::ReLU<Matrix>>();
    if (activation == "tanh") network.Add<mlpack::TanH<Matrix>>();
    if (activation == "sigmoid") network.Add<mlpack::Sigmoid<Matrix>>();
  }
  network.Add<mlpack::Linear<Matrix>>(widths.back());
  network.Add<mlpack::LogSoftMax<Matrix>>();
  ens::Adam adam(0.001, std::stoul(words[3]), 0.9, 0.999, 1e-8, rows, -1, true);
  double best = INFINITY;
  for (double spent = 0; spent < 0.5;) {
    arma::wall_clock clock;
    clock.tic();
    network.Train(inputs, labels, adam);
    const double taken = clock.toc();
    best = std::min(best, taken);
    spent += taken;
  }
  std::cout << static_cast<double>(rows) / best << '\n';
}
