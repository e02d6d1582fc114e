"""The command line, with the readers and writers that the saltus program hands over to."""

import os
import sys

from saltus import _core


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Arrow loads NumPy, which is not used
    return _core.run_command([os.fsencode(word) for word in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
