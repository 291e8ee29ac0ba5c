"""How a call runs: its threads and its progress bar."""

import contextlib
import numbers
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import _core

# joblib tells its workers their share of the cores in this way.
_STATED = os.environ.get("OMP_NUM_THREADS", "")
_USUAL_THREADS = int(_STATED) if _STATED.isdecimal() else 0


def threads_for(n_jobs: Any) -> int:
    """The library's limit, in which 0 is all cores."""
    if n_jobs is None:
        return _USUAL_THREADS
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise _core.OptionError(f"`n_jobs` takes a whole number other than 0, but is {n_jobs!r}")
    count = int(n_jobs)
    return min(count, _core.cores()) if count > 0 else max(_core.cores() + 1 + count, 1)


@contextlib.contextmanager
def progress_bar(wanted: Any) -> Iterator[Callable[[float, str], None] | None]:
    def show(done: float, text: str) -> None:
        print(f"\r[{'#' * int(16 * min(done, 1)):<16}] {text:<52}", end="", file=sys.stderr, flush=True)

    try:
        yield show if wanted else None
        if wanted:
            show(1, "done")
    finally:
        if wanted:
            print(file=sys.stderr)
