"""Training on shapes drawn at random, each with one awkward trait, beside the fastest peer."""

import random

from common import print_table
from contenders import Workload, best_rates, in_python, peer_commands

TRAITS = ["odd widths", "one output", "1,000 classes", "5,000 columns", "batch 1", "full batch"]


def drawn(trait: str, dice: random.Random) -> Workload:
    def width(most: int) -> int:
        return int(3 * (most / 3) ** dice.random()) | 1

    inputs = 5000 if trait == "5,000 columns" else width(200)
    # Saltus and scikit-learn give two classes one output.
    outputs = {"one output": 2, "1,000 classes": 1000}.get(trait, width(20))
    shape = "-".join(map(str, [inputs, *(width(600) for _ in range(dice.randint(1, 3))), outputs]))
    batch = 1 if trait == "batch 1" else width(1000)
    one = Workload(shape, dice.choice(["relu", "tanh", "sigmoid"]), batch, 1)
    cost = one.operations * (1 + 30 / batch)  # a step of the optimiser costs some 30 rows
    rows = min(max(int(3e9 / cost), 2 * outputs, 200), 20_000)
    rows += -rows % batch
    return one._replace(batch=rows if trait == "full batch" else batch, rows=rows)


def main(seed: str = "0", count: str = "12") -> None:
    dice = random.Random(int(seed))
    table: list[list[object]] = [
        ["Trait", "Widths", "Activation", "Batch", "Fastest peer", "Ratio"]
    ]
    for trait in (TRAITS * int(count))[: int(count)]:
        workload = drawn(trait, dice)
        # FANN takes one step an epoch, so only a full batch is the same job.
        peers = peer_commands(*([] if trait == "full batch" else ["fann"]))
        rates = best_rates(workload, {**peers, "saltus": in_python("saltus")}, 1)
        fastest = max(peers, key=rates.__getitem__)
        table.append([trait, *workload[:3], fastest, f"{rates['saltus'] / rates[fastest]:.2f}"])
    print_table(table)
