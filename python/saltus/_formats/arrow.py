"""Parquet and Arrow files, a batch at a time."""

import os
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from saltus._formats.batches import Batches, common_schema
from saltus._formats.files import File


def _parts(folder: str) -> tuple[list[tuple[str, dict[str, Any]]], list[pa.Schema]]:
    """Each file, with the values of folders named like year=2024; and the schemas to cover."""
    import pyarrow.dataset as ds

    dataset = ds.dataset(folder, format="parquet", partitioning="hive")
    fragments = sorted(dataset.get_fragments(), key=lambda part: _natural(part.path))
    if not fragments:
        raise ValueError("the folder has no Parquet files.")
    parts = [(part.path, ds.get_partition_keys(part.partition_expression)) for part in fragments]
    return parts, [dataset.schema, *(pq.read_schema(path) for path, _ in parts)]


def _natural(path: str) -> list[Any]:
    """Sorts part-2 before part-10."""
    return [int(p) if i % 2 else p for i, p in enumerate(re.split("([0-9]+)", path))]


def _row_bytes(metadata: Any) -> int:
    """About what a row takes once it is decoded."""
    groups = (metadata.row_group(i) for i in range(metadata.num_row_groups))
    stored = sum(group.total_byte_size for group in groups) // max(metadata.num_rows, 1)
    return int(max(stored, 8 * metadata.num_columns, 64))


def read_parquet(file: File, batch_bytes: int) -> Batches:
    if os.path.isdir(file.path):
        parts, schemas = _parts(file.path)
    else:
        parts, schemas = [(file.path, {})], [pq.read_schema(file.path)]

    def read(_kept_open: File = file) -> Iterator[pa.RecordBatch]:
        for path, values in parts:
            # With a buffer, not even a row group is held whole.
            with pq.ParquetFile(
                path, buffer_size=1 << 18, pre_buffer=False, page_checksum_verification=True
            ) as part:
                for batch in part.iter_batches(batch_bytes // _row_bytes(part.metadata) + 1):
                    for name in values.keys() - set(batch.schema.names):
                        batch = batch.append_column(name, pa.repeat(values[name], len(batch)))
                    yield batch

    return Batches(common_schema(schemas), read)


def read_ipc(file: File) -> Batches:
    def opened() -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        source = pa.OSFile(file.path)
        if source.read(6) != b"ARROW1":
            source.seek(0)
            stream = pa.ipc.open_stream(source)
            return stream.schema, iter(stream)
        reader = pa.ipc.open_file(source)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))

    def read() -> Iterator[pa.RecordBatch]:
        for batch in opened()[1]:
            batch.validate(full=True)  # the file's offsets are used as they are
            yield batch

    return Batches(common_schema([opened()[0]]), read)
