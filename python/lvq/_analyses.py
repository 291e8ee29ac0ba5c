"""The functions on a model. Those that lack code for double work on the model rounded to float."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._classifier import Classifier, Samples
from ._data import as_frame, weights_of, with_levels
from ._labels import class_names, numbered
from ._options import name_of, settings_of, with_options
from ._results import Attack, Certificates, CExport, CrossValidation, Evaluation, Picture, Report, Table, table_of
from ._running import progress_bar, threads_for

Confidence: TypeAlias = Literal["margin", "radius", "possibility", "gap"]


def _threads(model: Classifier) -> int:
    if not isinstance(model, Classifier):
        raise TypeError(
            f"this takes a model of lvq, not a {type(model).__name__}; of a pipeline, pass its last step and what the "
            "others make of X"
        )
    return threads_for(model.n_jobs)


def _required(y: ArrayLike | None) -> ArrayLike:
    if y is None:
        raise _core.DataError("this call needs the labels y")
    return y


def _figures(found: dict[str, Any], labels: dict[str, Any]) -> dict[str, Any]:
    """With the classes as the user's labels, in a table."""
    keys = ("label", "samples", "precision", "recall", "specificity", "auc")
    columns = {key: [np.nan if row[k] is None else row[k] for row in found["classes"]] for k, key in enumerate(keys)}
    columns["label"] = [labels[row[0]] for row in found["classes"]]
    return {**found, "classes": table_of(columns), "positive": labels.get(found["positive"])}


def evaluate(model: Classifier, X: Samples, y: ArrayLike, groups: ArrayLike | None = None) -> Evaluation:
    """How a fitted model does on these samples. The intervals count the rows of a group as one."""
    threads = _threads(model)
    found = _core.evaluate(model._state.model, model._data(X, _required(y), groups), threads)
    labels = {name_of(label): label for label in numbered(y)[0].tolist()}
    return Evaluation(**_figures(found, labels | dict(zip(model._state.names, model.classes_.tolist(), strict=True))))


@with_options("cross_validate")
def cross_validate(
    model: Classifier,
    X: Samples,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    **options: Any,
) -> CrossValidation:
    """Trains with the model's keywords in stratified folds, and leaves the model itself alone.

    Scaling and every search stay inside each fold. Rows of a group share a fold, as do identical rows, and those with
    the same cell in a frame's identifier. The folds' `random_state` is by default the model's.
    """
    threads = _threads(model)
    given, settings = model._training(X, y, groups), model._settings()
    folds = {key: value for key, value in settings.items() if key == "seed"} | settings_of("cross_validate", options)
    with progress_bar(model.verbose) as show:
        found = _core.cross_validate(model._name, settings, given.data, folds, weights_of(sample_weight), threads, show)
    found["predictions"] = given.classes.take(found["predictions"])
    labels = dict(zip(class_names(given.classes), given.classes.tolist(), strict=True))
    return CrossValidation(**_figures(found, labels))


@with_options("certify")
def certify(model: Classifier, X: Samples, y: ArrayLike | None = None, **options: Any) -> Certificates:
    """Proves how far each sample may change, in the data's units. Without y, the predicted labels are certified."""
    threads = _threads(model)
    radius, exact, *rest = _core.certify(
        model._state.model, model._data(X, y), settings_of("certify", options), threads
    )
    return Certificates(radius, exact.view(bool), *rest)


@with_options("attack")
def attack(model: Classifier, X: Samples, y: ArrayLike, **options: Any) -> Attack:
    """Searches for each sample's smallest change that fools the model."""
    threads = _threads(model)
    data = model._data(X, _required(y), floats=True)
    distance, examples, *rest = _core.attack(model._float_model(), data, settings_of("attack", options), threads)
    return Attack(distance, with_levels(examples, data.levels), *rest)


def confidence(model: Classifier, X: Samples, kind: Confidence = "margin") -> NDArray[np.float64]:
    """How sure each prediction is: the winner's lead from 0 to 1, its certified radius, or CBC's possibility or gap."""
    threads = _threads(model)
    return _core.confidence(model._state.model, model._data(X), kind, threads)


def reject(
    model: Classifier, X: Samples, *, rate: float | None = None, all_fail: bool = False, **thresholds: float
) -> NDArray[np.bool_]:
    """Whether each prediction is too unsure.

    Give a threshold by the name of its kind of confidence(), such as margin=0.1, or the `rate` of these samples to
    reject, which are those with the least margins. One failed test rejects, unless `all_fail` is set.
    """
    threads = _threads(model)
    if rate is not None:
        if "margin" in thresholds:
            raise _core.OptionError("give `rate` or `margin`, not both")
        thresholds["margin"] = _core.rejection_threshold(confidence(model, X), rate)
    return _core.rejected(model._state.model, model._data(X), thresholds, all_fail, threads).view(bool)


def relevances(
    model: Classifier,
    X: Samples | None = None,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    *,
    folds: int | None = None,
    random_state: int | None = None,
) -> Table:
    """The columns by falling share in the decisions, and which of their values favour each class.

    Without X they are those of the training rows. With `folds` and y, the model's training is repeated in so many
    folds, which adds each share's mean and deviation, and its best and worst rank.
    """
    threads = _threads(model)
    if folds is None and random_state is not None:
        raise _core.OptionError("`random_state` needs `folds`")
    if folds is not None and (X is None or y is None):
        raise _core.OptionError("`folds` needs X and y")
    data = None if X is None else model._data(X, y, groups, floats=True)
    flags = settings_of("cross_validate", {"folds": folds, "random_state": random_state})
    names, shares, order, favours, spreads = _core.relevances(model._float_model(), data, flags, threads)
    columns: dict[str, Any] = {"column": names if model._state.columns else range(len(names)), "share": shares}
    columns |= {f"favours_{name}": own for name, own in zip(model._state.names, favours, strict=True)}
    if spreads:
        columns |= zip(("mean", "deviation", "best_rank", "worst_rank"), zip(*spreads, strict=True), strict=True)
    return table_of({key: [cells[j] for j in order] for key, cells in columns.items()})


@with_options("explain")
def explain(model: Classifier, X: Samples, **options: Any) -> Table:
    """A row per sample: its label, the reasons, the smallest change that alters it, and whether it deserves doubt.

    For RecLVQ the reasons are the `stretches` of steps that decide, each as (begin, end, share).
    """
    threads = _threads(model)
    columns = _core.explain(model._float_model(), model._data(X, floats=True), settings_of("explain", options), threads)
    for key in ("label", "runner_up"):
        columns[key] = model.classes_.take(columns[key])
    if "changed_label" in columns:
        columns["changed_label"] = np.append(model.classes_.astype(object), [None]).take(columns["changed_label"])
    return table_of(columns, getattr(as_frame(X), "index", None))


def describe(model: Classifier) -> str:
    """What the model is, and its prototypes as a table in the data's units."""
    _threads(model)
    return _core.describe(model._float_model())


def plot(model: Classifier, X: Samples, y: ArrayLike, kind: str = "projection") -> Picture:
    """One picture: projection, prototypes, relevances, regions, margins, rejection, confusion, roc or learning."""
    threads = _threads(model)
    return Picture(*_core.picture(model._float_model(), model._data(X, _required(y), floats=True), kind, threads))


@with_options("report")
def report(
    model: Classifier, X: Samples, y: ArrayLike, groups: ArrayLike | None = None, *, title: str = "", **options: Any
) -> Report:
    """A page on how good the model is, what it relies on and where it fails. Its training data are cross-validated."""
    threads = _threads(model)
    data = model._data(X, _required(y), groups, floats=True)
    return Report(_core.report(model._float_model(), data, title, settings_of("report", options), threads))


@with_options("export")
def export_c(model: Classifier, X: Samples | None = None, y: ArrayLike | None = None, **options: Any) -> CExport:
    """The model as one C99 header. With X, the header's arithmetic is run on those samples, beside the model."""
    threads = _threads(model)
    data = None if X is None else model._data(X, y, floats=True)
    return CExport(**_core.export(model._float_model(), data, settings_of("export", options), threads))
