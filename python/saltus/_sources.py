"""Tables that are read a part at a time: files, folders and Arrow streams."""

import os
from typing import Any

from saltus import _core

FILE_OPTIONS = {name for name, scope, _, _ in _core.options if scope == "file"}


class File:
    """A path with options for its layout, such as File("sales.xlsx", sheet="2024")."""

    def __init__(self, path: str | os.PathLike[str], **options: Any) -> None:
        if unknown := options.keys() - FILE_OPTIONS:
            raise TypeError(f"File takes {', '.join(sorted(FILE_OPTIONS))}; not {unknown.pop()}.")
        self.path = path
        self.options = options | {"sheet": str(options.get("sheet") or "")}


def is_arrow(X: Any) -> bool:
    """pandas frames and single columns have Arrow streams too, but are converted directly."""
    return (
        hasattr(X, "__arrow_c_stream__")
        and not hasattr(X, "iloc")
        and not hasattr(type(X), "dtype")
    )


def is_source(X: Any) -> bool:
    """Whether its rows may be more than memory holds."""
    if isinstance(X, str | os.PathLike | File) or hasattr(type(X), "scanner"):
        return True
    return is_arrow(X) and not (hasattr(type(X), "nbytes") or hasattr(type(X), "estimated_size"))


def source_of(
    X: Any, options: dict[str, Any], *, repeats: bool = False
) -> tuple[Any, dict[str, Any]]:
    """A path or a stream, and the options to read it with. With `repeats`, it can be read again."""
    if isinstance(X, File):
        return X.path, options | X.options
    if hasattr(type(X), "scanner"):  # a pyarrow dataset
        X = X.scanner(batch_readahead=1, fragment_readahead=1).to_reader()
    if not (repeats and is_arrow(X) and is_source(X)):
        return X, options
    # A stream may be good for one reading only, and a query may give its rows in another order.
    import pyarrow as pa

    from saltus._formats.batches import Spool

    reader = pa.RecordBatchReader.from_stream(X)
    spool, rows = Spool([reader.schema]), 0
    for batch in reader:
        spool.add(batch)
        options.get("on_rows", int)(rows := rows + len(batch))
    return spool.batches(), options
