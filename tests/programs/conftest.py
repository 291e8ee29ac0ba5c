"""The programs, run as a user runs them."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BIN = Path(os.environ["LVQ_BIN_DIR"])


class Program:
    def __init__(self, name):
        self.path = BIN / name

    def run(self, *arguments):
        return subprocess.run([self.path, *map(str, arguments)], capture_output=True, text=True, check=False)

    def __call__(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def error(self, *arguments):
        """A mistake is one line and status 1."""
        done = self.run(*arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        return done.stderr


@pytest.fixture
def lvq():
    return Program("lvq")


@pytest.fixture
def reproduce():
    return Program("lvq-reproduce")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    if not os.environ.get("LVQ_DATA_DIR"):
        pytest.skip("LVQ_DATA_DIR is not set")
    return Path(os.environ["LVQ_DATA_DIR"])


@pytest.fixture
def table():
    """Three classes that differ in `width` and `mass`, which have very different units."""
    rng = np.random.default_rng(1)
    rows = ["id,width,noise,mass,label"]
    for i in range(90):
        width, noise, mass = rng.normal(size=3) + np.array([6 * (i % 3 == 1), 0, 6 * (i % 3 == 2)])
        rows.append(f"{i},{width / 1000:.7f},{noise:.3f},{mass * 1000:.1f},{'abc'[i % 3]}")
    Path("table.csv").write_text("\n".join(rows) + "\n")
    return "table.csv"


@pytest.fixture
def make_images():
    def make(prefix, count, side, channels):
        """Noise with a bright bar whose direction is the label."""
        labels = np.arange(count) % 2
        images = np.random.default_rng(count).integers(0, 60, (count, side, side, channels), dtype=np.uint8)
        images[labels == 0, side // 3 : side // 2, :, 0] = 255
        images[labels == 1, :, side // 3 : side // 2, -1] = 255
        Path(prefix).parent.mkdir(exist_ok=True)
        np.save(f"{prefix}_images.npy", images)
        np.save(f"{prefix}_labels.npy", labels)
        return f"{prefix}_images.npy", "--labels", f"{prefix}_labels.npy"

    return make
