"""Labels of any type, and the texts by which the library knows them."""

import contextlib
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import check_array

from . import _core
from ._options import name_of


def _is_missing(label: Any) -> bool:
    differs = label != label  # pandas' NA gives NA
    return label is None or not isinstance(differs, bool | np.bool_) or bool(differs)


def numbered(given: Any, what: str = "y") -> tuple[NDArray[Any], NDArray[np.intc]]:
    """The distinct values, sorted if they can be, and each entry's position among them."""
    if given is None:
        raise _core.DataError("this call requires y to be passed, but the target y is None")
    values = np.asarray(given)
    if isinstance(given, list | tuple) and values.dtype.kind == "U" and values.ndim == 1:
        mixed = not all(isinstance(label, str) for label in given)  # NumPy would turn 1 and NaN into text
        values = np.array(given, dtype=object) if mixed else values
    if values.ndim == 2 and values.shape[1] == 1:
        message = f"A column-vector {what} was passed when a 1d array was expected. Use ravel() to give it that shape."
        warnings.warn(message, DataConversionWarning, stacklevel=4)
        values = values[:, 0]
    if values.ndim != 1:
        raise _core.DataError(f"{what} should be a 1d array, but has the shape {values.shape}")
    if not values.size:
        raise _core.DataError(f"{what} is empty: there are no labels")
    if values.dtype.kind in "fc":
        check_array(values, ensure_2d=False, input_name=what)
    if values.dtype == object:
        found = list(dict.fromkeys(values))
        if any(map(_is_missing, found)):
            raise _core.DataError(f"{what} has missing values; leave those rows out")
        try:
            found = sorted(found)
        except TypeError:
            found.sort(key=name_of)
        places = {label: place for place, label in enumerate(found)}
        return np.fromiter(found, object), np.fromiter(map(places.__getitem__, values), np.intc)
    distinct, positions = np.unique(values, return_inverse=True)
    return distinct, positions.astype(np.intc)


def class_names(classes: NDArray[Any]) -> list[str]:
    if classes.dtype.kind in "fO" and any(isinstance(c, float | np.floating) and c != int(c) for c in classes):
        raise _core.DataError("Unknown label type: continuous. y holds fractions; if those are classes, pass texts")
    names = [name_of(label) for label in classes]
    if len(set(names)) < len(names):
        raise _core.DataError("y has different labels that are spelled alike, such as 1 and '1'")
    return names


def classes_from(names: list[str], dtype: str | None = None) -> NDArray[Any]:
    """A file's classes, in the type that was noted there, or else in that which their spelling shows."""
    if names == ["False", "True"] and dtype in (None, "bool"):
        return np.array([False, True])
    texts = np.array(names)
    for kind in [dtype] if dtype else ["int64", "float64"]:
        with contextlib.suppress(ValueError, TypeError, OverflowError):
            classes = texts.astype(kind)
            if dtype or ([str(label) for label in classes] == names and np.isfinite(classes).all()):
                return classes
    return texts


def type_note(classes: NDArray[Any], names: list[str]) -> str | None:
    """What a file must note for classes_from() to give these classes back."""
    plain = np.array(classes.tolist()) if classes.dtype == object else classes
    if plain.ndim != 1 or plain.dtype == object:
        return None
    guess = classes_from(names).dtype
    return None if guess == plain.dtype or guess.kind == plain.dtype.kind == "U" else str(plain.dtype)
