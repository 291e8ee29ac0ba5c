"""`lvq export` and `lvq train --max-model-bytes`."""

import json
import re
import subprocess
from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1"


def exit_status_of(statements):
    Path("main.c").write_text(f'#include "m.h"\nint main(void) {{ {statements} }}\n')
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c"], check=True)
    return subprocess.run(["./a.out"], check=False).returncode


@pytest.mark.parametrize("precision", ["float", "int16", "int8"])
def test_check_reports_and_the_header_runs(lvq, table, precision):
    lvq("train", table, "--model", "gmlvq", "--out", "m.lvq")
    found = lvq.json("export", "m.lvq", "--out", "m.h", "--name", "scale", "--precision", precision, "--check", table)
    assert (found["samples"], found["agreement"], found["out_of_range"]) == (90, 1, 0)
    assert found["accuracy"] == found["model_accuracy"] == lvq.json("evaluate", "m.lvq", table)["accuracy"]
    assert 0 < found["bytes"] < found["all_bytes"] < 400
    statements = "float x[scale_FEATURES] = {0}; x[scale_COLUMN_mass] = 6000; return *scale_predict_label(x);"
    assert exit_status_of(statements) == ord("c")
    if precision != "float":
        code = re.sub(r"/\*.*?\*/|#include.*?\n", "", Path("m.h").read_text(), flags=re.DOTALL)
        assert not re.search(r"[/%]|double", code)


def test_standard_output_holds_the_header_alone(lvq, table):
    lvq("train", table, "--model", "glvq", "--out", "m.lvq")
    lvq("export", "m.lvq", "--out", "m.h")
    done = lvq.run("export", "m.lvq", "--out", "-", "--json")
    assert done.stdout == Path("m.h").read_text()
    assert json.loads(done.stderr)["bytes"] > 0


def test_mistakes(lvq, table):
    lvq("train", table, "--model", "glvq", "--out", "m.lvq")
    assert "overwrite" in lvq.error("export", "m.lvq", "--out", table, "--check", table)
    assert "int16" in lvq.error("export", "m.lvq", "--out", "m.h", "--precision", "int4")
    assert "--check" in lvq.error("export", "m.lvq", "--out", "m.h", "--label-column", "label")
    assert "none.csv" in lvq.error("export", "m.lvq", "--out", "m.h", "--check", "none.csv")
    assert not Path("m.h").exists()
    assert "smallest model" in lvq.error("train", table, "--max-model-bytes", 20, "--out", "n.lvq")
    assert "does not apply" in lvq.error("train", table, "--model", "glvq", "--max-model-bytes", 900, "--out", "n.lvq")


@pytest.mark.parametrize("name", ["glvq-maximum-norm", "grlvq", "gmlvq", "restricted-gtlvq", "cbc-cosine"])
def test_files_of_format_1_get_flags_from_data(lvq, name):
    model, samples = FORMAT_1 / f"{name}.lvq", FORMAT_1 / "samples.npy"
    done = lvq.run("export", model, "--out", "m.h", "--precision", "int16", "--check", samples, "--json")
    assert json.loads(done.stdout)["agreement"] == 1
    assert "--doubt-from" in done.stderr
    assert exit_status_of("return model_HAS_DOUBT;") == 0
    Path("labels.txt").write_text("\n".join(lvq("predict", model, samples).split()[1:]) + "\n")
    lvq("export", model, "--out", "m.h", "--precision", "int16", "--doubt-from", samples, "--labels", "labels.txt")
    assert exit_status_of("float x[9] = {1e6f}; model_assessment a; model_assess(x, &a); return a.unlike;") == 1


@pytest.mark.parametrize("name", ["banana", "horse_colic", "vowel", "wine_quality_red"])
@pytest.mark.parametrize("model", ["gmlvq", "local-gmlvq", "gtlvq"])
def test_agreement_on_tables(lvq, data, name, model):
    table = data / f"tables/{name}.csv.gz"
    # With one line for each of banana's classes, the two collapse into one, and every call is a tie.
    count = 4 if (name, model) == ("banana", "gtlvq") else 1
    lvq("train", table, "--model", model, "--prototypes", count, "--pull", 4, "--out", "m.lvq")
    for precision, least in (("int16", 0.995), ("int8", 0.98)):
        found = lvq.json("export", "m.lvq", "--out", "m.h", "--precision", precision, "--check", table)
        assert found["agreement"] >= least


def test_letter_in_32_kb(lvq, data):
    lvq("train", data / "tabular/letter_train.csv", "--max-model-bytes", 32000, "--out", "m.lvq")
    test = data / "tabular/letter_test.csv"
    found = lvq.json("export", "m.lvq", "--out", "m.h", "--precision", "int8", "--check", test)
    assert found["bytes"] <= 32000
    assert found["accuracy"] >= 0.971
