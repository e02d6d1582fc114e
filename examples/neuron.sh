#!/bin/sh
# One neuron with given weights, and no training. For the inputs (5, 4, 4.3):
#   sigmoid(5 × 0.3 + 4 × 0.2 + 4.3 × 0.2) = sigmoid(3.16) = 0.9593, above the threshold of 0.6.
set -eu
here=$(dirname "$0")

saltus import "$here/neuron.json" -o neuron.saltus >/dev/null
saltus predict neuron.saltus "$here/neuron.csv"
echo
saltus explain neuron.saltus "$here/neuron.csv" --row 1
