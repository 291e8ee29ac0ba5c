import csv
import io
import os
import pty
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

MODELS = ["glvq", "grlvq", "gmlvq", "local-gmlvq", "gtlvq", "restricted-gtlvq", "cbc", "reclvq --channels 3"]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_a_table(lvq, table, model):
    lvq("train", table, "--model", *model.split(), "--out", "m.lvq")
    result = lvq.json("evaluate", "m.lvq", table)
    assert result["accuracy"] > 0.95
    assert [c["label"] for c in result["classes"]] == ["a", "b", "c"]
    assert sum(map(sum, result["confusion"])) == 90


def test_cbc_finds_a_class_at_the_centre_of_a_table(lvq):
    labels = np.arange(300) % 3
    x = np.random.default_rng(0).normal(size=(300, 2)) + 8 * labels[:, None]
    np.savetxt("line.csv", np.c_[x, labels], fmt="%g", delimiter=",", header="u,v,label", comments="")
    assert lvq.json("cross-validate", "line.csv", "--model", "cbc")["accuracy"] > 0.99


def test_prediction_matches_columns_by_name_and_adds_columns(lvq, table):
    lvq("train", table, "--model", "gmlvq", "--calibrate", "--out", "m.lvq")
    Path("new.csv").write_text("mass;remark;noise;width\n6000;x;0,1;0\n0;x;0,1;0,006\n0;x;0,1;0,003\n")
    assert lvq("predict", "m.lvq", "new.csv").startswith("label\nc\nb\n")
    flags = ["--prototype", "--margin", "--radius", "--probabilities", "--reject-rate", 0.34]
    first, _, unsure = rows(lvq("predict", "m.lvq", "new.csv", *flags))
    assert list(first) == ["label", "prototype", "margin", "radius", "rejected", "p_a", "p_b", "p_c"]
    assert (first["prototype"], first["rejected"], unsure["rejected"]) == ("2", "0", "1")
    assert float(first["p_c"]) > 0.9
    assert float(first["radius"]) > float(unsure["radius"]) > 0


def test_labels_stay_text_in_csv(lvq):
    Path("t.csv").write_text('x,label\n0,"a,""b"""\n0.1,"a,""b"""\n5,=1+1\n5.1,=1+1\n')
    lvq("train", "t.csv", "--model", "glvq", "--out", "m.lvq")
    assert [row["label"] for row in rows(lvq("predict", "m.lvq", "t.csv"))][1:3] == ['a,"b"', "'=1+1"]


def test_cross_validation_and_search(lvq, table):
    result = lvq.json("cross-validate", table, "--model", "glvq", "--folds", 3, "--repeats", 2)
    assert len(result["folds"]) == 6
    assert result["accuracy"] == pytest.approx(sum(result["folds"]) / 6)
    assert lvq.json("cross-validate", table, "--model", "glvq", "--search-prototypes", "1,2")["accuracy"] > 0.95


def test_certify(lvq, make_images):
    images = make_images("train", 40, 8, 1)
    lvq("train", *images, "--model", "gtlvq", "--tangents", 2, "--epochs", 5, "--out", "m.lvq")
    free = lvq.json("certify", "m.lvq", *images, "--epsilon", 0.5)
    boxed = lvq.json("certify", "--box", -0.0, 1, "m.lvq", *images, "--epsilon", 50)
    assert (free["certified_accuracy"], boxed["certified_accuracy"]) == (1, 0)
    assert (free["exact"], boxed["exact"]) == (True, False)
    assert free["hypothesis_margin"]["median"] <= free["median_radius"] <= boxed["median_radius"]
    assert lvq.json("certify", "m.lvq", *images, "--epsilon", 0.1, "--norm", "inf")["median_radius"] < 0.5
    assert len(rows(lvq("certify", "m.lvq", *images, "--epsilon", 0.5, "--each"))) == 40


def test_the_margin_error_takes_epsilon_only_in_the_same_norm(lvq, table):
    lvq("train", table, "--model", "gmlvq", "--out", "m.lvq")
    command = ["certify", "m.lvq", table, "--epsilon", 0.001]
    assert "margin_error" not in lvq.json(*command)["hypothesis_margin"]
    assert lvq.json(*command, "--margin", 99)["hypothesis_margin"]["margin_error"] == 1
    assert "between 0 and 1" in lvq.error("predict", "m.lvq", table, "--reject-margin", 50)


def test_pixels_in_another_range_are_refused(lvq, make_images):
    images, *labels = make_images("train", 20, 8, 1)
    flat = np.load(images).reshape(20, -1)
    np.save("flat.npy", flat)
    np.save("divided.npy", flat / 255)
    lvq("train", images, *labels, "--model", "glvq", "--epochs", 1, "--out", "m.lvq")
    assert lvq("predict", "m.lvq", "divided.npy") == lvq("predict", "m.lvq", images)
    assert "divided by 255" in lvq.error("predict", "m.lvq", "flat.npy")
    lvq("train", "flat.npy", *labels, "--model", "glvq", "--epochs", 1, "--out", "m.lvq")
    assert "divided by 255" in lvq.error("predict", "m.lvq", images)


def test_export_compiles(lvq, table):
    lvq("train", table, "--model", "gtlvq", "--out", "m.lvq")
    lvq("export", "m.lvq", "--out", "m.h", "--name", "scale")
    Path("main.c").write_text(
        '#include "m.h"\nint main(void) { float x[] = {0, 0, 6000}; return *scale_labels[scale_predict(x)]; }\n'
    )
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c"], check=True)
    assert subprocess.run(["./a.out"], check=False).returncode == ord("c")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a command"),
        ("train table.csv --model svm --out m", "svm"),
        ("train none.csv --model glvq --out m", "none.csv"),
        ("train table.csv --model glvq --rank 2 --out m", "--rank does not apply"),
        ("train table.csv --model gmlvq --rank 9 --out m", "rank"),
        ("train table.csv --model glvq --squashing identity --slope 2 --out m", "--slope"),
        ("train table.csv --model gtlvq --optimizer lbfgs --out m", "L-BFGS"),
        ("train table.csv --model glvq --epochs many --out m", "--epochs"),
        ("train table.csv --model glvq --out table.csv", "overwrite"),
        ("train table.csv --model glvq --out no/folder", "cannot write"),
        ("predict table.csv table.csv", "not a model file"),
    ],
)
def test_a_mistake_is_one_line(lvq, table, arguments, cause):
    before = Path(table).read_bytes()
    assert cause in lvq.error(*arguments.split())
    assert (os.listdir(), Path(table).read_bytes()) == ([table], before)


def test_ctrl_c_saves_beside_the_output_and_resumes_to_the_same_model(lvq, table):
    command = ["train", table, "--model", "gmlvq", "--epochs", "30000", "--batch-size", "8", "--out", "m.lvq"]
    command += ["--pull", "1", "--no-calibrate"]  # without inner folds, the first bar is that of the run itself
    Path("m.lvq").write_text("earlier")
    Path("m.interrupted.lvq").write_text("earlier")
    screen, terminal = pty.openpty()
    with subprocess.Popen([lvq.path, *command], stderr=terminal) as process:
        bar = os.read(screen, 200).decode()
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert all(word in bar for word in ("loss", "accuracy", "left"))
    assert Path("m.lvq").read_text() == Path("m.interrupted.lvq").read_text() == "earlier"
    assert "differs" in lvq.error(*command, "--resume", "m.interrupted-2.lvq", "--prototypes", 2)
    lvq(*command, "--resume", "m.interrupted-2.lvq")
    resumed = Path("m.lvq").read_bytes()
    lvq(*command)
    assert Path("m.lvq").read_bytes() == resumed


@pytest.mark.parametrize(("name", "accuracy"), [("circle", 0.96), ("spiral", 0.975)])
def test_toy_experiments(reproduce, name, accuracy):
    assert reproduce.json(name)["accuracy"] >= accuracy
