#!/bin/sh
# One neuron with given weights, and no training. For the inputs (5, 4, 4.3):
#   sigmoid(5 × 0.3 + 4 × 0.2 + 4.3 × 0.2) = sigmoid(3.16) = 0.9593, above the threshold of 0.6.
set -eu
here=$(dirname "$0")

saltus train "$here/neuron.csv" --target fires -o neuron.saltus --recipe plain \
  --weights "$here/neuron_weights.json" --no-bias --scaling none --threshold 0.6 \
  --epochs 0 --validation 0 >/dev/null
saltus predict neuron.saltus "$here/neuron.csv"
