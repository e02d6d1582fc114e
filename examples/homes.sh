#!/bin/sh
# Trains, evaluates and predicts on a synthetic table of house prices, with categories and blanks.
set -eu
here=$(dirname "$0")

saltus train "$here/homes.csv" --target price -o homes.saltus
printf '\nOn 200 homes that training never saw:\n'
saltus evaluate homes.saltus "$here/homes_new.csv"
printf '\nThe first predictions:\n'
saltus predict homes.saltus "$here/homes_new.csv" --keep id,price -o predictions.csv
head -n 6 predictions.csv
