import html
import subprocess
import sys
from xml.etree import ElementTree

import lvq
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import confusion_matrix, log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline


def test_figures_are_scikit_learns(blobs):
    X, y = blobs[0], blobs[1] * 10 + 5
    model = lvq.GLVQ().fit(X[:60], y[:60])
    found, p = lvq.evaluate(model, X[60:], y[60:]), model.predict_proba(X[60:])
    assert found.log_loss == pytest.approx(log_loss(y[60:], p))
    assert found.auc == pytest.approx(roc_auc_score(y[60:], p, multi_class="ovr", average="weighted"))
    assert (found.confusion == confusion_matrix(y[60:], model.predict(X[60:]))).all()
    assert lvq.evaluate(model, X, np.where(y == 5, 0, y)).classes.label.tolist() == [5, 15, 25, 0]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_groups_share_a_fold(blobs, dtype):
    X, y = blobs
    groups, model = np.array([f"p{i // 4}" for i in range(120)]), lvq.GLVQ(dtype=dtype)
    found = lvq.cross_validate(model, X, y + 1, groups, folds=3)
    assert (pd.Series(found.fold).groupby(groups).nunique() == 1).all()
    assert len(found.fold_accuracy) == 3
    assert found.accuracy == np.mean(found.predictions == y + 1) > 0.9
    assert found.log_loss == pytest.approx(log_loss(y, found.probabilities))
    assert not hasattr(model, "classes_")
    with pytest.raises(ValueError, match="120 samples but 119 groups"):
        lvq.cross_validate(model, X, y, groups[1:])


@pytest.mark.parametrize("norm", [2, np.inf])
def test_attacks_stay_outside_the_certificates(blobs, norm):
    X, y = blobs[0], np.array(["c", "b", "a"])[blobs[1]]
    model = lvq.GMLVQ().fit(X, y)
    proved, found = lvq.certify(model, X, y, norm=norm), lvq.attack(model, X, y, norm=norm)
    assert ((proved.radius > 0) == (model.predict(X) == y)).all()
    assert (proved.radius <= found.distance).all()
    assert found.median_distance < 1.5 * proved.median_radius
    assert np.allclose(np.linalg.norm(found.examples - X, norm, axis=1), found.distance, atol=1e-3)
    assert (model.predict(found.examples) != y).all()
    assert proved.certified_accuracy(0) == proved.accuracy == model.score(X, y)


def test_attacks_leave_categories_alone(visits):
    frame, y = visits
    found = lvq.attack(lvq.GMLVQ().fit(frame, y), frame[5:9], y[5:9])
    assert found.examples[:, 1].tolist() == frame.smoker[5:9].tolist()


def test_rejection(blobs):
    X, y = blobs
    model = lvq.GLVQ().fit(X, y)
    margin, radius = lvq.confidence(model, X), lvq.confidence(model, X, "radius")
    assert (radius == lvq.certify(model, X).radius).all()
    assert lvq.reject(model, X, rate=0.1).sum() == 12
    assert (lvq.reject(model, X, margin=0.5, radius=2) == (margin < 0.5) | (radius < 2)).all()
    assert (lvq.reject(model, X, margin=0.5, radius=2, all_fail=True) == (margin < 0.5) & (radius < 2)).all()


def test_explanations(visits, waves):
    frame, y = visits
    model = lvq.AutoLVQ().fit(frame, y)
    spread = lvq.relevances(model, frame, y, folds=2)
    assert set(spread.column[:2]) == {"age", "smoker"}
    assert spread.worst_rank[:2].max() == 2
    rows = lvq.explain(model, frame[10:20], reasons=1, fixed=["children"])
    assert rows.index.tolist() == list(range(10, 20))
    assert (rows.label == model.predict(frame[10:20])).all()
    assert "reason_2" not in rows
    stretches = lvq.explain(lvq.RecLVQ().fit(*waves), waves[0][:2]).stretches[0]
    assert 0 <= stretches[0][0] < stretches[0][1] <= 24


def test_notebooks_show_text_as_text(blobs, tmp_path):
    frame = pd.DataFrame(blobs[0][:, :2], columns=["<script>a", "b&c"])
    y = np.array(["<b>x", "y", "z"])[blobs[1]]
    model = lvq.GMLVQ().fit(frame, y)
    for kind in (
        "projection",
        "prototypes",
        "relevances",
        "regions",
        "margins",
        "rejection",
        "confusion",
        "roc",
        "learning",
    ):
        picture = lvq.plot(model, frame, y, kind)
        assert ElementTree.fromstring(picture._repr_svg_()).tag.endswith("svg")
        assert "<script>a" not in picture._repr_html_()
    report = lvq.report(model, frame, y, title="<i>May")
    report.save(tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text() == report.html
    assert "cross-validation" in report.html
    for page in (report.html, report._repr_html_(), model._repr_html_(), model._repr_mimebundle_()["text/html"]):
        assert "<script>a" in html.unescape(html.unescape(page))
        assert "<script>a" not in page
        assert "<b>x" not in page


def test_export_is_checked_on_samples(blobs):
    X, y = blobs
    model = lvq.GMLVQ(dtype="float64").fit(X, y)
    found = lvq.export_c(model, X, y, name="blob", precision="int16")
    assert "blob_predict(" in found.header
    assert found.agreement > 0.98
    assert found.model_accuracy == model.score(X, y)


def test_wrong_calls_are_named(blobs):
    X, y = blobs
    model = lvq.GLVQ().fit(X, y)
    with pytest.raises(NotFittedError):
        lvq.certify(lvq.GLVQ(), X, y)
    with pytest.raises(TypeError, match="last step"):
        lvq.certify(make_pipeline(model), X, y)
    with pytest.raises(TypeError, match="it has norm, box"):
        lvq.certify(model, X, y, nrom=2)
    with pytest.raises(ValueError, match="one of"):
        lvq.plot(model, X, y, "pie")
    for function in (lvq.evaluate, lvq.certify, lvq.attack, lvq.report, lvq.plot, lvq.export_c):
        for labels in (y[:5], y[:0]):
            with pytest.raises(ValueError, match="labels"):
                function(model, X, labels)


def test_pandas_is_optional():
    code = """
import sys
sys.modules["pandas"] = None
import lvq, numpy as np
X = np.random.default_rng(0).normal(size=(60, 3))
model = lvq.GMLVQ().fit(X, X[:, 1] > 0)
assert lvq.relevances(model).column[0] == 1
assert (lvq.explain(model, X).label == model.predict(X)).all()
assert lvq.evaluate(model, X, X[:, 1] > 0).classes.samples.sum() == 60
"""
    subprocess.run([sys.executable, "-c", code], check=True)
