"""Prediction beside ONNX Runtime from Python: one row through each interface, and 100,000 rows."""

import subprocess
import tempfile
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from common import CALLS, CORES, in_turn, installed, print_table
from contenders import WORKLOADS

import saltus

C_PROGRAM = """#include <stdio.h>
#include <time.h>
#include "m.h"
int main(void) {
  static m_input in;
  m_output out;
  void (*volatile predict)(const m_input *, m_output *) = m_predict;
  const clock_t start = clock();
  for (int i = 0; i < 20000; ++i) in.column_1 = i % 7, predict(&in, &out);
  printf("%g", (double)(clock() - start) / CLOCKS_PER_SEC / 20000);
}"""


def bare_network(file: Path, activation: str) -> bytes:
    """A model's layers with one input matrix and no scaling: ONNX Runtime's best case."""
    from onnx import TensorProto, helper, numpy_helper
    from safetensors.numpy import load_file

    tensors, nodes = load_file(file), []
    layers = [f"network0.layer{depth}" for depth in range(sum(".weight" in n for n in tensors))]
    last = "Softmax" if tensors[f"{layers[-1]}.bias"].size > 1 else "Sigmoid"
    for source, layer in zip(["x", *layers], layers, strict=False):
        function = last if layer == layers[-1] else activation.capitalize()
        nodes.append(
            helper.make_node("Gemm", [source, f"{layer}.weight", f"{layer}.bias"], [f"{layer}.z"])
        )
        nodes.append(helper.make_node(function, [f"{layer}.z"], [layer]))
    ends = [[helper.make_tensor_value_info(n, TensorProto.FLOAT, None)] for n in ["x", layers[-1]]]
    weights = [
        numpy_helper.from_array(values, name) for name, values in tensors.items() if "layer" in name
    ]
    graph = helper.make_graph(nodes, "bare", *ends, weights)
    opsets = [helper.make_opsetid("", 13)]
    return helper.make_model(graph, ir_version=7, opset_imports=opsets).SerializeToString()


def best_call(call: Callable[[], object], number: int) -> float:
    return min(timeit.repeat(call, number=number, repeat=7)) / number


def runtime_seconds(model: bytes, inputs: dict[str, Any], number: int) -> float:
    """At its best thread count."""
    import onnxruntime

    times = []
    for threads in {1, CORES}:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(model, options)
        times.append(best_call(partial(session.run, None, inputs), number))
    return min(times)


def measure(name: str, folder: Path, has_peer: bool) -> dict[str, float]:
    """Seconds for each way to predict."""
    workload = WORKLOADS[name]._replace(rows=100_000)
    X, y = workload.examples()
    options = {"layers": workload.widths[1:-1], "activation": workload.activation, "epochs": 3}
    model = saltus.Classifier(recipe="plain", **options).fit(X[:20_000], y[:20_000])
    model.save(folder / "m")
    model.export(folder / "m.h")
    (folder / "main.c").write_text(C_PROGRAM)
    subprocess.run(["cc", "-O2", "main.c", "-lm"], cwd=folder, check=True)
    times = dict.fromkeys(["peer row", "export row", "matrix row", "peer batch"], np.nan)
    if has_peer:
        model.export(folder / "m.onnx")
        bare = bare_network(folder / "m", workload.activation)
        columns = {f"column_{i + 1}": X[:1, i].astype(float) for i in range(X.shape[1])}
        times["peer row"] = runtime_seconds(bare, {"x": X[:1]}, 2000)
        times["export row"] = runtime_seconds((folder / "m.onnx").read_bytes(), columns, 100)
        model.export(folder / "m.onnx", inputs="matrix")
        matrix = {"numbers": X[:1].astype(float)}
        times["matrix row"] = runtime_seconds((folder / "m.onnx").read_bytes(), matrix, 2000)
        times["peer batch"] = runtime_seconds(bare, {"x": X}, 1)
    return times | {
        "predict": best_call(partial(model.predict, X[:1]), 2000),
        "predict_proba": best_call(partial(model.predict_proba, X[:1]), 2000),
        "C++": float(subprocess.check_output([CALLS, "row", folder / "m"])),
        "header": float(subprocess.check_output(folder / "a.out")),
        "batch": in_turn({0: partial(model.predict_proba, X)}, 7)[0],
    }


def main() -> None:
    warnings.simplefilter("ignore")
    has_peer = len(installed(["onnx", "onnxruntime", "safetensors"])) == 3
    with tempfile.TemporaryDirectory() as folder:
        results = {
            n: measure(n, Path(folder), has_peer) for n in ["default", "narrow", "tanh", "deep"]
        }
    ways = ["peer row", "predict", "predict_proba", "C++", "header", "export row", "matrix row"]
    rows = ([name, *(f"{t[way] * 1e6:.2f}" for way in ways)] for name, t in results.items())
    print_table(
        [
            ["One row, µs", "ONNX Runtime", *ways[1:4], "C header", "ONNX export", "With a matrix"],
            *rows,
        ]
    )
    ratios = {name: t["peer batch"] / t["batch"] for name, t in results.items()}
    rows = (
        [name, f"{100 / t['peer batch']:,.0f}", f"{100 / t['batch']:,.0f}", f"{ratios[name]:.2f}"]
        for name, t in results.items()
    )
    print_table([["Thousands of rows a second", "ONNX Runtime", "predict_proba", "Ratio"], *rows])
    print(f"Geometric mean: {geometric_mean(ratios.values()):.2f}\n")
