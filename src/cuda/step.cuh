// One step of a network, on either machine: a team of blocks within a kernel, or the host with a
// kernel for each operation. A machine has
//
//   take_rows(rows)                 sets the batch's rows, with their padding
//   each<Op>(columns, ...)          Op::run(row, column, ...) on every Op::kRows-th row
//   multiply<Op>(product, ...)      Op::finish on a product with a row for each of those rows
//   contract<Op>(product, rows, ...)  the same for one whose depth runs down those rows
//   spread<Op>(count, ...)          Op::run(item, ...)
//   meet()                          a barrier
//
// An operation on rows sees the earlier ones' work on the same rows. The rest need a meet().
#pragma once

#include "cuda/head.cuh"
#include "cuda/product.cuh"
#include "cuda/units.cuh"
#include "cuda/update.cuh"

namespace saltus::cuda {

// The pragma lets each of these call a machine that is only for the host, or only for the GPU.
#pragma nv_exec_check_disable
template <class Machine>
__host__ __device__ void run_forward(Machine& machine, const Net& net, const Step& step) {
  const Stage& first = net.stages[0];
  if (net.embedder.scales != nullptr) {
    machine.template each<Embed>(first.width, net, step, first);
  } else {
    machine.template each<Gather>(round_up(first.width, 4) / 4, net, step, first);
  }
  for (int layer = 0; layer < net.layers; ++layer) {
    const Stage& in = net.stages[layer];
    const Stage& out = net.stages[layer + 1];
    const Product<Depth::across, Depth::down> sums{{in.values, in.stride},
                                                   {out.weights, out.stride},
                                                   out.stride,
                                                   round_up(in.width, kSlice),
                                                   out.values};
    machine.template multiply<Activate>(sums, net, step, out, layer);
  }
}

#pragma nv_exec_check_disable
template <class Machine>
__host__ __device__ void run_backward(Machine& machine, const Net& net, const Step& step) {
  for (int layer = net.layers - 1; layer >= 0 && net.stages[layer].deltas != nullptr; --layer) {
    const Stage& in = net.stages[layer];
    const Stage& out = net.stages[layer + 1];
    const Product<Depth::across, Depth::across> upstream{{out.deltas, out.stride},
                                                         {out.weights, out.stride},
                                                         in.stride,
                                                         round_up(out.width, kSlice),
                                                         in.deltas};
    machine.template multiply<Chain>(upstream, step, in);
  }
  if (net.embedder.scales != nullptr)
    machine.template each<Unembed>(Unembed::columns(net.embedder), net, step, net.stages[0]);
}

#pragma nv_exec_check_disable
template <class Machine>
__host__ __device__ void run_update(Machine& machine, const Net& net, const Step& step) {
  for (int b = 0; b < net.learnable_count; ++b) {
    const Learnable& block = net.learnables[b];
    if (block.inputs == nullptr) {
      machine.template spread<LearnTallies>(block.stride / 4, net, step, block);
      continue;
    }
    const Product<Depth::down, Depth::down> gradient{{block.inputs, block.input_stride},
                                                     {block.deltas, block.stride},
                                                     block.stride,
                                                     round_up(step.count, kSlice),
                                                     net.gradient + block.offset};
    machine.template contract<Learn>(gradient, block.input_stride, net, step, block);
  }
  if (step.purpose != Purpose::learn || net.clip == 0) return;
  machine.meet();
  machine.template spread<SumSquares>(32 * kNormParts, net);
  machine.meet();
  machine.template spread<FindClipping>(32, net);
  machine.meet();
  for (int b = 0; b < net.learnable_count; ++b) {
    const Learnable& block = net.learnables[b];
    machine.template spread<MoveClipped>(block.rows * (block.stride / 4), net, step, block);
  }
}

#pragma nv_exec_check_disable
template <class Machine>
__host__ __device__ void run_step(Machine& machine, const Net& net, const Step& step) {
  machine.take_rows(round_up(step.count, kTile));
  run_forward(machine, net, step);
  const Stage& last = net.stages[net.layers];
  if (step.purpose == Purpose::predict) {
    if (last.is_output) machine.template each<Emit>(kHeadLanes, net, last);
    return;
  }
  machine.template each<Judge>(kHeadLanes, net, step, last);
  if (step.purpose == Purpose::loss_and_deltas) return;
  run_backward(machine, net, step);
  machine.meet();
  run_update(machine, net, step);
  machine.meet();
}

}  // namespace saltus::cuda
