"""Writes xor.csv and rings.csv: synthetic points in the plane, for docs/guide.md."""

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
