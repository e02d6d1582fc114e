"""What each activation, optimiser, dropout and float64 cost, on the `tanh` workload's shape."""

import warnings
from functools import partial

from common import in_turn, print_table
from contenders import WORKLOADS, peak

import saltus

EPOCHS = 8


def main() -> None:
    warnings.simplefilter("ignore")
    workload, most = WORKLOADS["tanh"], peak()
    X, y = workload.examples()
    hidden = workload.widths[1:-1]
    plain = {"recipe": "plain", "layers": hidden, "epochs": EPOCHS, "validation": 0}
    changes = {name: {"activation": name} for name in saltus._core.hidden_activations}
    changes |= {name: {"optimizer": name} for name in ["adamw", "rmsprop", "sgd"]}
    changes["dropout 0.1"] = {"dropout": 0.1}
    fits = {
        name: partial(saltus.Classifier(**plain, **more).fit, X, y)
        for name, more in changes.items()
    }
    for dtype in ["float32", "float64"]:
        mlp = saltus.MLPClassifier(hidden, batch_size=workload.batch, max_iter=EPOCHS)
        fits[f"MLPClassifier in {dtype}"] = partial(mlp.fit, X.astype(dtype), y)
    times = in_turn(fits)
    least = EPOCHS * len(X) * workload.operations / most
    rows = ([name, f"{t / times['relu']:.2f}", f"{least / t:.0%}"] for name, t in times.items())
    print_table([["A whole fit with", "Time over ReLU and Adam", "Of the float32 peak"], *rows])
