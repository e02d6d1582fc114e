#!/bin/sh
# Will the jumper clear the next height, given eight attempts? An 8-6-1 network, squared loss and
# plain SGD, one row at a time.   Usage: high_jump.sh [HIDDEN_ACTIVATION [OUTPUT_ACTIVATION]]
#
# Rows 5 and 8 are the same with opposite outcomes, so half the summed squared error (7 × rmse²)
# cannot go below 0.25. Always guessing 0.5 gives 1.75.
set -eu
here=$(dirname "$0")

saltus train "$here/high_jump.csv" --target cleared -o high_jump.saltus --recipe plain \
  --layers 6 --activation "${1:-sigmoid}" --output-activation "${2:-sigmoid}" \
  --loss squared --optimizer sgd --learning-rate 0.1 --batch-size 1 --epochs 5000 --validation 0
printf '\nThe next jump:\n'
saltus predict high_jump.saltus "$here/high_jump_next.csv"
echo 'Fourteen rows cannot settle it: correct runs give anything from near 0 to near 1,'
echo 'by seed and activation.'
