"""Record batches that can be read again and again."""

import _thread
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from saltus._formats.files import ScratchFile


@dataclass
class Batches:
    schema: pa.Schema
    read: Callable[[], Iterable[pa.RecordBatch]]  # each may lack columns, or have narrower types

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        try:
            yield from (conformed(batch, self.schema) for batch in self.read())
        except KeyboardInterrupt:
            _thread.interrupt_main()  # again, since Arrow turns this one into an error code
            raise

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return pa.RecordBatchReader.from_batches(self.schema, self).__arrow_c_stream__()


def conformed(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    if batch.schema.equals(schema):
        return batch
    own = dict(zip(batch.schema.names, batch.columns, strict=True))
    columns = [
        own[field.name].cast(field.type) if field.name in own else pa.nulls(len(batch), field.type)
        for field in schema
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    try:
        schemas = [pa.schema([("", first)]), pa.schema([("", second)])]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        return next(filter(pa.types.is_nested, (first, second)), pa.large_string())


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """With every column. One whose types have nothing in common becomes text."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        if len(set(schema.names)) < len(schema):
            raise ValueError("two of its columns have one name. Rename one.")
        for field in schema:
            known = types.setdefault(field.name, field.type)
            types[field.name] = known if known == field.type else _common_type(known, field.type)
    return pa.schema(types)


class Spool:
    """Batches, each with a schema of its own, in a temporary file."""

    def __init__(self, schemas: Iterable[pa.Schema] = ()) -> None:
        self._schema = common_schema(schemas)
        self._places: list[tuple[int, int]] = []
        self._file = ScratchFile()

    def add(self, batch: pa.RecordBatch) -> None:
        self._schema = common_schema([self._schema, batch.schema])
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, batch.schema) as writer:
            writer.write(batch)
        data = stream.getvalue()
        self._places.append((self._file.size, len(data)))
        self._file.write(data)

    def batches(self) -> Batches:
        def read() -> Iterator[pa.RecordBatch]:
            with pa.OSFile(self._file.path) as file:
                for offset, size in self._places:
                    yield from pa.ipc.open_stream(file.read_at(size, offset))

        return Batches(self._schema, read)
