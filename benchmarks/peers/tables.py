#!/usr/bin/env python3
"""Five-fold means over a folder of tables, for lvq's defaults and three peers, as Markdown.

Row i is in fold i mod 5, and the class is in the column `label`. AUC is one class against the rest, weighted by
size. The loss is the log loss over that of the class shares. lvq reads each table as it is, and its seconds are
those of the whole program. The peers get medians for gaps, with an indicator, and one-hot categories.
"""

import argparse
import io
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from markdown_table import print_table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

PEERS: dict[str, Callable[[], Any]] = {
    "logistic": lambda: LogisticRegressionCV(Cs=5, cv=3, scoring="neg_log_loss", max_iter=200),
    "forest": lambda: RandomForestClassifier(200, n_jobs=-1, random_state=0),
    "lightgbm": lambda: LGBMClassifier(verbose=-1),
}

Fitted = tuple[pd.DataFrame, float]  # a column of probabilities per class, and the seconds of the fit


def by_program(program: Path, model: str, train: pd.DataFrame, test: pd.DataFrame) -> Fitted:
    with tempfile.TemporaryDirectory() as folder:

        def run(*words: str) -> str:
            return subprocess.run([program, *words], cwd=folder, capture_output=True, text=True, check=True).stdout

        train.to_csv(f"{folder}/train.csv", index=False)
        test.drop(columns="label").to_csv(f"{folder}/test.csv", index=False)
        start = time.perf_counter()
        run("train", "train.csv", "--model", model, "--out", "m.lvq")
        seconds = time.perf_counter() - start
        found = pd.read_csv(io.StringIO(run("predict", "m.lvq", "test.csv", "--probabilities")))
    return found.filter(regex="^p_").rename(columns=lambda name: name[2:]), seconds


def by_peer(name: str, train: pd.DataFrame, test: pd.DataFrame) -> Fitted:
    x = pd.read_csv(io.StringIO(pd.concat([train, test]).drop(columns="label").to_csv(index=False)))
    encode = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    start = time.perf_counter()
    model = make_pipeline(encode, PEERS[name]()).fit(x[: len(train)], train["label"].to_numpy())
    seconds = time.perf_counter() - start
    return pd.DataFrame(model.predict_proba(x[len(train) :]), columns=model.classes_), seconds


def scores(found: pd.DataFrame, truth: pd.Series, shares: pd.Series) -> list[float]:
    """Accuracy, AUC and loss of one fold."""
    p = found.reindex(columns=shares.index, fill_value=0.0).to_numpy()
    own = shares.index.get_indexer(truth)
    present, sizes = np.unique(own, return_counts=True)
    auc = np.average([roc_auc_score(own == c, p[:, c]) for c in present], weights=sizes)
    loss = np.log(np.maximum(p[np.arange(len(own)), own], 1e-15)).sum() / np.log(shares.to_numpy()[own]).sum()
    return [100 * np.mean(p.argmax(1) == own), 100 * auc, loss]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*", default=["gmlvq", "local-gmlvq", "auto", *PEERS])
    parser.add_argument("--each", action="store_true", help="also prints each table's figures")
    args = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")

    rows = []
    for model in args.models:
        means = []
        for path in sorted(args.folder.glob("*.csv*")):
            table = pd.read_csv(path, dtype=str, keep_default_na=False)
            folds = []
            for fold in range(5):
                train, test = table[table.index % 5 != fold], table[table.index % 5 == fold]
                found, seconds = (
                    by_peer(model, train, test)
                    if model in PEERS
                    else by_program(args.program.resolve(), model, train, test)
                )
                folds.append([*scores(found, test["label"], table["label"].value_counts(normalize=True)), seconds])
            means.append(np.mean(folds, axis=0))
            if args.each:
                print(model, path.name, *means[-1].round(3), flush=True)
        accuracy, auc, loss, seconds = np.mean(means, axis=0)
        worst = max(mean[3] for mean in means)
        rows.append([model, f"{accuracy:.1f}", f"{auc:.1f}", f"{loss:.3f}", f"{seconds:.2f}, {worst:.1f}"])
    print_table(["", "Accuracy", "AUC", "Loss", "Seconds per fit: mean, worst"], rows)


if __name__ == "__main__":
    main()
