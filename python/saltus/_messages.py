"""The library's messages speak of flags; in Python they speak of keyword arguments."""

import re
import warnings
from collections.abc import Iterable

RENAMED = {"seed": "random_state", "threads": "n_jobs"}


def reword(message: str) -> str:
    def keyword(flag: re.Match[str]) -> str:
        return f"`{RENAMED.get(flag[1], flag[1].replace('-', '_'))}`"

    message = re.sub(r" or --drop-lines \d+", "", message)  # only files have lines
    return re.sub(r"(?<![^ ])--([a-z][a-z0-9_-]*)", keyword, message)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(reword(message), UserWarning, stacklevel=4)
