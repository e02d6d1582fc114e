"""Reading a table repeated to 100 MB beside pandas, and how the cost grows with the rows."""

import tempfile
from pathlib import Path

from common import ROOT, SALTUS, installed, measure, print_table, seconds


def repeat(source: Path, megabytes: int, destination: Path) -> Path:
    lines = [line for line in source.read_bytes().splitlines(True) if not line.startswith(b"#")]
    body = b"".join(lines[1:])
    destination.write_bytes(lines[0] + body * round(megabytes * 1e6 / len(body)))
    return destination


def main(table: str = str(ROOT / "examples" / "homes.csv"), target: str = "price") -> None:
    rows: list[list[object]] = [["Command", "File, MB", "Seconds", "Peak memory, MB"]]
    has_pandas = installed(["pandas"])
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        measure(SALTUS, "train", table, "--target", target, "--recipe", "plain", "-o", model)
        for megabytes in [100, 1000]:
            file = repeat(Path(table), megabytes, Path(folder, "table.csv"))
            size = round(file.stat().st_size / 1e6)
            for words in [["describe"], ["predict", model]]:
                taken, memory = min(measure(SALTUS, *words, file) for _ in range(3))
                rows.append([f"saltus {words[0]}", size, f"{taken:.2f}", f"{memory:.0f}"])
            if has_pandas and megabytes == 100:
                import pandas

                taken = min(seconds(lambda file=file: pandas.read_csv(file)) for _ in range(3))
                rows.append(["pandas.read_csv", size, f"{taken:.2f}", ""])
    print(f"Reading {Path(table).name}, repeated.\n")
    print_table(rows)
