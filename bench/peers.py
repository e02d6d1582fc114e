"""One contender's training rate: peers.py PEER WIDTHS ACTIVATION BATCH ROWS THREADS DEVICE 1 FILE.

The arguments after PEER are those of bench/engine.cc. Each function returns one epoch to time.
"""

import contextlib
import itertools
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from common import seconds

Epoch = Callable[[], object]
EPOCHS = 30
IN_BF16 = "bf16" in sys.argv  # the products alone; weights and their updates stay in float32


def saltus_rate(x: Any, y: Any, widths: list[int], activation: str, batch: int) -> float:
    """Of a whole fit, with its checks, encoding and closing scores."""
    import saltus

    warnings.simplefilter("ignore")
    options = {"layers": widths[1:-1], "activation": activation, "batch_size": batch}
    options["precision"] = "bf16" if IN_BF16 else "f32"
    model = saltus.Classifier(recipe="plain", epochs=EPOCHS, validation=0, **options)
    first = seconds(lambda: model.fit(x, y))
    again = [seconds(lambda: model.fit(x, y)) for _ in range(4 if first < 1 else 2)]
    return EPOCHS * len(x) / min([first, *again])


def sklearn_epoch(x: Any, y: Any, widths: list[int], activation: str, batch: int) -> Epoch:
    from sklearn.neural_network import MLPClassifier

    name = "logistic" if activation == "sigmoid" else activation
    network = MLPClassifier(widths[1:-1], name, batch_size=batch, alpha=0)
    return lambda: network.partial_fit(x, y, classes=range(widths[-1]))


def torch_epoch(x: Any, y: Any, widths: list[int], activation: str, batch: int) -> Epoch:
    import torch
    from torch import nn

    unit = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid}[activation]
    layers = [part for a, b in itertools.pairwise(widths) for part in (nn.Linear(a, b), unit())]
    network = nn.Sequential(*layers[:-1])
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    inputs, labels = torch.from_numpy(x), torch.from_numpy(y)

    def epoch() -> None:
        for rows in torch.randperm(len(x)).split(batch):
            optimizer.zero_grad()
            with torch.autocast("cpu") if IN_BF16 else contextlib.nullcontext():
                loss = nn.functional.cross_entropy(network(inputs[rows]), labels[rows])
            loss.backward()
            optimizer.step()

    return epoch


def jax_step(widths: list[int], activation: str) -> Any:
    import jax
    import jax.numpy as jnp

    def times(a: Any, b: Any) -> Any:
        kind = jnp.bfloat16 if IN_BF16 else jnp.float32
        return (a.astype(kind) @ b.astype(kind)).astype(jnp.float32)

    def loss(layers: Any, values: Any, labels: Any) -> Any:
        for weights, biases in layers[:-1]:
            values = getattr(jax.nn, activation)(times(values, weights) + biases)
        logs = jax.nn.log_softmax(times(values, layers[-1][0]) + layers[-1][1])
        return -(logs * jax.nn.one_hot(labels, widths[-1])).sum(1).mean()

    def step(state: Any, rows: Any) -> Any:
        layers, first, second, count = state
        gradient = jax.grad(loss)(layers, *rows)
        first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, gradient)
        second = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, second, gradient)
        rate = 0.001 * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        layers = jax.tree.map(lambda w, m, v: w - rate * m / (v**0.5 + 1e-8), layers, first, second)
        return (layers, first, second, count + 1), None

    return step


def jax_start(widths: list[int]) -> Any:
    random = np.random.default_rng(0)
    start = [
        (random.standard_normal((a, b), np.float32) / 16, np.zeros(b, np.float32))
        for a, b in itertools.pairwise(widths)
    ]
    zeros = [tuple(map(np.zeros_like, layer)) for layer in start]
    return start, zeros, zeros, np.float32(1)


def jax_epoch(x: Any, y: Any, widths: list[int], activation: str, batch: int) -> Epoch:
    import jax

    random, step, state = np.random.default_rng(0), jax_step(widths, activation), jax_start(widths)
    inputs, labels = jax.device_put((x, y))
    scan = jax.jit(lambda state, x, y, order: jax.lax.scan(step, state, (x[order], y[order]))[0])

    def epoch() -> None:
        nonlocal state
        order = random.permutation(len(x)).reshape(-1, batch)
        state = jax.block_until_ready(scan(state, inputs, labels, order))

    return epoch


if __name__ == "__main__":
    peer, shape, activation, batch, rows, *_, file = sys.argv[1:]
    widths, count = list(map(int, shape.split("-"))), int(rows)
    data = np.fromfile(file, np.float32)
    x, y = data[:-count].reshape(count, -1), data[-count:].astype(np.int64)
    if peer == "saltus":
        print(saltus_rate(x, y, widths, activation, int(batch)))
    else:
        build = {"sklearn": sklearn_epoch, "torch": torch_epoch, "jax": jax_epoch}[peer]
        epoch = build(x, y, widths, activation, int(batch))
        turns = 5 if seconds(epoch) < 1 or peer == "jax" else 1  # after warm-up and compilation
        print(count / min(seconds(epoch) for _ in range(turns)))
