"""Predictions, and the columns kept beside them, as Parquet or a workbook."""

import datetime
import io
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from saltus import _core
from saltus._formats.batches import Batches, Spool

# A column of text takes the first type that fits all its cells and loses nothing, such as a zero.
SPELLINGS = {
    pa.int64(): r"0|-?[1-9]\d{0,17}",
    pa.float64(): r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?",
    pa.bool_(): r"(?i)true|false",
    pa.date32(): r"\d{4}-\d\d-\d\d",
    pa.timestamp("us"): r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?",
}
SHEET_ROWS, SHEET_COLUMNS, CELL_LETTERS = 1_048_576, 16_384, 32_767


def _fits(cells: pa.Array, kind: pa.DataType) -> bool:
    if pc.all(pc.match_substring_regex(cells, f"^({SPELLINGS[kind]})$")).as_py() is False:
        return False
    try:
        cells.cast(kind)
    except pa.ArrowInvalid:
        return False
    return True


def _typed(labels: list[str], *, numeric: bool) -> pa.Array:
    cells = pa.array(labels, pa.string())
    kinds = [pa.int64(), pa.float64()] if numeric else [pa.bool_()]
    return next((cells.cast(kind) for kind in kinds if _fits(cells, kind)), cells)


class _Sink(io.RawIOBase):
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.target: Callable[[bytes], None] | None = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.target:
            self.target(bytes(data))
        return len(data)


class Writer:
    """The rows wait in a spool, since a kept column's type is known only at its end."""

    def __init__(
        self, ending: str, write: Callable[[bytes], None], table: Batches | None, model: _core.Model
    ) -> None:
        self._write, self._ending, self._spool = write, ending, Spool()
        self._table = iter(table) if table else None
        self._rest: Any = table and table.schema.empty_table()  # read, but not yet predicted
        self._kinds: dict[str, list[pa.DataType]] = {}  # that each kept text may still have
        self._labels = [
            _typed(model.labels(t), numeric=model.has_numeric_labels)
            for t in range(len(model.targets))
        ]

    def _kept(
        self, names: list[str], kept: list[int], cells: list[str], rows: int
    ) -> Iterator[Any]:
        if self._table and kept:
            while len(self._rest) < rows:
                self._rest = pa.concat_tables([self._rest, pa.table(next(self._table))])
            yield from (self._rest.column(c)[:rows].combine_chunks() for c in kept)
            self._rest = self._rest[rows:]
            return
        for k, name in enumerate(names[: len(kept)]):
            column = pa.array([cell or None for cell in cells[k :: len(kept)]], pa.string())
            self._kinds[name] = [t for t in self._kinds.get(name, SPELLINGS) if _fits(column, t)]
            yield column

    def add(
        self, names: list[str], kept: list[int], cells: list[str], values: Any, numbers: Any
    ) -> None:
        columns = list(self._kept(names, kept, cells, len(values)))
        for labels, own in zip(self._labels, values.T, strict=False):  # reasons have no values
            columns.append(labels.take(own.astype(int)) if len(labels) else own)
        self._spool.add(pa.record_batch([*columns, *numbers.T], names))

    def close(self) -> None:
        rows = self._spool.batches()
        rows.schema = pa.schema(
            (f.name, next(iter(self._kinds.get(f.name, [])), f.type)) for f in rows.schema
        )
        sink = _Sink(self._write)
        try:
            (_write_parquet if self._ending == ".parquet" else _write_workbook)(rows, sink)
        finally:
            sink.target = None  # a library that has failed may write again as it is dropped


def _write_parquet(rows: Batches, sink: _Sink) -> None:
    with pq.ParquetWriter(sink, rows.schema) as writer:
        for batch in rows:
            writer.write(batch)


def _cell(value: Any) -> Any:
    """As a workbook can hold it, or else as text."""
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    if isinstance(value, int | Decimal):
        return value if -(10**15) < value < 10**15 else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, datetime.date):
        return value if value.year > 1900 else str(value)
    return None if value is None else str(value)


def _write_workbook(rows: Batches, sink: _Sink) -> None:
    import xlsxwriter

    count = sum(map(len, rows.read())) + 1
    if count > SHEET_ROWS or len(rows.schema) > SHEET_COLUMNS:
        raise ValueError(
            f"a sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write Parquet."
        )
    book = xlsxwriter.Workbook(sink, {"in_memory": True})
    sheet = book.add_worksheet("predictions")
    formats = {
        datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    records = (row for batch in rows for row in zip(*batch.to_pydict().values(), strict=True))
    for r, row in enumerate(chain([rows.schema.names], records)):
        for c, cell in enumerate(map(_cell, row)):
            if not isinstance(cell, str):
                kind = datetime.datetime if isinstance(cell, datetime.datetime) else type(cell)
                sheet.write(r, c, cell, formats.get(kind))
            elif len(cell) > CELL_LETTERS:
                raise ValueError(f"row {r} has more text than a sheet's cell holds. Write Parquet.")
            else:
                sheet.write_string(r, c, cell)  # so never a formula or a link
    sheet.set_column(0, len(rows.schema) - 1, 18)
    sheet.freeze_panes(1, 0)
    book.close()
