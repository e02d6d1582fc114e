"""Writes the synthetic loans and motor policies of docs/decisions.md into the working folder."""

import csv
import math
import random


def loan(draw: random.Random) -> dict[str, object]:
    score = round(min(max(draw.gauss(660, 80), 300), 850))
    income = round(draw.lognormvariate(10.7, 0.45), -2)
    debt = round(income * draw.betavariate(2, 5), -2)
    purpose = draw.choice(["car", "home", "business", "study"])
    risk = (600 - score) / 45 + 5 * debt / income + (0.7 if purpose == "business" else 0) - 2.5
    return {
        "score": score,
        "income": income,
        "debt": debt,
        "years_employed": round(draw.expovariate(1 / 7)) if draw.random() > 0.05 else "",
        "purpose": purpose,
        "region": draw.choice(["north", "south", "west"]),
        "defaulted": "yes" if draw.random() < 1 / (1 + math.exp(-risk)) else "no",
    }


def policy(draw: random.Random) -> dict[str, object]:
    years = round(min(draw.uniform(0.05, 2), 1), 2)
    age, power = draw.randint(18, 85), round(draw.lognormvariate(4.3, 0.3))
    area = draw.choice(["city", "town", "country"])
    rate = 0.12 * (1 + 3 * math.exp((18 - age) / 8)) * power / 75 * (1.5 if area == "city" else 1)
    claims, elapsed = 0, draw.expovariate(rate)
    while elapsed < years:
        claims, elapsed = claims + 1, elapsed + draw.expovariate(rate)
    cost = round(sum(draw.gammavariate(2, 10 * power) for _ in range(claims)))
    return {
        "years": years,
        "age": age,
        "power": power,
        "area": area,
        "claims": claims,
        "cost": cost,
    }


def write(name: str, rows: list[dict[str, object]]) -> None:
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, ["id", *rows[0]], lineterminator="\n")
        writer.writeheader()
        writer.writerows({"id": number, **row} for number, row in enumerate(rows, 1))


if __name__ == "__main__":
    generator = random.Random(1)
    for name, make in [("loans", loan), ("policies", policy)]:
        write(f"{name}.csv", [make(generator) for _ in range(8000)])
        write(f"{name}_test.csv", [make(generator) for _ in range(2000)])
    # A month later, there are no outcomes yet, and a new form gives incomes in thousands.
    later = [loan(generator) for _ in range(500)]
    for row in later:
        del row["defaulted"]
        row["income"] = float(str(row["income"])) / 1000
    write("applicants.csv", later)
