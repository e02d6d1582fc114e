"""Writes xor.csv, rings.csv and spiral.csv: synthetic points in the plane."""

import math
import random
from pathlib import Path

NOTE = "# Synthetic data from make_shapes.py.\n"

if __name__ == "__main__":
    draw = random.Random(1)
    points = [(round(draw.uniform(-1, 1), 3), round(draw.uniform(-1, 1), 3)) for _ in range(1500)]
    xor = "".join(f"{a},{b},{int(a * b < 0)}\n" for a, b in points[:600])
    names = ["inner", "middle", "outer"]
    radii = [math.hypot(*point) + draw.gauss(0, 0.03) for point in points]
    rings = "".join(
        f"{a},{b},{names[(radius > 0.55) + (radius > 0.9)]}\n"
        for (a, b), radius in zip(points, radii, strict=True)
    )
    Path(__file__).with_name("xor.csv").write_text(f"{NOTE}a,b,y\n{xor}")
    Path(__file__).with_name("rings.csv").write_text(f"{NOTE}a,b,ring\n{rings}")
    spiral = ""
    for point in range(1000):
        arm, radius = point % 2, draw.uniform(0.05, 1)
        angle = 3.2 * math.pi * radius + math.pi * arm
        a, b = (radius * turn(angle) + draw.gauss(0, 0.025) for turn in (math.cos, math.sin))
        spiral += f"{a:.3f},{b:.3f},{['first', 'second'][arm]}\n"
    Path(__file__).with_name("spiral.csv").write_text(f"{NOTE}a,b,arm\n{spiral}")
