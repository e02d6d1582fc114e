"""One row of the `default` workload: the exported C header beside ONNX Runtime from Python."""

import subprocess
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
from common import installed, print_table

import saltus

PROGRAM = """#include <stdio.h>
#include <time.h>
#include "m.h"
int main(void) {
  static m_input in;
  m_output out;
  void (*volatile predict)(const m_input *, m_output *) = m_predict;
  const clock_t start = clock();
  for (int i = 0; i < 500000; ++i) in.column_1 = i % 7, predict(&in, &out);
  printf("%g", (double)(clock() - start) / CLOCKS_PER_SEC / 500000);
}"""


def bare_network() -> bytes:
    """The same layers with one input matrix and no scaling, which is ONNX Runtime's best case."""
    from onnx import TensorProto, helper, numpy_helper

    shapes = {"w0": (20, 100), "b0": (100,), "w1": (100, 2), "b1": (2,)}
    weights = [
        numpy_helper.from_array(np.ones(shape, np.float32), name) for name, shape in shapes.items()
    ]
    steps = [
        ("Gemm", ["x", "w0", "b0"], "z"),
        ("Relu", ["z"], "h"),
        ("Gemm", ["h", "w1", "b1"], "s"),
        ("Softmax", ["s"], "p"),
    ]
    nodes = [helper.make_node(kind, inputs, [output]) for kind, inputs, output in steps]
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xp"]
    graph = helper.make_graph(nodes, "bare", *ends, weights)
    return helper.make_model(
        graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)]
    ).SerializeToString()


def runtime_seconds(model: bytes, inputs: dict[str, Any]) -> float:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return min(timeit.repeat(lambda: session.run(None, inputs), number=2000, repeat=5)) / 2000


def main() -> None:
    X = np.random.default_rng(0).normal(size=(2000, 20))
    model = saltus.Classifier(recipe="plain", layers=100).fit(X, X[:, 0] + X[:, 1] > X[:, 2])
    with tempfile.TemporaryDirectory() as folder:
        model.export(Path(folder, "m.h"))
        model.export(Path(folder, "m.onnx"))
        Path(folder, "main.c").write_text(PROGRAM)
        subprocess.run(["cc", "-O2", "main.c", "-lm"], cwd=folder, check=True)
        times = {
            "The C header, at -O2": min(
                float(subprocess.check_output(Path(folder, "a.out"))) for _ in range(3)
            )
        }
        if len(installed(["onnx", "onnxruntime"])) == 2:
            columns = {f"column_{i + 1}": X[:1, i] for i in range(20)}
            times["ONNX Runtime, the bare network"] = runtime_seconds(
                bare_network(), {"x": X[:1].astype(np.float32)}
            )
            times["ONNX Runtime, Saltus's export"] = runtime_seconds(
                Path(folder, "m.onnx").read_bytes(), columns
            )
    print_table(
        [["One row", "µs"], *([name, f"{taken * 1e6:.2f}"] for name, taken in times.items())]
    )
