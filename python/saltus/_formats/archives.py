"""One table out of a zip, zstd or gzip file."""

import gzip
import os
import zipfile
from typing import Any

from saltus import _core
from saltus._formats.files import File, ScratchFile

# An archive may unpack to the larger of these. docs/input.md states them.
MOST_BYTES = 256 << 20
MOST_RATIO = 200
NESTED = "it holds another archive. Unpack it first."


def _check_size(size: int, path: str) -> None:
    if size > max(MOST_BYTES, MOST_RATIO * os.path.getsize(path)):
        raise ValueError(
            f"it unpacks past the limit of {MOST_BYTES >> 20} MiB or {MOST_RATIO} times its own "
            "size. If you trust it, unpack it yourself."
        )


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    def is_table(member: zipfile.ZipInfo) -> bool:
        name = os.path.basename(member.filename).lower()
        return bool(name) and not name.startswith((".", "readme", "license", "licence"))

    members = [member for member in archive.infolist() if is_table(member)]
    if len(members) != 1:
        names = "".join(f", {_core.quote(member.filename)}" for member in members[:5])
        raise ValueError(f"it holds {len(members)} files{names}. Unpack it, and name one table.")
    return members[0]


def _copied(stream: Any, path: str) -> File:
    file = ScratchFile()
    with stream:
        while piece := stream.read(1 << 20):
            _check_size(file.size + len(piece), path)
            file.write(piece)
    return file


def unpacked(path: str, kind: str) -> File | None:
    """None for a file that is no archive. `kind` is the format that lies under any gzip."""
    if os.path.isdir(path):
        return None
    with open(path, "rb") as file:
        if file.read(2) == b"\x1f\x8b":
            return _copied(gzip.open(path), path)  # noqa: SIM115
    if kind == "zstd":
        import pyarrow as pa

        return _copied(pa.input_stream(path, compression="zstd"), path)
    if kind != "zip":
        return None
    with zipfile.ZipFile(path) as archive:
        if _is_workbook(archive):
            return None
        member = _only_table(archive)
        _check_size(member.file_size, path)
        return _copied(archive.open(member), path)


def check_workbook(path: str, kind: str) -> None:
    if kind != "zip":
        return
    with zipfile.ZipFile(path) as archive:
        if not _is_workbook(archive):
            raise ValueError(NESTED)
        _check_size(sum(member.file_size for member in archive.infolist()), path)
