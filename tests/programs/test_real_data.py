"""Default options on the public data sets."""

import pytest

TABLES = ["iris", "wine", "wdbc", "segmentation", "letter", "satimage"]


def score(lvq, model, train, test):
    lvq("train", train, "--model", model, "--out", "m.lvq")
    return lvq.json("evaluate", "m.lvq", test)["accuracy"]


def table_score(lvq, data, model, name):
    return score(lvq, model, data / f"tabular/{name}_train.csv", data / f"tabular/{name}_test.csv")


@pytest.mark.parametrize(("model", "mean"), [("gmlvq", 0.91), ("local-gmlvq", 0.94)])
def test_tables(lvq, data, model, mean):
    assert sum(table_score(lvq, data, model, name) for name in TABLES) / 6 >= mean


def test_tecator(lvq, data):
    assert score(lvq, "gmlvq", data / "tecator/train.csv", data / "tecator/test.csv") >= 0.97


@pytest.mark.parametrize(("name", "accuracy"), [("wine", 0.9), ("satimage", 0.75)])
def test_cbc_on_tables(lvq, data, name, accuracy):
    assert table_score(lvq, data, "cbc", name) >= accuracy


def test_vowels(lvq, data):
    files = [data / f"sequences/JapaneseVowels_{part}.ts" for part in ("TRAIN", "TEST")]
    assert score(lvq, "reclvq", *files) >= 0.95


@pytest.mark.parametrize(
    ("name", "accuracy"), [("mnist-glvq-1", 0.828), ("mnist-cbc-0.1", 0.895), ("indian-pines", 0.86)]
)
def test_quick_reproductions(reproduce, data, name, accuracy):
    assert reproduce.json(name, "--data", data)["accuracy"] >= accuracy
