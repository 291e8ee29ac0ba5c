"""What every model is in Python: a scikit-learn classifier around a model of the library."""

import html
import os
import types
import warnings
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.exceptions import NotFittedError

from . import _core
from ._data import Layout, array_data, as_frame, frame_array, frame_data, has_names, weights_of, with_levels
from ._labels import class_names, classes_from, numbered, type_note
from ._options import Setting, keywords_from, name_of, options_of, settings_of
from ._running import progress_bar, threads_for

Samples: TypeAlias = Any  # an array, a data frame, or a list of series
Path: TypeAlias = str | os.PathLike[str]
Own = TypeVar("Own", bound="Classifier")

CLASSES: dict[str, type["Classifier"]] = {}  # by the catalog's name


class LeftOutWarning(UserWarning):
    """Training made something else of a frame's column than a feature, or than its type suggests."""


class Fitted(NamedTuple):
    model: _core.Model
    names: list[str]  # of the classes
    columns: list[str]  # that the model takes; none if it was trained on an array
    features: int  # their number; 0 for series of any length
    sources: list[int]  # their places among the columns of training, if those were a frame's
    layout: Layout

    @staticmethod
    def of(model: _core.Model, sources: list[int]) -> "Fitted":
        facts = model.facts()
        series = facts.series or "series" in model.notes or (None if facts.chosen_by == "auto" else False)
        layout = Layout(model.is_double, bool(facts.feature_names), facts.image, series, series is not False, False)
        return Fitted(model, facts.classes, facts.feature_names, facts.features, sources, layout)


class Training(NamedTuple):
    data: _core.Data
    classes: NDArray[Any]
    columns: list[Any] | None  # of a frame
    series: bool


class _IfProbabilities:
    """A method that hasattr() finds only where it works, as scikit-learn expects."""

    def __init__(self, method: Callable[[Any, Samples], NDArray[np.float64]]) -> None:
        self.method = method
        self.__doc__ = method.__doc__

    def __get__(self, model: Any, owner: Any = None) -> Callable[[Samples], NDArray[np.float64]]:
        if model is None:
            return self.method  # type: ignore[return-value]
        fitted = model.__dict__.get("_fitted")
        expected = model._name != "reclvq" if model.calibrate is None else model.calibrate
        if not (fitted.model.has_probabilities() if fitted else expected):
            raise AttributeError("the model has no probabilities: train it with calibrate=True")
        return types.MethodType(self.method, model)


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The base of all models."""

    _name: ClassVar[str]
    classes_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def fit(
        self: Own, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Own:
        """Trains anew. No inner split separates rows of the same group. If it raises, the model stays as it was."""
        return self._start(self._training(X, y, groups), sample_weight, chunk=False)

    def partial_fit(
        self: Own, X: Samples, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Own:
        """Trains on one chunk. The first fixes the scaling and the classes, which `classes` lists if it lacks some."""
        if not self.__sklearn_is_fitted__():
            return self._start(self._training(X, y, classes=classes), sample_weight, chunk=True)
        if classes is not None and set(numbered(classes, "classes")[0]) != set(self.classes_):
            raise _core.DataError(f"`classes` differs from the model's classes, {self.classes_}")
        data = self._data(X, y, known=True)
        with progress_bar(self.verbose) as show:
            self._state.model.learn(self._settings(), data, weights_of(sample_weight), threads_for(self.n_jobs), show)
        return self

    def predict(self, X: Samples) -> NDArray[Any]:
        """Each sample's label, in the type of the labels of training."""
        positions = self._state.model.predict(self._data(X), threads_for(self.n_jobs))
        return self.classes_.take(positions)

    @_IfProbabilities
    def predict_proba(self, X: Samples) -> NDArray[np.float64]:
        """A column for each of `classes_`. Models of tables have them by default, and all with calibrate=True."""
        return self._state.model.probabilities(self._data(X), threads_for(self.n_jobs))

    def decision_function(self, X: Samples) -> NDArray[np.float64]:
        """A column per class, highest for the predicted one; of two classes, the second's lead alone."""
        scores = self._state.model.scores(self._data(X), threads_for(self.n_jobs))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def save(self, path: Path, *, keep_state: bool = False) -> None:
        """Writes the file that C++ and the program read. `keep_state` adds the optimizer's, for partial_fit."""
        self._state.model.save(path, keep_state)

    @property
    def prototypes_(self) -> Any:
        """In the data's columns and units: a row each, or for series a list of channels x steps. CBC's components."""
        arrays = self._state.model.prototypes()[0]
        if self._state.model.facts().series:
            return [steps.T for steps in arrays]
        return self._spread(with_levels(arrays[0], self._state.model.facts().levels), np.nan)

    @property
    def prototype_labels_(self) -> NDArray[Any]:
        """Each prototype's class."""
        positions = self._state.model.prototypes()[1]
        if not positions:
            raise AttributeError("the components of a CBC belong to no class")
        return self.classes_.take(positions)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share in the decisions. They sum to 1; see relevances()."""
        try:
            return self._spread(self._state.model.shares(), 0)
        except _core.OptionError as error:
            raise AttributeError(str(error)) from None

    @property
    def history_(self) -> dict[str, Any]:
        """The loss and the accuracy of each epoch, also on the validation rows if there were any."""
        return {key: np.array(curve) for key, curve in self._state.model.history().items() if isinstance(curve, list)}

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.gaps)
        tags.input_tags.three_d_array = True
        # On scikit-learn's blobs in a plane, GTLVQ's prototypes are lines that cross, and a series has two steps.
        tags.classifier_tags.poor_score = self._name in ("gtlvq", "reclvq")
        return tags

    def _repr_html_inner(self) -> str:
        page: str = super()._repr_html_inner()
        if not self.__sklearn_is_fitted__():
            return page
        try:
            summary = _core.describe(self._float_model())
        except _core.OptionError:  # float cannot stand in for this model
            return page
        return f"{page}<pre>{html.escape(summary)}</pre>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return {**bundle, "text/html": self._repr_html_inner()} if "text/html" in bundle else bundle

    @property
    def _state(self) -> Fitted:
        try:
            return self.__dict__["_fitted"]  # type: ignore[no-any-return]
        except KeyError:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first") from None

    def _float_model(self) -> _core.Model:
        model = self._state.model
        return model.rounded() if model.is_double else model

    def _settings(self, name: str | None = None) -> dict[str, Setting]:
        name = name or self._name
        return settings_of(name, {keyword: getattr(self, keyword) for keyword in options_of(name)})

    def _doubles(self) -> bool:
        for doubles, spellings in enumerate([(None, "float32", np.float32), ("float64", np.float64, float)]):
            if self.dtype in spellings:
                return bool(doubles)
        raise _core.OptionError(f"`dtype` takes float32 or float64, but is {self.dtype!r}")

    def _training(self, X: Samples, y: Any, groups: Any = None, classes: Any = None) -> Training:
        found, codes = numbered(y)
        if classes is not None:
            listed = numbered(classes, "classes")[0]
            places = {label: place for place, label in enumerate(listed)}
            if unknown := [label for label in found.tolist() if label not in places]:
                raise _core.DataError(f"y holds {unknown[0]!r}, which `classes` lacks")
            found, codes = listed, np.array([places[label] for label in found], np.intc)[codes]
        frame, reading, series = as_frame(X), self._settings("frame"), False
        if frame is not None and (reading or has_names(frame)):
            data = frame_data(frame, reading, None, self._doubles(), codes, getattr(y, "name", None))
        elif reading:
            raise _core.OptionError(f"`{next(iter(reading))}` names columns, so X must be a data frame")
        else:
            image = [int(side) for side in cast(list[float], self._settings().get("image", []))]
            channels = getattr(self, "channels", None) is not None
            kind = self._name == "reclvq" or channels or (None if self._name == "auto" else False)
            gaps = bool(self.gaps) or frame is not None
            layout = Layout(self._doubles(), gaps, [*image, 1][:3] if image else [], kind, kind is not False, True)
            data, shape = array_data(X if frame is None else frame_array(frame), layout)
            frame, series = None, shape is None
        data.set_labels(codes, class_names(found))
        if groups is not None:
            name = getattr(groups, "name", None)
            data.set_groups(numbered(groups, "groups")[1], name if isinstance(name, str) else "groups", bool(self.gaps))
        return Training(data, found, None if frame is None else list(frame.columns), series)

    def _start(self: Own, given: Training, sample_weight: Any, chunk: bool) -> Own:
        weights, threads = weights_of(sample_weight), threads_for(self.n_jobs)
        with progress_bar(self.verbose) as show:
            model, remarks = _core.fit(self._name, self._settings(), given.data, weights, chunk, threads, show)
        facts = model.facts()
        notes = {"labels": type_note(given.classes, facts.classes), "series": given.series and not facts.series}
        model.notes = {key: str(note) for key, note in notes.items() if note}
        for remark in remarks:
            warnings.warn(remark, LeftOutWarning, stacklevel=3)
        return self._adopt(model, given.classes, given.columns, given.data.sources)

    def _adopt(self: Own, model: _core.Model, classes: Any, columns: list[Any] | None, sources: list[int]) -> Own:
        fitted = Fitted.of(model, sources)
        width = len(columns) if columns else fitted.features or model.facts().channels
        learned = {"_fitted": fitted, "classes_": classes, "n_features_in_": width}
        if columns:
            learned["feature_names_in_"] = np.array([str(name) for name in columns], object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(learned)
        return self

    def _data(
        self, X: Samples, y: Any = None, groups: Any = None, known: bool = False, floats: bool = False
    ) -> _core.Data:
        """For the fitted model, or with `floats` for its _float_model(). If `known`, it must know all labels."""
        state = self._state
        layout = state.layout._replace(doubles=False) if floats else state.layout
        found, codes = numbered(y) if y is not None or known else (None, None)
        frame = None if type(X) is np.ndarray else as_frame(X)
        if frame is not None and state.columns and (has_names(frame) or state.columns[0].isdecimal()):
            data = frame_data(frame, {}, state.model, layout.doubles, codes)
        else:
            if frame is not None:
                X, layout = frame_array(frame), layout._replace(gaps=True)
            expected = self.n_features_in_
            if 0 < len(state.sources) < expected and np.shape(X)[1:] == (expected,):
                X, expected = np.asarray(X)[:, state.sources], state.features
            data, shape = array_data(X, layout)
            if shape and len(shape) == 2 and state.features and shape[1] != expected:
                raise _core.DataError(
                    f"X has {shape[1]} features, but {type(self).__name__} is expecting {expected} features as input"
                )
        if found is not None and codes is not None:
            names = dict(zip(self.classes_, state.names, strict=True))
            given = [names[label] if label in names else name_of(label) for label in found]
            if known and (unknown := set(given).difference(state.names)):
                raise _core.DataError(f"y holds {min(unknown)!r}, which is none of the model's classes")
            data.set_labels(codes, given)
        if groups is not None:
            data.set_groups(numbered(groups, "groups")[1], state.model.facts().grouped_by or "groups", bool(self.gaps))
        return data

    def _spread(self, values: NDArray[Any], blank: float) -> NDArray[Any]:
        """From the model's columns to all those of training."""
        sources = self._state.sources
        if len(sources) in (0, self.n_features_in_):
            return values
        spread = np.full((*values.shape[:-1], self.n_features_in_), blank, values.dtype)
        spread[..., sources] = values
        return spread


class ProjectingClassifier(TransformerMixin, Classifier):  # type: ignore[misc]
    """A model that compares samples under one projection."""

    def transform(self, X: Samples) -> NDArray[np.float64]:
        """The samples where the model compares them. GMLVQ's most relevant directions come first."""
        return self._state.model.projected(self._data(X), threads_for(self.n_jobs))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of transform()'s columns."""
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(self._state.model.facts().projected)], object)


def load(path: Path) -> Classifier:
    """Opens a model file from Python, C++ or the program. Raises OSError if it is missing or damaged."""
    os.stat(path)
    model = _core.Model(path)
    facts = model.facts()
    note = model.notes.get("labels")
    classes = classes_from(facts.classes, note if isinstance(note, str) else None)
    name, settings = model.recipe()
    if name not in CLASSES:
        raise _core.FileError(f"cannot load {path}: it was chosen by {name!r}, which is no model")
    keywords = keywords_from(name, settings, dict(zip(facts.classes, classes.tolist(), strict=True)))
    loaded = CLASSES[name](**keywords, dtype="float64" if model.is_double else None)
    return loaded._adopt(model, classes, facts.feature_names, list(range(len(facts.feature_names))))
