"""relevances, explain and describe, on the demo's table."""

import csv
import io
import subprocess
from pathlib import Path

import pytest
from conftest import BIN

FORMAT_1 = Path(__file__).parent.parent / "fixtures/format-1"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def patients(lvq):
    text = subprocess.run([BIN / "lvq-demo"], capture_output=True, text=True, check=True).stdout
    Path("patients.csv").write_text(text)
    lvq("train", "patients.csv", "--model", "gmlvq", "--out", "m.lvq")
    return rows_of(text)


@pytest.mark.parametrize("data", [[], ["patients.csv"]])
def test_the_planted_markers_come_first(lvq, patients, data):
    found = lvq.json("relevances", "m.lvq", *data)
    assert set(found["relevances"]) == set(patients[0]) - {"patient_id", "diagnosis"}
    assert list(found["relevances"])[:4] == ["glucose", "bmi", "smoking", "age"]
    assert sum(found["relevances"].values()) == pytest.approx(1)
    assert (found["favours"]["ill"]["glucose"], found["favours"]["ill"]["smoking"]) == ("high", "current")
    assert lvq("relevances", "m.lvq", *data).splitlines()[1].split()[::3] == ["glucose", "high"]


@pytest.mark.usefixtures("patients")
def test_folds_and_irma(lvq):
    found = lvq.json("relevances", "m.lvq", "patients.csv", "--folds", 3, "--irma", "--irma-rounds", 2)
    assert found["spread"]["glucose"]["ranks"] == [1, 1]
    first, second = found["irma"]
    assert first["balanced_accuracy"] > 0.75 > second["balanced_accuracy"]
    assert next(iter(first["relevances"])) == "glucose"
    assert "DATA" in lvq.error("relevances", "m.lvq", "--folds", 3)
    assert "--irma" in lvq.error("relevances", "m.lvq", "--irma-rounds", 3)


def test_changes_work_as_printed(lvq, patients):
    explained = rows_of(lvq("explain", "m.lvq", "patients.csv", "--fixed", "age,pulse"))
    assert [row["patient_id"] for row in explained] == [row["patient_id"] for row in patients]
    assert [row["label"] for row in explained] == [
        row["label"] for row in rows_of(lvq("predict", "m.lvq", "patients.csv"))
    ]
    changed = [(patient, row) for patient, row in zip(patients, explained, strict=True) if row["change"]]
    assert len(changed) > 390
    for patient, row in changed:
        for cell in row["change"].split("; "):
            column, before, _, after = cell.replace(":", "").split()
            assert column in {"bmi", "glucose", "pressure", "crp"}
            assert float(patient[column]) == float(before)
            patient[column] = after
    Path("changed.csv").write_text("\n".join(",".join(row) for row in [patients[0], *(p.values() for p, _ in changed)]))
    for (_, row), now in zip(changed, rows_of(lvq("predict", "m.lvq", "changed.csv")), strict=True):
        assert row["label"] != now["label"] == row["changed_label"]
    assert "--fixed" in lvq.error("explain", "m.lvq", "patients.csv", "--fixed", "height")


def test_a_value_in_the_wrong_unit_is_flagged(lvq, patients):
    patients[1]["pulse"] = "4200"
    Path("new.csv").write_text("\n".join(",".join(row) for row in [patients[0], *(p.values() for p in patients[:2])]))
    flags = [(row["far"], row["far_column"]) for row in rows_of(lvq("explain", "m.lvq", "new.csv"))]
    assert flags == [("0", ""), ("1", "pulse")]


@pytest.mark.usefixtures("patients")
def test_describe(lvq):
    found = lvq.json("describe", "m.lvq")
    assert (found["model"], found["classes"]) == ("gmlvq", ["ill", "well"])
    ill, well = (prototype["values"] for prototype in found["prototypes"])
    assert 80 < well["glucose"] < 105 < ill["glucose"] < 140
    assert ill["smoking"] == "current"
    assert [column["type"] for column in found["columns"][:2]] == ["number", "category"]
    assert f"{ill['glucose']:g}" in lvq("describe", "m.lvq")


@pytest.mark.parametrize("name", ["gmlvq", "gtlvq", "glvq-maximum-norm", "cbc-gaussian"])
def test_files_of_format_1(lvq, name):
    model = FORMAT_1 / f"{name}.lvq"
    found = lvq.json("relevances", model)
    assert (found["source"], sum(found["relevances"].values())) == ("prototypes", pytest.approx(1))
    assert lvq.json("describe", model)["prototypes"]
    explained = rows_of(lvq("explain", model, FORMAT_1 / "samples.npy"))
    assert [row["label"] for row in explained] == [
        row["label"] for row in rows_of((FORMAT_1 / f"{name}.csv").read_text())
    ]
    assert "far" not in explained[0]
