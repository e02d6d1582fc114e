"""Joins the page's parts into one file: assemble.py ENGINE.js CHART.js OUTPUT.html"""

import json
import re
import sys
from pathlib import Path

PAGE = Path(__file__).with_name("page")
EXAMPLES = PAGE.parent.parent / "examples"
SCRIPTS = ["dom", "engine", "settings", "controls", "pictures", "network", "panels", "main"]


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def main(engine: str, charts: str, output: str) -> None:
    tables = ["xor", "rings", "spiral", "high_jump", "homes"]
    data = {
        "worker": text_of(Path(engine)) + text_of(PAGE / "worker.js"),
        "examples": {name: text_of(EXAMPLES / f"{name}.csv") for name in tables},
    }
    parts = {
        "style": text_of(PAGE / "style.css"),
        "data": json.dumps(data).replace("<", "\\u003c"),
        "charts": text_of(Path(charts)),
        "scripts": "".join(text_of(PAGE / f"{name}.js") for name in SCRIPTS),
    }
    page = re.sub(r"@(\w+)@", lambda mark: parts[mark[1]], text_of(PAGE / "index.html"))
    Path(output).write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
