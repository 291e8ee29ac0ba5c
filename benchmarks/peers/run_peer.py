#!/usr/bin/env python3
"""Runs one peer on MNIST in batches of 128, and prints JSON: null if the peer lacks the model.

Without --epochs it gives samples per second in training and prediction; with it, the test accuracy.
Each peer is imported only when it runs, so that a process's time holds its own start-up alone.
"""

import argparse
import gzip
import importlib
import json
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

BATCH = 128
Array = np.ndarray[Any, Any]


@dataclass
class Peer:
    train: Callable[[Array, float], object]  # on these rows, at this share of the full rate
    predict: Callable[[Array], Any]
    rows_per_call: int = BATCH
    block: int = 2048


def mnist(folder: Path, part: str) -> tuple[Array, Array]:
    def read(name: str, offset: int) -> Array:
        return np.frombuffer(
            gzip.decompress((folder / f"mnist/{part}-{name}-ubyte.gz").read_bytes()), np.uint8, offset=offset
        )

    return read("images-idx3", 16).reshape(-1, 784) / np.float32(255), read("labels-idx1", 8).astype(np.int64)


def start_points(x: Array, y: Array, count: int) -> Array:
    return np.concatenate([x[y == c].mean(0, keepdims=True) if count == 1 else x[y == c][:count] for c in range(10)])


def torch_peer(name: str, count: int, x: Array, y: Array, prototorch: bool) -> Peer | None:
    import torch
    import torch_models

    torch.set_num_threads(os.cpu_count() or 1)
    torch.set_flush_denormal(True)
    points = torch.tensor(start_points(x, y, count), requires_grad=True)
    model = torch_models.BUILDERS[name](points)
    margins = torch_models.relative_difference
    if prototorch:
        from prototorch.core import distances, losses

        if name == "local-gmlvq":
            model.parameters[1] = model.parameters[1].detach().transpose(1, 2).contiguous().requires_grad_()
        measure = {
            "glvq": distances.squared_euclidean_distance,
            "gmlvq": distances.omega_distance,
            "local-gmlvq": distances.lomega_distance,
        }.get(name)
        if measure is None:
            return None
        model.costs = lambda batch: measure(batch, *model.parameters)
        model.block = BATCH  # its distances hold samples x prototypes x features

        def margins(costs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
            return losses.glvq_loss(costs, labels, torch.arange(10).repeat_interleave(count))

    rates = [5e-3] + [1e-4] * (len(model.parameters) - 1)
    groups = [{"params": [points]}, {"params": model.parameters[1:]}]
    optimizer = torch.optim.Adam([group for group in groups if group["params"]], fused=True)
    samples, classes = torch.from_numpy(x), torch.from_numpy(y)

    def train(rows: Array, share: float) -> None:
        for group, rate in zip(optimizer.param_groups, rates, strict=False):
            group["lr"] = share * rate
        chosen = torch.from_numpy(rows)
        optimizer.zero_grad()
        torch.nn.functional.softplus(
            margins(model.costs(samples.index_select(0, chosen)), classes[chosen]), beta=10
        ).mean().backward()
        optimizer.step()
        with torch.no_grad():
            model.constrain()

    def predict(batch: Array) -> Any:
        with torch.inference_mode():
            return model.costs(torch.from_numpy(batch)).argmin(1).numpy() // count

    return Peer(train, predict, block=model.block)


def sklvq_peer(name: str, count: int, x: Array, y: Array, epochs: int | None) -> Peer | None:
    """It has only `fit`, which starts anew: a call is a few batches, or the whole run."""
    import sklearn.base
    import sklearn.utils.validation
    import sklvq

    # Its order of base classes breaks the tags of scikit-learn 1.6, the oldest that lvq takes.
    sklearn.utils.validation.get_tags = lambda _: sklearn.base.BaseEstimator().__sklearn_tags__()
    kind = {"glvq": sklvq.GLVQ, "gmlvq": sklvq.GMLVQ, "local-gmlvq": sklvq.LGMLVQ}.get(name)
    if kind is None:
        return None
    steps = {"glvq": 0.1, "gmlvq": np.array([0.1, 1e-3]), "local-gmlvq": np.array([0.1, 1e-3])}[name]
    model = kind(
        prototype_n_per_class=count,
        activation_type="soft+",
        activation_params={"beta": 10},
        solver_params={"max_runs": epochs or 1, "batch_size": BATCH, "step_size": steps},
        random_state=0,
        **({"relevance_n_components": 32} if name == "local-gmlvq" else {}),
    )
    return Peer(
        lambda rows, _: model.fit(x[rows], y[rows]), model.predict, len(x) * epochs if epochs else 8 * BATCH, 256
    )


def lvq_peer(name: str, count: int, x: Array, y: Array, epochs: int | None) -> Peer | None:
    """The vector models through our own package. A call is a whole `fit`, of five epochs as in C++."""
    lvq: Any = importlib.import_module("lvq")  # only the built package has stubs for its classes
    makers: dict[str, Callable[..., Any]] = {
        "glvq": lvq.GLVQ,
        "gmlvq": lvq.GMLVQ,
        "local-gmlvq": partial(lvq.LocalGMLVQ, rank=32),
        "gtlvq": partial(lvq.GTLVQ, tangents=12),
    }
    if name not in makers:
        return None
    model = makers[name](prototypes=count, epochs=epochs or 5, batch_size=BATCH)
    return Peer(lambda *_: model.fit(x, y), model.predict, len(x) * (epochs or 5), len(x) - 1)


def rate(work: Callable[[], object], samples: int) -> float:
    """After one call to warm up."""
    work()
    start, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < 1:
        work()
        done += samples
    return done / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["python", "pytorch", "prototorch", "sklvq"])
    parser.add_argument("case", help="such as glvq-128 or cbc-cnn")
    parser.add_argument("data", type=Path)
    parser.add_argument("--epochs", type=int)
    args = parser.parse_args()
    name, _, suffix = args.case.rpartition("-")
    name, count = name or suffix, int(suffix) if suffix.isdigit() else 1
    x, y = mnist(args.data, "train")
    whole_fits = {"python": lvq_peer, "sklvq": sklvq_peer}
    peer = (
        whole_fits[args.peer](name, count, x, y, args.epochs)
        if args.peer in whole_fits
        else torch_peer(name, count, x, y, args.peer == "prototorch")
    )
    random = np.random.default_rng(0)
    if peer is None:
        print("null")
    elif args.epochs is None:
        train = rate(lambda: peer.train(random.integers(len(x), size=peer.rows_per_call), 1), peer.rows_per_call)
        predict = rate(lambda: peer.predict(x[random.integers(len(x) - peer.block) :][: peer.block]), peer.block)
        print(json.dumps({"train": train, "predict": predict}))
    else:
        order = np.concatenate(
            [random.permutation(len(x)) for _ in range(1 if args.peer in whole_fits else args.epochs)]
        )
        for first in range(0, len(order), peer.rows_per_call):
            peer.train(order[first : first + peer.rows_per_call], (1 + math.cos(math.pi * first / len(order))) / 2)
        x, y = mnist(args.data, "t10k")
        labels = np.concatenate([peer.predict(x[i : i + peer.block]) for i in range(0, len(x), peer.block)])
        print(json.dumps({"accuracy": float((labels == y).mean())}))


if __name__ == "__main__":
    main()
