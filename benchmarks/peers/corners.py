#!/usr/bin/env python3
"""Times every feature of GMLVQ and `auto` on four shapes of table, from C++, the program and Python, as Markdown."""

import argparse
import importlib
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv
from markdown_table import print_table
from readers import print_readers
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from stopwatch import PATIENCE, Seconds, from_cpp, in_milliseconds, timed

lvq: Any = importlib.import_module("lvq")  # only the built package has stubs for its classes

Shape = tuple[int, int, int]  # rows, columns, classes

SHAPES: dict[str, tuple[Shape, Shape]] = {  # and a tenth of each, or a fifth
    "tiny": ((150, 4, 3), (30, 4, 3)),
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


def from_program(programs: Path, folder: Path) -> Seconds:
    def run(line: str) -> None:
        subprocess.run([programs / "lvq", *line.split()], cwd=folder, capture_output=True, check=True)

    lines = {
        "start": "train all.csv --model gmlvq --epochs 0 --out m.lvq",
        "plain fit": "train all.csv --model gmlvq --pull 4 --no-calibrate --out m.lvq",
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
    gmlvq = partial(lvq.GMLVQ, dtype=x.dtype.name)
    model = gmlvq()
    return timed(
        {
            "start": lambda: gmlvq(epochs=0).fit(x, y),
            "partial_fit": lambda: gmlvq().partial_fit(x, y, np.unique(y)),
            "plain fit": lambda: gmlvq(pull=4, calibrate=False).fit(x, y),
            "fit": lambda: model.fit(x, y),
            "auto": lambda: lvq.AutoLVQ(dtype=x.dtype.name).fit(x, y),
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


def from_peers(x: Any, y: Any, folder: Path) -> Seconds:
    """Saving and loading have the plain writing and reading of our file's bytes for a limit."""
    plain = make_pipeline(StandardScaler(), LogisticRegression())
    tuned = make_pipeline(StandardScaler(), LogisticRegressionCV(Cs=6, cv=4, scoring="neg_log_loss"))
    saved = (folder / "corner.lvq").read_bytes()
    some = min(len(x), 4096)
    return timed(
        {
            "read": lambda: pyarrow.csv.read_csv(folder / "all.csv", pyarrow.csv.ReadOptions(block_size=1 << 24)),
            "start": lambda: NearestCentroid().fit(StandardScaler().fit_transform(x), y),
            "partial_fit": lambda: SGDClassifier().partial_fit(StandardScaler().fit_transform(x), y, np.unique(y)),
            "plain fit": lambda: plain.fit(x, y),
            "fit": lambda: tuned.fit(x, y),
            "auto": lambda: RandomForestClassifier(n_jobs=-1).fit(x, y),
            "calibrate": lambda: CalibratedClassifierCV(FrozenEstimator(plain)).fit(x, y),
            "cross-validate": lambda: cross_val_predict(tuned, x, y),
            "predict": lambda: plain.predict(x),
            "relevances": lambda: permutation_importance(plain, x[:some], y[:some], n_repeats=1),
            "save": lambda: (folder / "bytes").write_bytes(saved),
            "load": lambda: (folder / "bytes").read_bytes(),
        },
        PATIENCE,
    )


def measure(programs: Path, name: str) -> dict[str, Seconds]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cpp = partial(from_cpp, programs, folder / "all.csv", folder / "few.csv", folder)
        write_tables(folder, SHAPES[name][1])
        tenth = cpp()
        x, y = write_tables(folder, SHAPES[name][0])
        return {
            "tenth": tenth,
            "C++": cpp(),
            "program": from_program(programs, folder),
            "Python": from_python(x, y, folder),
            "in double": from_python(x.astype("f8"), y, folder),
            "peer": from_peers(x, y, folder),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("parts", nargs="*", default=[*SHAPES, "readers"])
    args = parser.parse_args()
    programs = args.programs.resolve()
    warnings.simplefilter("ignore")
    if "readers" in args.parts:
        print_readers(programs)
    found = {name: measure(programs, name) for name in args.parts if name != "readers"}
    for ways in (["tenth", "C++", "peer"], ["program", "Python", "in double"]) if found else ():
        rows = [
            [feature, *(" / ".join(in_milliseconds(run[way].get(feature)) for way in ways) for run in found.values())]
            for feature in next(iter(found.values()))["C++"]
            if any(feature in run[way] for run in found.values() for way in ways)
        ]
        print_table(["Milliseconds: " + " / ".join(ways), *found], rows)


if __name__ == "__main__":
    main()
