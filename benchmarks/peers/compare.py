#!/usr/bin/env python3
"""Runs lvq and its peers in turn on MNIST, and prints medians and ratios as Markdown."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from markdown_table import print_table, rounded

CASES = ["glvq-1", "glvq-128", "gmlvq-1", "local-gmlvq-1", "gtlvq-1", "gtlvq-10", "cbc-cnn", "reclvq"]
PEERS = {"python": "lvq from Python", "pytorch": "PyTorch", "prototorch": "ProtoTorch", "sklvq": "sklvq"}
ACCURACIES = {"glvq": 0.88, "gmlvq": 0.91}
PATIENCE = 60  # seconds for one attempt at an accuracy
# Lets the peers keep freed memory, which spares their large temporaries a page fault at each step.
HEAP = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 32)}


def output(*command: object, timeout: float | None = None, env: dict[str, str] | None = None) -> Any:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=timeout, env=env, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout or "null")


class Bench:
    def __init__(self, programs: Path, data: Path) -> None:
        self.programs, self.data = programs, data
        os.environ["LVQ_DATA_DIR"] = str(data)

    def ours(self, pattern: str) -> dict[str, float]:
        found = output(self.programs / "lvq-benchmarks", f"--benchmark_filter={pattern}", "--benchmark_format=json")
        return {b["name"].removesuffix("/real_time"): b["items_per_second"] for b in found["benchmarks"]}

    def peer(self, who: str, case: str, *options: object, timeout: float | None = None) -> Any:
        script = Path(__file__).with_name("run_peer.py")
        return output(sys.executable, script, who, case, self.data, *options, timeout=timeout, env=os.environ | HEAP)

    def rates(self, who: str, case: str) -> dict[str, float] | None:
        if who != "lvq":
            return self.peer(who, case)  # type: ignore[no-any-return]
        return {name.split("/")[0]: rate for name, rate in self.ours(f"^(train|predict)/{case}/").items()}

    def accuracy(self, who: str, model: str, epochs: int) -> float:
        if who != "lvq":
            return float(self.peer(who, f"{model}-1", "--epochs", epochs, timeout=PATIENCE)["accuracy"])

        def files(part: str) -> list[object]:
            return [
                self.data / f"mnist/{part}-images-idx3-ubyte.gz",
                "--labels",
                self.data / f"mnist/{part}-labels-idx1-ubyte.gz",
            ]

        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder) / "model.lvq"
            output(
                self.programs / "lvq", "train", *files("train"), "--model", model, "--epochs", epochs, "--out", saved
            )
            return float(output(self.programs / "lvq", "evaluate", saved, *files("t10k"), "--json")["accuracy"])

    def time_to(self, who: str, model: str, wanted: float) -> str:
        """The wall time of the first whole process, of 1, 2 or 4 epochs, that reaches the accuracy."""
        for epochs in (1, 2, 4):
            start = time.perf_counter()
            try:
                reached = self.accuracy(who, model, epochs)
            except subprocess.TimeoutExpired:
                return f"over {PATIENCE} s"
            if reached >= wanted:
                return f"{time.perf_counter() - start:.1f} s"
        return f"{100 * reached:.1f} % after {time.perf_counter() - start:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("data", type=Path, help="the folder that holds mnist/")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    bench = Bench(args.programs, args.data)

    kernels = [bench.ours("^(peak|product)/") for _ in range(args.rounds)]
    flops = {name: median(run[name] for run in kernels) / 1e9 for name in kernels[0]}
    sets = [(name[5:], flops[name], flops["product/" + name[5:]]) for name in flops if name.startswith("peak/")]
    print_table(
        ["Instruction set", "Peak, GFLOP/s", "Product", "Share"],
        [[name, rounded(peak), rounded(ours), f"{100 * ours / peak:.0f} %"] for name, peak, ours in sets],
    )

    rows: dict[str, list[list[str]]] = {"train": [], "predict": []}
    leads: dict[str, list[float]] = {"train": [], "predict": []}  # over PyTorch
    for case in CASES:
        runs: dict[str, list[dict[str, float]]] = {who: [] for who in ["lvq", *PEERS]}
        for turn in range(args.rounds):
            for who, results in runs.items():
                if (turn == 0 or results) and (rates := bench.rates(who, case)):
                    results.append(rates)
        for task, lines in rows.items():
            ours, *others = (median(r[task] for r in results) if results else None for results in runs.values())
            assert ours is not None
            leads[task].append(ours / median(r[task] for r in runs["pytorch"]))
            lines.append(
                [
                    case,
                    rounded(ours),
                    *(f"{rounded(rate)} ({rounded(ours / rate)}x)" if rate else "" for rate in others),
                ]
            )
    for task, lines in rows.items():
        lines.append(["Geometric mean", "", "", f"{geometric_mean(leads[task]):.1f}x", "", ""])
        print_table([f"{task.capitalize()}, samples/s", "lvq", *PEERS.values()], lines)

    print_table(
        ["Time to accuracy", "lvq", *PEERS.values()],
        [
            [f"{model}-1, {100 * wanted:.0f} %", *(bench.time_to(who, model, wanted) for who in ["lvq", *PEERS])]
            for model, wanted in ACCURACIES.items()
        ],
    )


if __name__ == "__main__":
    main()
