"""These tests run against the installed package; scripts/wheel check installs it."""

import json
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="runs check_estimator with the default epochs")


@pytest.fixture
def program(tmp_path):
    def run(*arguments):
        command = [Path(sysconfig.get_path("scripts")) / "lvq", *map(str, arguments)]
        out = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
        return json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def blobs():
    random = np.random.default_rng(1)
    y = np.arange(120) % 3
    return (random.normal(size=(120, 4)) + 3 * np.eye(4)[y]) * [1, 10, 100, 1], y


@pytest.fixture
def visits():
    """Age and smoking decide. Each patient has two rows."""
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "patient_id": np.repeat(1000 + 7 * np.arange(80), 2),
            "age": random.normal(55, 10, 160).round(1),
            "smoker": random.choice(["yes", "no"], 160),
            "ward": random.choice(["north, old", 'the "new" one', "Süd", None], 160),
            "children": random.integers(0, 4, 160),
            "seen": pd.date_range("2020-01-01", periods=160),
        }
    )
    y = pd.Series(np.where(frame.age + 12 * (frame.smoker == "yes") > 61, "ill", "well"), name="outcome")
    frame.loc[::17, "age"] = np.nan
    return frame, y


@pytest.fixture
def waves():
    """In aeon's order; the second channel's frequency is the class."""
    random = np.random.default_rng(3)
    y = np.arange(40) % 2
    X = 0.1 * random.normal(size=(40, 2, 24))
    X[:, 1] += np.sin(np.arange(24) * (0.3 + 0.9 * y[:, None]) + random.uniform(0, 6, (40, 1)))
    return X, y


@pytest.fixture
def images():
    random = np.random.default_rng(4)
    y = np.arange(60) % 2
    X = random.integers(0, 100, (60, 6, 8, 3), dtype=np.uint8)
    X[y == 1, 2] += 150
    return X, y
