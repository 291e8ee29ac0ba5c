#!/usr/bin/env python3
"""The yardstick for `imagenet-cbc`: logistic regression on the means of the maps that features.py wrote.

pip install scikit-learn
baseline.py DATA_DIR/imagenet
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import top_k_accuracy_score


def pooled(folder: Path, part: str) -> tuple[NDArray[np.float32], list[str]]:
    maps = np.load(folder / f"{part}_features.npy", mmap_mode="r")
    labels = (folder / f"{part}_labels.txt").read_text(encoding="utf-8").splitlines()
    return maps.mean(axis=(1, 2), dtype=np.float32), labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    model = LogisticRegressionCV(Cs=[0.01, 0.1, 1, 10], cv=3, scoring="accuracy", max_iter=1000)
    model.fit(*pooled(folder, "train"))
    x, y = pooled(folder, "test")
    for k in (1, 5):
        print(f"top {k}: {top_k_accuracy_score(y, model.predict_proba(x), k=k, labels=model.classes_):.4f}")


if __name__ == "__main__":
    main()
