"""Writes homes.csv and homes_new.csv: synthetic house prices, with categories and blanks."""

import csv
import math
import random
from pathlib import Path

DISTRICTS = {"Harbour": 1.35, "Old Town": 1.2, "Parkside": 1.0, "Mill Lane": 0.8, "Uplands": 0.7}
HEATING = {"heat pump": 1.06, "gas": 1.0, "oil": 0.93}


def home(draw: random.Random) -> dict[str, object]:
    district, heating = draw.choice(list(DISTRICTS)), draw.choice(list(HEATING))
    area = round(draw.lognormvariate(4.5, 0.35))
    built = draw.randint(1900, 2024)
    station = round(draw.expovariate(0.5), 1)
    garden = draw.random() < 0.4
    # Old and new homes are both dearer than those in between.
    age = 1 + 0.25 * ((built - 1965) / 60) ** 2
    price = 3200 * area * DISTRICTS[district] * HEATING[heating] * age * (1.1 if garden else 1)
    price *= (0.85 + 0.25 * math.exp(-station)) * draw.lognormvariate(0, 0.05)
    return {
        "district": district,
        "area": area,
        "built": built if draw.random() > 0.05 else "",
        "km_to_station": station,
        "heating": heating if draw.random() > 0.08 else "",
        "garden": "yes" if garden else "no",
        "price": int(round(price, -2)),
    }


def write(name: str, ids: range, draw: random.Random) -> None:
    rows = [{"id": number, **home(draw)} for number in ids]
    with (Path(__file__).parent / name).open("w", newline="") as file:
        file.write("# Synthetic data from make_homes.py. No real home is described.\n")
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    generator = random.Random(1)
    write("homes.csv", range(1, 3001), generator)
    write("homes_new.csv", range(3001, 3201), generator)
