"""A result of the activation lab."""

import html
import json
import pathlib
from typing import Any

from saltus._options import Path


class Report(dict[str, Any]):
    """The keys of the command line's JSON. It prints as text, and shows as charts in Jupyter."""

    def __init__(self, data: str, text: str, page: str) -> None:
        super().__init__(json.loads(data))
        self.text = text
        self.html = page or f"<!doctype html><meta charset=utf-8><pre>{html.escape(text)}</pre>"

    def save(self, path: Path) -> None:
        """Writes the page, which needs no network."""
        pathlib.Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )
