import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

FIXTURES = Path(__file__).parent.parent / "fixtures"


def test_python_opens_a_model_and_can_predict_with_it(lvq, table):
    lvq("train", table, "--model", "gmlvq", "--out", "m.lvq")
    with safe_open("m.lvq", "numpy") as file:
        metadata = file.metadata()
        w, q, center, scale = map(file.get_tensor, ["prototypes", "matrices", "scaling.center", "scaling.scale"])
    fields = json.loads(metadata["fields"])
    assert (metadata["format_version"], fields["kind"]) == ("2", "lvq/quadratic")
    assert fields["feature_names"] == ["width", "noise", "mass"]
    z = (np.loadtxt(table, delimiter=",", skiprows=1, usecols=(1, 2, 3)) - center) / scale
    winners = (((z[:, None] - w) @ q.T) ** 2).sum(2).argmin(1)
    labels = [fields["class_names"][int(fields["prototype_classes"][k])] for k in winners]
    assert lvq("predict", "m.lvq", table).split()[1:] == [f"{label},{i}" for i, label in enumerate(labels)]
    rest = Path("m.lvq").read_bytes().replace(metadata["crc32"].encode(), b"", 1)
    assert f"{zlib.crc32(rest):08x}" == metadata["crc32"]


@pytest.mark.parametrize("model", sorted(FIXTURES.glob("*/*.lvq")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_files_of_every_released_format_still_open(lvq, model):
    labels = model.with_suffix(".csv").read_text().split()[1:]
    data = "table.txt" if model.name.startswith("table-") else "samples.npy"
    found = lvq("predict", model, model.parent / data, "--margin").split()[1:]
    assert len(found) == len(labels) > 0
    for now, then in zip(found, labels, strict=True):
        assert now.split(",")[0] == then.split(",")[0]
        assert float(now.split(",")[1]) == pytest.approx(float(then.split(",")[1]), abs=1e-3)


def test_there_is_a_fixture_of_each_kind():
    kinds = set()
    for path in FIXTURES.glob("*/*.lvq"):
        with safe_open(path, "numpy") as file:
            kinds.add(json.loads(file.metadata()["fields"])["kind"])
    assert len(kinds) == 13
