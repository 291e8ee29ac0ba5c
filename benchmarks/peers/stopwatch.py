"""How the benchmarks of the corners take a time."""

import json
import math
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE = 15  # seconds for a peer

Seconds = dict[str, float]
Jobs = dict[str, Callable[[], object]]


def give_up(*_: object) -> None:
    raise KeyboardInterrupt  # scikit-learn would take an Exception for a failed fold, and go on


def least_seconds(job: Callable[[], object], patience: int = 0) -> float:
    """Of up to five runs, while they take under a second; infinity if one outlasts the patience."""
    signal.signal(signal.SIGALRM, give_up)
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        signal.alarm(patience)
        try:
            job()
        except KeyboardInterrupt:
            if not patience or time.perf_counter() - start < patience:
                raise
            return math.inf
        finally:
            signal.alarm(0)
        times.append(time.perf_counter() - start)
    return min(times)


def timed(jobs: Jobs, patience: int = 0) -> Seconds:
    seconds = {feature: least_seconds(job, patience) for feature, job in jobs.items()}
    print(*(f"{feature} {in_milliseconds(value)}" for feature, value in seconds.items()), sep=", ", file=sys.stderr)
    return seconds


def from_cpp(programs: Path, *paths: Path) -> Seconds:
    return dict(json.loads(subprocess.check_output([programs / "lvq-corners", *paths])))


def in_milliseconds(seconds: float | None) -> str:
    """To two digits."""
    if seconds is None:
        return "-"
    return f"{float(f'{1000 * seconds:.2g}'):,.10g}" if math.isfinite(seconds) else f">{1000 * PATIENCE:,}"
