// A network and its steps as the kernels see them. Pointers are to the GPU's memory unless said.
// Every matrix is row-major, and padded with zeros to whole tiles both ways.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "formulas/scalars.h"

namespace saltus::cuda {

constexpr int kTile = 32;        // the columns that a warp sums at once
constexpr int kRowGroup = 8;     // the rows that a tensor core takes
constexpr int kWarps = 8;        // in a block
constexpr int kNormParts = 256;  // in which a gradient's norm is summed

constexpr int round_up(int count, int unit) { return (count + unit - 1) / unit * unit; }

/// What enters a layer, or leaves the last. Its buffers are [rows, stride].
struct Stage {
  int width = 0;
  int stride = 0;
  bool is_output = false;
  // The layer that makes it from the stage before.
  Activation activation = Activation::identity;
  const float* weights = nullptr;
  const float* biases = nullptr;
  const float* blend = nullptr;

  float* values = nullptr;       // the output's hold its sums while training
  float* derivatives = nullptr;  // d value / d sum; a plain ReLU has none, as its values tell
  float* bends = nullptr;        // d value / d (blend or scale), and then d loss / d the same
  float* deltas = nullptr;       // d loss / d sum
};

/// A block of parameters. Its gradient is inputsᵀ × deltas or, without inputs, in the tallies.
struct Learnable {
  std::size_t offset = 0;
  int rows = 0;
  int columns = 0;
  int stride = 0;
  int input_stride = 0;
  const float* inputs = nullptr;  // for a block of one row, a column of ones
  const float* deltas = nullptr;  // [rows of the batch, stride]
  BlockRates rates{};
};

/// An Embedding. Its blocks are not padded within, and these are their offsets.
struct Embedder {
  int direct = 0;  // inputs that pass straight through; the ranks are the last of them
  int ranks = 0;
  int steps = 0;
  int tables = 0;
  const int* first_codes = nullptr;  // of each table
  int frequencies = 0, phases = 0, mix = 0, step_values = 0, entries = 0;
  const float* scales = nullptr;  // null without an embedding
};

struct Net {
  int layers = 0;
  int learnable_count = 0;
  const Stage* stages = nullptr;  // [layers + 1]
  const Learnable* learnables = nullptr;
  Embedder embedder{};
  float leaky_slope = 0;

  std::size_t size = 0;  // of each of the next four
  float* parameters = nullptr;
  float* first_moments = nullptr;
  float* second_moments = nullptr;
  float* gradient = nullptr;
  double* tallies = nullptr;  // the embedding's gradient; zero between steps
  float* norm = nullptr;      // [kNormParts] sums of squares, then the factor that clips

  Objective objective{};
  Rule<float> rule{};
  float clip = 0;

  int inputs = 0;
  Examples<float> examples{};
  double* losses = nullptr;  // one running total for each place in a batch
};

enum class Purpose : std::uint8_t { predict, loss_and_deltas, differentiate, learn };

struct Step {
  const std::uint32_t* rows = nullptr;  // null takes the first rows
  int count = 0;
  Purpose purpose = Purpose::predict;
  bool keeps_gradient = false;
  StepRates rates{};
  double corrected_rate = 0;
  std::uint64_t noise = 0;  // the seed of its dropout
};

/// A network's steps, and the team of blocks that takes them.
struct Job {
  Net net{};
  const Step* steps = nullptr;
  int step_count = 0;
  int first_block = 0;
  int blocks = 0;
  int slab = 0;                  // the rows of a batch that each block carries forward and back
  int gradient_height = 0;       // of a warp's tile of weights
  unsigned* arrivals = nullptr;  // at the team's barriers; starts at zero
};

/// Runs all the jobs in one kernel. They have at most one block for each multiprocessor.
void launch_fused(const Job* jobs, int count, int blocks);
/// Runs a step as many kernels, with cuBLAS for the products. The net's stages and learnables
/// are in the host's memory.
void launch_wide(const Net& net, const Step& step);

}  // namespace saltus::cuda
