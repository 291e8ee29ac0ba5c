"""Prints lvq's accuracy and time on archive series as Markdown, beside the published figures and aeon's MiniRocket."""

import argparse
import csv
import gzip
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.datasets import load_from_ts_file, save_to_ts_file

OURS = {"`reclvq`": ["reclvq"], "`filters`": ["reclvq", "filters"], "`auto`": ["auto"]}
PUBLISHED = {"dtw": "DTW", "minirocket": "MiniRocket", "inceptiontime": "InceptionTime", "hc2": "HIVE-COTE 2"}
CORES = len(os.sched_getaffinity(0))

Result = dict[str, float]


def ours(programs: Path, files: list[Path], words: list[str]) -> Result:
    return dict(json.loads(subprocess.check_output([programs / "lvq-series-timer", *files, *words])))


def least_seconds(work: Callable[[], object]) -> float:
    """The fastest of four, which leaves out the run that compiles."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def unpacked(path: Path, scratch: Path) -> Any:
    plain = scratch / "unpacked.ts"
    plain.write_bytes(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    return load_from_ts_file(str(plain))


def minirocket(files: list[Path], scratch: Path) -> Result:
    (x, y), (test_x, test_y) = (unpacked(path, scratch) for path in files)
    model = MiniRocketClassifier(n_jobs=CORES, random_state=0)
    return {
        "train": least_seconds(lambda: model.fit(x, y)),
        "predict": least_seconds(lambda: model.predict(test_x)),
        "accuracy": 100 * model.score(test_x, test_y),
    }


def pulses(scratch: Path, classes: int) -> list[Path]:
    """100 training and 200 test series of 2,000 steps. A class is a periodic shape, with its own pace."""
    random = np.random.default_rng(0)
    harmonics, steps = np.arange(1, 9)[:, None], np.arange(2000)
    periods, sizes = random.uniform(150, 200, classes), 1 + 0.3 * random.normal(size=(classes, 8, 1))
    phases = 0.3 * random.normal(size=(classes, 8, 1))

    def series(c: int) -> Any:
        angle = 2 * np.pi * (steps / (periods[c] * random.normal(1, 0.02)) + random.uniform())
        waves = sizes[c] * random.normal(1, 0.1, (8, 1)) / harmonics * np.sin(harmonics * angle + phases[c])
        return waves.sum(0, keepdims=True) + random.normal(0, 0.15, len(steps))

    for name, count in (("train", 100), ("test", 200)):
        y = np.arange(count) % classes
        x = np.array([series(c) for c in y.tolist()])
        save_to_ts_file(x, y, label_type="classification", path=str(scratch), problem_name=name)
    return [scratch / "train.ts", scratch / "test.ts"]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def average(cells: Iterable[str]) -> str:
    values = list(cells)
    return f"{mean(map(float, values)):.1f}" if all(values) else ""


def archive_tables(programs: Path, folder: Path, names: list[str], scratch: Path) -> None:
    table = csv.DictReader((folder / "published.csv").read_text().splitlines())
    published = {line["name"]: line for line in table if not names or line["name"] in names}
    results: dict[str, dict[str, Result]] = {}
    heading("Test accuracy", *OURS, "MiniRocket, run here", *PUBLISHED.values())
    for name, line in published.items():
        files = [folder / f"{name}_{part}.ts.gz" for part in ("TRAIN", "TEST")]
        results[name] = {title: ours(programs, files, words) for title, words in OURS.items()}
        results[name]["MiniRocket"] = minirocket(files, scratch)
        accuracies = [f"{result['accuracy']:.1f}" for result in results[name].values()]
        row(name, *accuracies, *(average([line[key]]) for key in PUBLISHED))
    columns = {title: [result[title] for result in results.values()] for title in [*OURS, "MiniRocket"]}
    means = [f"{mean(result['accuracy'] for result in column):.1f}" for column in columns.values()]
    row("Mean", *means, *(average(line[key] for line in published.values()) for key in PUBLISHED))

    heading(f"Seconds on {CORES} cores: mean, worst", *columns, "MiniRocket / `filters`: mean, least")
    for phase in ("train", "predict"):
        seconds = [[result[phase] for result in column] for column in columns.values()]
        ratios = [result["MiniRocket"][phase] / result["`filters`"][phase] for result in results.values()]
        cells = [f"{mean(column):.2g}, {max(column):.2g}" for column in seconds]
        row(phase.capitalize(), *cells, f"{mean(ratios):.1f}, {min(ratios):.1f}")


def long_table(programs: Path, scratch: Path) -> None:
    models = {f"`{encoder}`": ["reclvq", encoder] for encoder in ("convolution", "recurrent", "filters")}
    models["`auto`"] = ["auto"]
    heading("100 generated series of 2,000 steps: accuracy (seconds to train)", *models, "MiniRocket")
    for classes in (5, 50):
        files = pulses(scratch, classes)
        results = [*(ours(programs, files, words) for words in models.values()), minirocket(files, scratch)]
        row(f"{classes} classes", *(f"{result['accuracy']:.1f} ({result['train']:.2g})" for result in results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with lvq-series-timer")
    parser.add_argument("folder", type=Path, help="with NAME_TRAIN.ts.gz, NAME_TEST.ts.gz and published.csv")
    parser.add_argument("names", nargs="*", help="only these sets; the generated ones are called long")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.names != ["long"]:
            archive_tables(arguments.programs, arguments.folder, arguments.names, Path(scratch))
        if not arguments.names or "long" in arguments.names:
            long_table(arguments.programs, Path(scratch))


if __name__ == "__main__":
    main()
