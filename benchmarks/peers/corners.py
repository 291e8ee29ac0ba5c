#!/usr/bin/env python3
"""Times every feature of GMLVQ and `auto` on four shapes of table, from C++, the program and Python, as Markdown."""

import argparse
import importlib
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv
from markdown_table import print_table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

lvq: Any = importlib.import_module("lvq")  # only the built package has stubs for its classes

Shape = tuple[int, int, int]  # rows, columns, classes
Seconds = dict[str, float]

SHAPES: dict[str, tuple[Shape, Shape]] = {  # and a tenth of each
    "tiny": ((150, 4, 3), (15, 4, 3)),
    "tall": ((1_000_000, 20, 3), (100_000, 20, 3)),
    "wide": ((100, 50_000, 2), (100, 5_000, 2)),
    "many classes": ((20_000, 20, 1_000), (2_000, 20, 100)),
}
FEW = 10


def write_tables(folder: Path, shape: Shape) -> tuple[Any, Any]:
    """Overlapping Gaussians, in columns of unlike units."""
    rows, columns, classes = shape
    random = np.random.default_rng(0)
    y = random.permutation(rows) % classes
    means = random.normal(size=(classes, columns)) * (np.log2(2 * classes) / columns**0.25 / 2)
    x = ((means[y] + random.normal(size=(rows, columns))) * random.uniform(0.1, 50, columns)).round(3).astype("f4")
    table = pyarrow.table([*x.T.copy(), [f"c{c}" for c in y]], [*(f"x{j}" for j in range(columns)), "label"])
    pyarrow.csv.write_csv(table, folder / "all.csv")
    pyarrow.csv.write_csv(table[:FEW], folder / "few.csv")
    return x, y


def timed(jobs: dict[str, Callable[[], object]]) -> Seconds:
    seconds = {}
    for feature, job in jobs.items():
        start = time.perf_counter()
        job()
        seconds[feature] = time.perf_counter() - start
    return seconds


def from_cpp(programs: Path, folder: Path) -> Seconds:
    command = [programs / "lvq-corners", folder / "all.csv", folder / "few.csv", folder]
    return dict(json.loads(subprocess.check_output(command)))


def from_program(programs: Path, folder: Path) -> Seconds:
    def run(line: str) -> None:
        subprocess.run([programs / "lvq", *line.split()], cwd=folder, capture_output=True, check=True)

    lines = {
        "start": "train all.csv --model gmlvq --epochs 0 --out m.lvq",
        "auto": "train all.csv --out m.lvq",
        "fit": "train all.csv --model gmlvq --out m.lvq",
        "cross-validate": "cross-validate all.csv --model gmlvq",
        "predict": "predict m.lvq all.csv",
        "relevances": "relevances m.lvq all.csv",
        "certify": "certify m.lvq few.csv --epsilon 1",
        "attack": "attack m.lvq few.csv",
        "explain": "explain m.lvq few.csv",
        "report": "report m.lvq all.csv --out m.html",
        "export": "export m.lvq --out m.h",
    }
    return timed({feature: partial(run, line) for feature, line in lines.items()})


def from_python(x: Any, y: Any, folder: Path) -> Seconds:
    model = lvq.GMLVQ()
    return timed(
        {
            "start": lambda: lvq.GMLVQ(epochs=0).fit(x, y),
            "partial_fit": lambda: lvq.GMLVQ().partial_fit(x, y, np.unique(y)),
            "fit": lambda: model.fit(x, y),
            "auto": lambda: lvq.AutoLVQ().fit(x, y),
            "cross-validate": lambda: lvq.cross_validate(model, x, y),
            "predict": lambda: model.predict(x),
            "relevances": lambda: lvq.relevances(model, x),
            "certify": lambda: lvq.certify(model, x[:FEW], y[:FEW]),
            "attack": lambda: lvq.attack(model, x[:FEW], y[:FEW]),
            "explain": lambda: lvq.explain(model, x[:FEW]),
            "report": lambda: lvq.report(model, x, y),
            "save": lambda: model.save(folder / "p.lvq"),
            "load": lambda: lvq.load(folder / "p.lvq"),
            "export": lambda: lvq.export_c(model),
        }
    )


def in_double(x: Any, y: Any) -> Seconds:
    model, wide = lvq.GMLVQ(dtype="float64"), x.astype("f8")
    return timed({"fit": lambda: model.fit(wide, y), "predict": lambda: model.predict(wide)})


def from_peers(x: Any, y: Any, folder: Path) -> Seconds:
    """pyarrow, and scikit-learn's logistic regression at its default strength."""
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return timed(
        {
            "read": lambda: pyarrow.csv.read_csv(folder / "all.csv", pyarrow.csv.ReadOptions(block_size=1 << 24)),
            "fit": lambda: model.fit(x, y),
            "cross-validate": lambda: cross_val_predict(model, x, y),
            "predict": lambda: model.predict(x),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    args = parser.parse_args()
    programs = args.programs.resolve()
    warnings.simplefilter("ignore")
    found: dict[str, dict[str, Seconds]] = {}
    for name in args.shapes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_tables(folder, SHAPES[name][1])
            found[name] = {"tenth": from_cpp(programs, folder)}
            x, y = write_tables(folder, SHAPES[name][0])
            found[name] |= {
                "C++": from_cpp(programs, folder),
                "program": from_program(programs, folder),
                "Python": from_python(x, y, folder),
                "in double": in_double(x, y),
                "peer": from_peers(x, y, folder),
            }

    def cell(run: dict[str, Seconds], feature: str, ways: list[str]) -> str:
        return " / ".join(f"{float(f'{run[way][feature]:.2g}'):g}" if feature in run[way] else "-" for way in ways)

    first = found[args.shapes[0]]
    for ways, listed in ((["tenth", "C++", "program", "Python"], "C++"), (["C++", "in double", "peer"], "peer")):
        rows = [[feature, *(cell(run, feature, ways) for run in found.values())] for feature in first[listed]]
        print_table(["Seconds: " + " / ".join(ways), *found], rows)


if __name__ == "__main__":
    main()
