import datetime
import tracemalloc

import lvq
import numpy as np
import pandas as pd
import pytest


def test_float32_and_pixels_are_not_copied():
    random = np.random.default_rng(0)
    y = np.arange(2000) % 2
    for X in (random.random((2000, 784), np.float32), random.integers(0, 256, (2000, 28, 28), np.uint8)):
        X.flags.writeable = False
        tracemalloc.start()
        lvq.GLVQ(epochs=1).fit(X, y).predict(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < X.nbytes / 4


def test_the_memory_layout_does_not_matter(blobs):
    X, y = blobs[0].round(), blobs[1]
    expected = lvq.GLVQ().fit(X.astype(np.float32), y).predict_proba(X)
    forms = (
        X,
        np.asfortranarray(X),
        X.astype(int),
        X.astype(">f8"),
        X.tolist(),
        X.repeat(2, 1)[:, ::2],
        pd.DataFrame(X),
    )
    for form in forms:
        assert (lvq.GLVQ().fit(form, y).predict_proba(form) == expected).all()


@pytest.mark.parametrize("form", [np.asarray, lambda X: pd.DataFrame(X, columns=list("abcd"))])
def test_double_keeps_the_digits_that_float_would_lose(blobs, form, tmp_path):
    X, y = form(blobs[0] + 1e10), blobs[1]
    with pytest.raises(lvq.DataError, match="dtype='float64'"):
        lvq.GMLVQ().fit(X, y)
    model = lvq.GMLVQ(dtype="float64").fit(X, y)
    assert lvq.evaluate(model, X, y).accuracy > 0.9
    model.save(tmp_path / "m.lvq")
    assert (lvq.load(tmp_path / "m.lvq").predict_proba(X) == model.predict_proba(X)).all()
    assert np.median(lvq.certify(model, X, y).radius) > 0.1
    with pytest.raises(ValueError, match="more digits"):
        lvq.explain(model, X)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_nan_in_an_array_needs_gaps(blobs, dtype):
    X, y = blobs
    whole = lvq.GLVQ(dtype=dtype).fit(X, y)
    X[3, 1] = np.nan
    for call in (
        lambda: whole.predict(X),
        lambda: lvq.evaluate(whole, X, y, groups=np.arange(120) // 2),
        lambda: whole.fit(X, y),
        lambda: whole.fit(X, y, groups=np.arange(120) // 2),
        lambda: whole.predict(np.ma.masked_greater(np.nan_to_num(X), 100)),
    ):
        with pytest.raises(ValueError, match="NaN"):
            call()
    assert lvq.GLVQ(gaps=True, dtype=dtype).fit(X, y).score(X.astype(np.float32), y) > 0.9


def test_a_frames_columns_go_by_name(visits):
    frame, y = visits
    with pytest.warns(lvq.LeftOutWarning) as told:
        model = lvq.GMLVQ().fit(frame, y)
    assert [name in str(w.message) for name, w in zip(["patient_id", "seen"], told, strict=True)] == [True, True]
    assert list(model.feature_names_in_) == list(frame.columns)
    assert (model.feature_importances_[[0, 5]] == 0).all()
    assert model.prototypes_[:, 2].tolist() == ["yes", "no"]
    expected = model.predict_proba(frame)
    other = frame[["children", "ward", "smoker", "age"]].assign(outcome=y, label=1, extra="x")
    for same in (other, other.convert_dtypes(), other.astype({"ward": "category", "smoker": "category"})):
        assert (model.predict_proba(same) == expected).all()
    assert np.allclose([model.predict_proba(frame[i : i + 1])[0] for i in range(20)], expected[:20], atol=1e-5)
    assert model.score(frame.assign(ward="never seen"), y) > 0.85
    with pytest.raises(lvq.DataError, match="'age', which the model needs, is missing"):
        model.predict(frame.drop(columns="age"))
    with pytest.raises(lvq.DataError, match="pass a data frame"):
        model.predict(np.zeros((1, 6)))


def test_the_columns_roles_can_be_stated(visits):
    model = lvq.GLVQ(keep=["patient_id"], ignore=["ward"], categorical=["children"]).fit(*visits)
    assert set(lvq.relevances(model).column) == {"patient_id", "age", "smoker", "children"}
    assert model.prototypes_[0, 4] in list("0123")


def test_a_row_number_is_no_feature(blobs):
    frame = pd.DataFrame(blobs[0], columns=list("abcd"))
    frame.insert(0, "n", np.random.default_rng(0).permutation(120))
    model = lvq.GLVQ().fit(frame, blobs[1])
    assert model.feature_importances_[0] == 0
    assert (model.predict(frame.to_numpy()) == model.predict(frame)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(age=f.age.astype(object).mask(f.index == 5, "7o")), r"row 5, column 2 \('age'\)"),
        (lambda f: f.assign(age=f.age.mask(f.index == 99, np.inf)), "row 99, column 'age'"),
        (lambda f: f.rename(columns={"ward": "age"}), "same name"),
        (lambda f: f[:100], "100 samples but 160 labels"),
        (lambda f: f[:0], "empty"),
    ],
)
def test_bad_frames_are_named(visits, change, message):
    with pytest.raises(lvq.DataError, match=message):
        lvq.GLVQ().fit(change(visits[0]), visits[1])


@pytest.mark.parametrize(
    "classes",
    [
        np.array([-5, 3, 2**40]),
        np.array([1, 2, 200], np.uint8),
        np.array([1.0, 2.0, 10.0]),
        np.array(["1", "10", "2"]),
        np.array(["1.0", "2.5", "3.0"]),
        np.array(["", "NA", "a=b"]),
        np.array([b"a", b"b", b"c"]),
        np.array(["2020-01-01", "2021-01-01", "2022-01-01"], "datetime64[D]"),
        np.array([False, True, True]),
    ],
    ids=lambda classes: classes.dtype.name,
)
def test_labels_come_back_in_their_type(blobs, classes, tmp_path):
    X, y = blobs[0], classes[blobs[1]]
    model = lvq.GLVQ(prototypes=2).fit(X, y)
    model.save(tmp_path / "m.lvq")
    for each in (model, lvq.load(tmp_path / "m.lvq")):
        assert each.predict(X).dtype == y.dtype
        assert np.mean(each.predict(X) == y) == lvq.evaluate(each, X, y).accuracy > 0.9


def test_labels_may_be_objects(blobs):
    X, y = blobs
    labels = [[datetime.date(2020, 1, 1), 7, "seven"][c] for c in y]
    assert np.mean(lvq.GLVQ().fit(X, labels).predict(X) == np.array(labels)) > 0.9
    for missing in (None, np.nan, pd.NA):
        with pytest.raises(lvq.DataError, match="missing"):
            lvq.GLVQ().fit(X, [missing] + ["a", "b"] * 59 + ["a"])


def test_images(images):
    X, y = images
    model = lvq.GLVQ(epochs=5).fit(X, y)
    assert model.score(X, y) == 1
    assert np.allclose(model.decision_function(X / 255), model.decision_function(X), atol=1e-5)
    assert (model.decision_function(np.moveaxis(X, 3, 1)) == model.decision_function(X)).all()
    with pytest.raises(lvq.DataError, match="pixels up to"):
        model.predict(X.astype(np.float32))
    with pytest.raises(lvq.DataError, match="images of 8x6x3"):
        model.predict(X.transpose(0, 2, 1, 3))


@pytest.mark.parametrize("title", ["RecLVQ", "AutoLVQ"])
def test_series(waves, title):
    X, y = waves
    model = getattr(lvq, title)().fit(X, y)
    assert model.score(X, y) > 0.9
    assert (model.decision_function(list(X)) == model.decision_function(X)).all()


def test_series_of_unequal_length(waves):
    X, y = waves
    ragged = [series[:, : 16 + i % 9] for i, series in enumerate(X)]
    model = lvq.RecLVQ().fit(ragged, y)
    assert model.score(X, y) > 0.9
    assert [len(prototype) for prototype in model.prototypes_] == [2, 2]
    assert model.transform(ragged).shape == (40, len(model.get_feature_names_out()))
    assert lvq.RecLVQ().fit([series[1] for series in ragged], y).score(X[:, 1], y) > 0.9
    with pytest.raises(lvq.DataError, match="channels x steps"):
        lvq.RecLVQ().fit([series.T for series in ragged], y)
    with pytest.raises(lvq.DataError, match="RecLVQ"):
        lvq.GLVQ().fit(ragged, y)
