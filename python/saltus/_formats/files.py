"""Files by their paths, and temporary ones."""

import tempfile
from typing import Any


class File:
    """It is taken for delimited text if a reader returns it."""

    is_sheet = False  # whether it is CSV that was written from a workbook's cells

    def __init__(self, path: str) -> None:
        self.path = path


class ScratchFile(File):
    """It has no name in the temporary folder, so it goes however the program ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.size = 0
        name = self._file.name  # a path on Windows, and elsewhere the descriptor
        super().__init__(name if isinstance(name, str) else f"/dev/fd/{name}")

    def __del__(self) -> None:
        self._file.close()

    def write(self, data: Any) -> None:
        rest = memoryview(data).cast("B")
        self.size += len(rest)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise ValueError(
                f"cannot keep a copy of the rows in {tempfile.gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR to another folder."
            ) from None


def number_text(number: Any) -> str:
    """For a number among text. It gets a fourth decimal, so that 1.234 is not taken for 1,234."""
    text = str(number)
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
