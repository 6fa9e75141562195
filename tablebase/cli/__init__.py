"""The `tablebase` command: this sets up the process, and `app` runs the command."""

import gc
import io
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    # We use no linear algebra, and its idle threads would spin on the solver's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps handing pages back to the system, only to ask for them again.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports make a great many objects and little garbage.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe must hold any text, whatever the terminal can show.
        keep = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        encoding = sys.stdout.encoding if keep else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", write_through=False)
    try:
        from .app import run
    except KeyboardInterrupt:
        sys.exit(130)
    code = run(sys.argv[1:])
    gc.freeze()  # spares a last, pointless collection
    sys.exit(code)
