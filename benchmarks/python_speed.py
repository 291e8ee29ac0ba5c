"""python_speed.py TIMER DATA_DIR: the installed package's times on MNIST beside those of C++, as a Markdown table.

TIMER is the target lvq_series_benchmark, build/bin/lvq-series-timer. The fastest run counts, on both sides.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import lvq
import numpy as np

CALLS = (("model.fit(*train)", 1, 5), ("model.predict(test)", 1, 25), ("model.predict(row)", 1000, 5))

timer, data = sys.argv[1], Path(sys.argv[2]) / "mnist"
parts = {}
with tempfile.TemporaryDirectory() as folder:
    for part in ("train", "t10k"):
        pixels = np.frombuffer(gzip.decompress((data / f"{part}-images-idx3-ubyte.gz").read_bytes()), np.uint8)[16:]
        labels = np.frombuffer(gzip.decompress((data / f"{part}-labels-idx1-ubyte.gz").read_bytes()), np.uint8)[8:]
        parts[part] = pixels.reshape(-1, 784).astype(np.float32), labels
        header = ",".join(["label", *(f"pixel{j}" for j in range(784))])
        rows = np.c_[labels, pixels.reshape(-1, 784)].tolist()
        Path(folder, part).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))

    print("| Model | `fit` | in C++ | `predict` | in C++ | `predict`, one row |\n|" + " --- |" * 6)
    for name, model in (("glvq", lvq.GLVQ()), ("gmlvq", lvq.GMLVQ())):
        command = [timer, f"{folder}/train", f"{folder}/t10k", name]
        runs = [json.loads(subprocess.check_output(command)) for _ in range(5)]
        names = {"model": model, "train": parts["train"], "test": parts["t10k"][0], "row": parts["t10k"][0][:1]}
        fit, predict, row = (
            min(timeit.repeat(call, number=count, repeat=repeats, globals=names)) / count
            for call, count, repeats in CALLS
        )
        assert abs(100 * model.score(*parts["t10k"]) - runs[0]["accuracy"]) < 1e-3, "the models differ"
        print(
            f"| {type(model).__name__} | {fit:.3f} s | {min(run['train'] for run in runs):.3f} s "
            f"| {1e3 * predict:.1f} ms | {1e3 * min(run['predict'] for run in runs):.1f} ms | {1e6 * row:.1f} µs |"
        )
