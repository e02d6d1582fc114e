#!/bin/sh
# One step of backpropagation, small enough to check by hand: a sigmoid hidden layer, an identity
# output, no biases, and half the squared error.
#
#   hidden  h = sigmoid(-0.06, -0.18) = (0.4850045, 0.4551211)
#   output  y = 0.3 h₁ - 0.1 h₂ = 0.0999892, so the error is y - 0.4 = -0.3000108
#   SGD at 0.5 takes 0.5 × error × h from the output weights:  (0.3727533, -0.0317294)
#   and 0.5 × error × w h (1 - h) × x₁ from the first hidden row:  (0.1056201, -0.2018600)
set -eu
here=$(dirname "$0")

for epochs in 0 1; do
  saltus train "$here/one_step.csv" --target y -o "after_$epochs.saltus" --recipe plain \
    --weights "$here/one_step_weights.json" --no-bias --scaling none --activation sigmoid \
    --output-activation identity --optimizer sgd --learning-rate 0.5 --epochs "$epochs" \
    --validation 0 >/dev/null
  echo "Steps taken: $epochs"
  saltus predict "after_$epochs.saltus" "$here/one_step.csv"
done
