"""JSON lines, and arrays of records. A record may lack keys, and a key may have mixed types."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from saltus._formats.batches import Batches, Spool
from saltus._formats.files import number_text

BATCH_ROWS = 8192


def _values(path: str, encoding: str) -> Iterator[Any]:
    with open(path, encoding=encoding) as file:
        is_array = file.read(200).lstrip().startswith("[")
        file.seek(0)
        if is_array:
            yield from json.load(file)
            return
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not one whole record: {error.msg}.") from None


def _column(cells: list[Any]) -> pa.Array:
    kinds = set(map(type, cells)) - {type(None)}
    try:
        if len(kinds) < 2 or kinds == {int, float}:
            return pa.array(cells)
    except (pa.ArrowException, OverflowError):
        pass
    texts = [cell if cell is None or isinstance(cell, str) else number_text(cell) for cell in cells]
    if kinds & {dict, list}:
        return pa.array([None if text is None else [text] for text in texts])
    return pa.array(texts, pa.string())


def read_records(path: str, encoding: str) -> Batches:
    spool, values = Spool(), _values(path, encoding)
    while records := list(islice(values, BATCH_ROWS)):
        if not all(isinstance(record, dict) for record in records):
            raise ValueError('a table is an array of records, or one on each line, as {"a": 1}.')
        if all(isinstance(cell, dict) for record in records for cell in record.values()):
            raise ValueError('it holds only nested records. In pandas, use orient="records".')
        keys = dict.fromkeys(key for record in records for key in record)
        spool.add(pa.record_batch({key: _column([r.get(key) for r in records]) for key in keys}))
    return spool.batches()
