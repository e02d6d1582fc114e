"""One line of progress on standard error, which terminals and notebooks both redraw."""

import sys
import time
from collections.abc import Callable
from typing import Any

Callback = Callable[[dict[str, Any]], bool | None]


class Progress:
    def __init__(self, callback: Callback | None) -> None:
        self._callback, self._due, self._width = callback, 0.0, 0
        self._epoch = ""

    def _show(self, line: str) -> None:
        if time.monotonic() >= self._due:
            self._due, self._width = time.monotonic() + 0.2, max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def options(self) -> dict[str, Any]:
        return {
            "on_rows": lambda rows: self._show(f"reading row {rows:,}"),
            "on_progress": lambda share: self._show(f"training: {share:.0%}  {self._epoch}"),
        }

    def on_epoch(self, epoch: dict[str, Any]) -> bool | None:
        self._epoch = f"epoch {epoch['epoch']}  loss {epoch['loss']:.4g}"
        if epoch["validation_loss"] is not None:
            self._epoch += f"  validation {epoch['validation_loss']:.4g}"
        self._show(self._epoch)
        return self._callback(epoch) if self._callback else None

    def finish(self) -> None:
        print(f"\r{self._epoch:{self._width}}", file=sys.stderr)
