"""Accuracy, flash and instructions on an emulated Cortex-M0, beside emlearn. benchmarks/embedded calls this."""

import argparse
import contextlib
import json
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
from emulators import Firmware, call, stored_rows
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier

TIMED_ROWS = 200
FLAGS = ["-std=c99", "-Os", "-w", f"-I{emlearn.includedir}"]


@dataclass
class Split:
    path: Path
    x: Any
    y: Any

    @staticmethod
    def read(path: Path) -> "Split":
        cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1)
        return Split(path, cells[:, :-1].astype(float), cells[:, -1])


@dataclass
class Device:
    """A header in a folder, and the expression that gives the class of `x`, an array of `kind`."""

    folder: Path
    expression: str
    kind: str = "float"
    prepare: str = ""  # statements before it that are not counted

    def firmware(self, target: str, rows: Any, statements: str, expression: str) -> Firmware:
        cells = [[f"{value:.9e}f" if self.kind == "float" else int(value) for value in row] for row in rows]
        source = f"""#include "m.h"
{stored_rows("rows", self.kind, cells)}
int32_t fixed[{rows.shape[1]}];
__attribute__((noipa)) int classify(const {self.kind} *x) {{ return {expression}; }}
static void run(void) {{
  for (int i = 0; i < {len(rows)}; ++i) {{ const {self.kind} *x = rows[i]; {self.prepare} {statements} }}
}}
"""
        return Firmware(target, source, self.folder, FLAGS)

    def classes(self, rows: Any) -> list[int]:
        return self.firmware("host", rows, "put(classify(x));", self.expression).run()

    def cost(self, rows: Any) -> tuple[int, int]:
        """Bytes of flash and the mean of the instructions, both less those of a function that does nothing."""
        rows = rows[:: max(1, len(rows) // TIMED_ROWS)][:TIMED_ROWS]
        figures = []
        for expression in (self.expression, "0"):
            statements = "instructions(); int c = classify(x); put(instructions()); put(c);"
            firmware = self.firmware("cortex-m0", rows, statements, expression)
            figures.append((firmware.sizes()[0], firmware.run()))
        (flash, printed), (empty_flash, idle) = figures
        if np.mean(np.equal(printed[1::2], self.classes(rows))) < 0.99:
            raise RuntimeError("the Cortex-M0 and this machine give different classes")
        return flash - empty_flash, round(float(np.mean(printed[::2]) - np.mean(idle[::2])))


def own_row(lvq: Path, old: Path | None, train: Split, test: Split, options: str, folder: Path) -> list[str]:
    precision = "int8" if "bytes" in options else "int16"
    model, header = folder / "m.lvq", folder / "m.h"
    floats = Device(folder, "m_predict(x)")
    call(lvq, "train", train.path, *options.split(), "--out", model)
    export: list[str | Path] = ["export", model, "--out", header, "--name", "m"]
    call(lvq, *export)
    in_float = floats.cost(test.x)[1]
    check = json.loads(call(lvq, *export, "--precision", precision, "--check", test.path, "--json").splitlines()[0])
    flash, from_floats = floats.cost(test.x)
    from_fixed = Device(folder, "m_predict_fixed(fixed)", prepare="m_to_fixed(x, fixed);").cost(test.x)[1]
    before = ""
    if old and precision == "int16":
        call(old, "train", train.path, *options.split(), "--out", model)
        call(old, *export)
        before = f"{floats.cost(test.x)[1]:,}"
    figures = [f"{figure:,}" for figure in (flash, from_fixed, from_floats, in_float)]
    return [f"`{options}`, {precision}", f"{100 * check['accuracy']:.1f}", *figures, before]


def peer_rows(train: Split, test: Split, folder: Path) -> list[list[str]]:
    """The forests take z-scores times 1,000 as integers. The network has the z-scores folded into its first layer."""
    mean, deviation = train.x.mean(0), np.where(train.x.std(0) > 0, train.x.std(0), 1)
    names, count = np.unique(train.y), train.x.shape[1]

    def whole(x: Any) -> Any:
        return np.clip(np.round(1000 * (x - mean) / deviation), -32767, 32767)

    def figures(device: Device, rows: Any) -> list[str]:
        return [f"{100 * np.mean(names[device.classes(rows)] == test.y):.1f}", *(f"{v:,}" for v in device.cost(rows))]

    table = []
    for trees, depth in ((10, 8), (10, 12)):
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=0).fit(whole(train.x), train.y)
        emlearn.convert(forest, method="inline", dtype="int16_t").save(name="m", file=str(folder / "m.h"))
        found = figures(Device(folder, f"m_predict(x, {count})", "int16_t"), whole(test.x))
        table.append([f"emlearn, {trees} trees of depth {depth}", *found, "", "", ""])
    network = MLPClassifier((64,), max_iter=300, random_state=0).fit((train.x - mean) / deviation, train.y)
    network.coefs_[0] /= deviation[:, None]
    network.intercepts_[0] -= mean @ network.coefs_[0]
    emlearn.convert(network, method="loadable").save(name="m", file=str(folder / "m.h"))
    accuracy, flash, instructions = figures(Device(folder, f"m_predict(x, {count})"), test.x)
    return [*table, ["emlearn, network of 64 units", accuracy, flash, "", "", instructions, ""]]


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("lvq", type=absolute)
    parser.add_argument("data", type=absolute)
    parser.add_argument("--old", type=absolute)
    parser.add_argument("--sets", nargs="+", default=["segmentation", "letter"])
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    models = ["--model glvq", "--model gmlvq", "--model gtlvq", "--max-model-bytes 4000", "--max-model-bytes 32000"]
    heads = ["Data", "Model", "Accuracy, %", "Flash", "From integers", "From floats", "In float", "0.1.0"]
    shown = len(heads) - (given.old is None)
    print("| " + " | ".join(heads[:shown]) + " |\n" + "| --- " * shown + "|")
    for name in given.sets:
        train, test = (Split.read(given.data / f"tabular/{name}_{part}.csv") for part in ("train", "test"))
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # emlearn writes where it runs
            rows = [own_row(given.lvq, given.old, train, test, options, Path(folder)) for options in models]
            for i, row in enumerate(rows + peer_rows(train, test, Path(folder))):
                print("| " + " | ".join(["" if i else name, *row][:shown]) + " |", flush=True)


if __name__ == "__main__":
    main()
