"""Files other than delimited text, each by its own library, which is imported only if needed.

A reader gives either delimited text or record batches, and the C++ library does the rest.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from saltus import _core
from saltus._formats import archives
from saltus._formats.files import File

if TYPE_CHECKING:
    from saltus._formats.batches import Batches
    from saltus._formats.writers import Writer


@contextmanager
def _named_errors(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        package = (error.name or "").partition(".")[0].replace("_", "-")
        raise ValueError(f"{kind} needs a library. Add it with: pip install {package}") from None
    except Exception as error:  # each library has exceptions of its own
        raise ValueError(f"cannot read {_core.quote(name)} as {kind}: {error}") from None


def open_table(path: os.PathLike[str], sheet: str, encoding: str, whole: bool) -> "File | Batches":
    name, file = os.fspath(path), File(os.fspath(path))
    kind = _core.format_of(file.path)
    if kind == "text":
        return file
    with _named_errors(name, kind):
        if inner := archives.unpacked(file.path, kind):
            file, kind = inner, _core.format_of(inner.path)
    if kind == "text":
        return file
    is_workbook = kind in ("zip", "xls")
    if sheet and not is_workbook:
        raise ValueError(f"{_core.option('sheet')} is for workbooks, and this is not one.")
    with _named_errors(name, "a workbook" if is_workbook else kind):
        if is_workbook:
            from saltus._formats.workbooks import read_sheet

            archives.check_workbook(file.path, kind)
            return read_sheet(file.path, sheet)
        if kind == "JSON":
            from saltus._formats.records import read_records

            return read_records(file.path, encoding or "utf-8-sig")
        if kind == "zstd":
            raise ValueError(archives.NESTED)
        from saltus._formats.arrow import read_ipc, read_parquet

        batch_bytes = (1024 if whole else 4) << 20  # one batch is used with no copy
        return read_parquet(file, batch_bytes) if kind == "Parquet" else read_ipc(file)


def open_writer(
    ending: str, write: Callable[[bytes], None], table: Any, model: _core.Model
) -> "Writer":
    """For predictions on `table`, which came from open_table."""
    with _named_errors("the output", ending[1:]):
        from saltus._formats.writers import Writer

        return Writer(ending, write, None if isinstance(table, File) else table, model)
