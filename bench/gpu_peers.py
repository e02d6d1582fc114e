"""Epochs of many networks at once on a GPU, in float32 with Adam, for bench/gpu.py.

Each network has its own order of rows. The orders are drawn beforehand, outside the time.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from peers import jax_start, jax_step

Epoch = Callable[[], object]


def orders(rows: int, batch: int, networks: int) -> Any:
    """As [steps, networks, batch]."""
    random = np.random.default_rng(0)
    return np.stack([random.permutation(rows).reshape(-1, batch) for _ in range(networks)], 1)


def torch_epoch(x: Any, y: Any, widths: list[int], batch: int, networks: int) -> Epoch:
    """The whole epoch is one CUDA graph."""
    import torch

    lead = (networks,) if networks > 1 else ()
    layers = [
        (
            (torch.randn(*lead, a, b, device="cuda") / 16).requires_grad_(),
            torch.zeros((networks, 1, b) if lead else b, device="cuda", requires_grad=True),
        )
        for a, b in itertools.pairwise(widths)
    ]
    optimizer = torch.optim.Adam(itertools.chain(*layers), fused=True, capturable=True)
    order = torch.from_numpy(orders(len(x), batch, networks)).cuda().squeeze(1)
    inputs, labels = torch.from_numpy(x).cuda(), torch.from_numpy(y).cuda()

    def run(batches: Any) -> None:
        for values, wanted in zip(inputs[batches], labels[batches], strict=True):
            optimizer.zero_grad()
            for depth, (weights, biases) in enumerate(layers):
                product = torch.baddbmm if lead else torch.addmm
                values = product(biases, values.relu() if depth else values, weights)
            torch.nn.functional.cross_entropy(values.flatten(0, -2), wanted.flatten()).backward()
            optimizer.step()

    with torch.cuda.stream(torch.cuda.Stream()):
        run(order[:3])
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run(order)
    return lambda kept=run: (graph.replay(), torch.cuda.synchronize())


def jax_epoch(
    x: Any, y: Any, widths: list[int], batch: int, networks: int, unroll: int, precision: str
) -> Epoch:
    """The whole epoch is one compiled scan."""
    import jax

    step, state, order = (
        jax_step(widths, "relu"),
        jax_start(widths),
        orders(len(x), batch, networks),
    )
    if networks > 1:
        step, state = jax.vmap(step), jax.tree.map(lambda part: np.stack([part] * networks), state)
    arguments = jax.device_put((state, x, y, order if networks > 1 else order[:, 0]))

    def epoch(state: Any, x: Any, y: Any, order: Any) -> Any:
        return jax.lax.scan(step, state, (x[order], y[order]), unroll=unroll)[0]

    with jax.default_matmul_precision(precision):
        compiled = jax.jit(epoch).lower(*arguments).compile()
    return lambda: jax.block_until_ready(compiled(*arguments))
