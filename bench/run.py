"""Runs benchmarks beside whichever peers this Python has. docs/performance.md has the method."""

import argparse
import importlib

DEFAULT = ["training", "shapes", "variants", "threads", "prediction", "matrix", "reading"]
OTHERS = [
    "estimators",
    "accuracy",
    "decisions",
    "serving",
    "precision",
    "scale",
    "lab",
    "cluster",
    "gpu",
    "playground",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("name", nargs="?", choices=DEFAULT + OTHERS)
    parser.add_argument("words", nargs=argparse.REMAINDER, help="the benchmark's own arguments")
    arguments = parser.parse_args()
    for name in [arguments.name] if arguments.name else DEFAULT:
        importlib.import_module(name).main(*arguments.words)
