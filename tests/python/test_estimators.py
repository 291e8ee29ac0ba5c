import inspect
import pickle

import lvq
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

TITLES = ["GLVQ", "GRLVQ", "GMLVQ", "LocalGMLVQ", "GTLVQ", "RestrictedGTLVQ", "CBC", "RecLVQ", "AutoLVQ"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("title", TITLES)
def test_check_estimator(title, pytestconfig):
    excused = {"check_sample_weight_equivalence_on_dense_data": "batches of repeated rows are other batches"}
    model = getattr(lvq, title)(n_jobs=1, epochs=None if pytestconfig.getoption("--full") else 40)
    results = check_estimator(model, expected_failed_checks=excused, on_fail=None)
    assert len(results) > 50
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_keywords_are_the_programs_flags(program):
    keywords = {name for title in TITLES for name in inspect.signature(getattr(lvq, title)).parameters}
    flags = program("train", "--help")
    own = {"random_state", "n_jobs", "class_weight", "dtype", "verbose"}
    assert own < keywords
    assert [name for name in keywords - own if f"--{name.replace('_', '-')}" not in flags] == []
    assert "Prototypes per class" in lvq.GLVQ.__doc__
    with pytest.raises(TypeError, match="tangents"):
        lvq.GLVQ(tangents=2)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"prototypes": 0}, "`prototypes` must be"),
        ({"prototypes": 1.5}, "whole number"),
        ({"batch_size": "many"}, "`batch_size` takes"),
        ({"random_state": -1}, "`random_state`"),
        ({"squashing": "relu"}, "one of softplus"),
        ({"optimizer": "adam", "momentum": 0.5}, "`momentum` does not apply"),
        ({"class_weight": {7: 2}}, "`class_weight` names '7'"),
        ({"class_weight": "even"}, "'balanced'"),
        ({"patience": 2}, "`validation`"),
        ({"dtype": "int8"}, "`dtype`"),
        ({"n_jobs": 0}, "`n_jobs`"),
        ({"keep": ["a"]}, "data frame"),
    ],
)
def test_bad_keywords_are_named(blobs, keywords, message):
    with pytest.raises(lvq.OptionError, match=message):
        lvq.GLVQ(**keywords).fit(*blobs)


def test_parallel_search_of_a_pipeline(blobs):
    pipeline = make_pipeline(StandardScaler(), lvq.GMLVQ(epochs=20))
    grid = {"gmlvq__prototypes": [1, 2]}
    one, two = (GridSearchCV(pipeline, grid, cv=2, n_jobs=n, scoring="roc_auc_ovr").fit(*blobs) for n in (1, 2))
    assert one.best_score_ > 0.95
    assert (one.cv_results_["mean_test_score"] == two.cv_results_["mean_test_score"]).all()


def test_weights_move_the_decision(blobs):
    X, y = blobs[0][:, 1:], blobs[1] == 0
    X = X / X.std(0) + np.random.default_rng(0).normal(size=X.shape)
    usual = lvq.GLVQ().fit(X, y).predict(X).sum()
    assert lvq.GLVQ(class_weight={True: 10}).fit(X, y).predict(X).sum() > usual
    assert lvq.GLVQ().fit(X, y, sample_weight=1 + 9 * y).predict(X).sum() > usual
    costly = lvq.GLVQ(costs={True: 10}).fit(X, y)
    assert costly.predict(X).sum() > usual
    assert ((costly.decision_function(X) > 0) == costly.predict(X)).all()


def test_chunks_go_on_after_pickling(blobs):
    X, y = blobs
    names = np.array(["a", "b", "c"])[y]
    model = lvq.GMLVQ().partial_fit(X[y < 2], names[y < 2], classes=["c", "a", "b"])
    copy = pickle.loads(pickle.dumps(model))
    for each in (model, copy) * 10:
        each.partial_fit(X, names)
    assert (model.prototypes_ == copy.prototypes_).all()
    assert model.score(X, names) > 0.9
    with pytest.raises(ValueError, match="'d'"):
        model.partial_fit(X[:2], ["a", "d"])
    with pytest.raises(ValueError, match="does not apply"):
        model.set_params(optimizer="adam", momentum=0.5).fit(X, names)
    assert not hasattr(clone(model), "classes_")


@pytest.mark.parametrize("title", ["GRLVQ", "GMLVQ"])
def test_the_projection_is_where_prototypes_are_nearest(blobs, title):
    X, y = blobs
    model = getattr(lvq, title)(calibrate=False).fit(X, y)
    points, prototypes = model.transform(X), model.transform(model.prototypes_)
    nearest = np.linalg.norm(points[:, None] - prototypes, axis=2).argmin(1)
    assert (model.prototype_labels_[nearest] == model.predict(X)).all()
    assert list(model.set_output(transform="pandas").transform(X).columns) == list(model.get_feature_names_out())
    assert not hasattr(model, "predict_proba")
    assert not hasattr(lvq.GLVQ(), "transform")


def test_importances_select_columns(visits):
    selector = SelectFromModel(lvq.GMLVQ(), max_features=2, threshold=0).fit(*visits)
    assert list(selector.get_feature_names_out()) == ["age", "smoker"]
