"""Python and the program agree, and share their files."""

import io
import pickle
from pathlib import Path

import lvq
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ("--model auto --seed 3", lvq.AutoLVQ(random_state=3)),
        ("--model gmlvq --prototypes 2 --rank 2", lvq.GMLVQ(prototypes=2, rank=2)),
        ("--model gmlvq --dissimilarity angle --balance", lvq.GMLVQ(dissimilarity="angle", class_weight="balanced")),
        ("--model glvq --minkowski inf --hinge 0.2", lvq.GLVQ(minkowski=np.inf, hinge=0.2)),
        ("--model grlvq --class-weights ill=2.5", lvq.GRLVQ(class_weight={"ill": 2.5})),
        ("--model gtlvq --squashing sigmoid --slope 3", lvq.GTLVQ(squashing="sigmoid", slope=3)),
        ("--model local-gmlvq --costs ill=3 --positive well", lvq.LocalGMLVQ(costs={"ill": 3}, positive="well")),
        ("--model cbc --components 3 --epochs 30", lvq.CBC(components=3, epochs=30)),
    ],
)
def test_a_frame_gives_the_model_of_its_csv_file(program, visits, tmp_path, flags, model):
    frame, y = visits
    frame.join(y).to_csv(tmp_path / "visits.csv", index=False)
    program("train", "visits.csv", "--label-column", "outcome", "--out", "program.lvq", *flags.split())
    model.fit(frame, y).save(tmp_path / "python.lvq")
    assert (tmp_path / "python.lvq").read_bytes() == (tmp_path / "program.lvq").read_bytes()
    loaded = lvq.load(tmp_path / "program.lvq")
    assert type(loaded) is type(model)
    for each in (loaded, clone(loaded).fit(frame, y)):
        assert (each.predict_proba(frame) == model.predict_proba(frame)).all()


def test_images_give_the_model_of_their_file(program, images, tmp_path):
    X, y = images
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", y)
    program("train", "x.npy", "--labels", "y.npy", "--model", "cbc", "--epochs", 3, "--out", "program.lvq")
    lvq.CBC(epochs=3).fit(X, y).save(tmp_path / "python.lvq")
    assert (tmp_path / "python.lvq").read_bytes() == (tmp_path / "program.lvq").read_bytes()


def test_series_give_the_model_of_their_file(program, waves, tmp_path):
    X, y = waves
    rows = [":".join([*(",".join(map(str, channel)) for channel in x), str(c)]) for x, c in zip(X, y, strict=True)]
    (tmp_path / "x.ts").write_text("@problemName waves\n@classLabel true 0 1\n@data\n" + "\n".join(rows))
    program("train", "x.ts", "--model", "reclvq", "--out", "program.lvq")
    loaded = lvq.load(tmp_path / "program.lvq")
    assert (loaded.decision_function(X) == lvq.RecLVQ().fit(X, y).decision_function(X)).all()


@pytest.mark.parametrize("classes", [[-1, 2, 10], [-1.0, 2.0, 10.0], [False, True, True], ["01", "1a", "x"]])
def test_a_files_labels_have_the_type_that_pandas_reads(program, blobs, tmp_path, classes):
    frame = pd.DataFrame(blobs[0], columns=list("abcd")).assign(label=np.array(classes)[blobs[1]])
    frame.to_csv(tmp_path / "x.csv", index=False)
    program("train", "x.csv", "--model", "glvq", "--prototypes", 2, "--out", "m.lvq")
    model = lvq.load(tmp_path / "m.lvq").partial_fit(frame, frame.label)
    assert model.classes_.dtype == np.array(classes).dtype
    assert model.score(frame, frame.label) > 0.9


def test_the_analyses_are_the_programs(program, visits, tmp_path):
    frame, y = visits
    frame.join(y).to_csv(tmp_path / "visits.csv", index=False)
    model = lvq.GMLVQ(random_state=5).fit(frame, y)
    model.save(tmp_path / "m.lvq")
    flags = ("--model", "gmlvq", "--seed", 5, "--label-column", "outcome", "--json")
    for ours, theirs in (
        (lvq.evaluate(model, frame, y), program("evaluate", "m.lvq", "visits.csv", "--json")),
        (lvq.cross_validate(model, frame, y), program("cross-validate", "visits.csv", *flags)),
    ):
        assert "patient_id" in ours.grouping
        assert ours.confusion.tolist() == theirs["confusion"]
        for key in ("accuracy", "accuracy_interval", "auc", "log_loss"):
            assert getattr(ours, key) == pytest.approx(theirs[key], abs=1e-5)
    shares = program("relevances", "m.lvq", "--json")["relevances"]
    assert dict(lvq.relevances(model)[["column", "share"]].to_numpy()) == pytest.approx(shares, abs=1e-5)
    rows = pd.read_csv(io.StringIO(program("explain", "m.lvq", "visits.csv")), keep_default_na=False)
    for key in ("label", "runner_up", "reason_1", "change"):
        assert lvq.explain(model, frame)[key].tolist() == rows[key].tolist()
    program("export", "m.lvq", "--out", "m.h", "--precision", "int8")
    assert lvq.export_c(model, precision="int8").header == (tmp_path / "m.h").read_text()


def test_files_of_the_first_format_open(program):
    folder = Path(__file__).parents[1] / "fixtures" / "format-1"
    paths = sorted(folder.glob("*.lvq"))
    assert len(paths) > 10
    for path in paths:
        expected = program("predict", path, folder / "samples.npy").split()[1:]
        assert lvq.load(path).predict(np.load(folder / "samples.npy")).astype(str).tolist() == expected


def test_damaged_files_raise(blobs, tmp_path):
    model, path = lvq.GMLVQ().fit(*blobs), tmp_path / "m.lvq"
    with pytest.raises(FileNotFoundError):
        lvq.load(path)
    with pytest.raises(lvq.FileError):
        model.save(tmp_path / "absent" / "m.lvq")
    model.save(path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 211):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(OSError, match=r"m\.lvq"):
                lvq.load(path)
    with pytest.raises(lvq.FileError, match="checksum"):
        pickle.loads(pickle.dumps(model).replace(b"quadratic", b"quadratiC"))
