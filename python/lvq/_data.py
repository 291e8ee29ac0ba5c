"""What users pass as X, turned into the library's data: arrays, images, series and data frames."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _core
from ._options import Setting

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


class Layout(NamedTuple):
    """What decides how an array is read. In training it comes from the keywords, and later from the model."""

    doubles: bool
    gaps: bool
    image: list[int]
    series: bool | None  # whether three axes are series; None leaves it to their shape
    lists: bool  # whether a list of arrays is series
    training: bool


def as_frame(X: Any) -> Any:
    """A pandas frame, or None if X is no frame."""
    if hasattr(X, "to_pandas") and hasattr(X, "schema"):
        return X.to_pandas()
    pandas = sys.modules.get("pandas")
    return X if pandas is not None and isinstance(X, pandas.DataFrame) else None


def has_names(frame: Any) -> bool:
    """Columns that are merely numbered, and hold numbers, are an array."""
    return any(isinstance(name, str) for name in frame.columns) or any(t.kind not in "biuf" for t in frame.dtypes)


def frame_array(frame: Any) -> NDArray[Any]:
    narrow = all(kind == np.float32 for kind in frame.dtypes)
    array: NDArray[Any] = frame.to_numpy(np.float32 if narrow else np.float64, na_value=np.nan)
    return array


def frame_data(
    frame: Any,
    settings: dict[str, Setting],
    model: _core.Model | None,
    doubles: bool,
    labels: NDArray[np.intc] | None,
    label_name: Any = None,
) -> _core.Data:
    """`model` is None in training."""
    if 0 in frame.shape:
        raise _core.DataError(f"X is empty: its shape is {frame.shape}")
    if labels is not None and len(labels) != len(frame):
        raise _core.DataError(f"there are {len(frame)} samples but {len(labels)} labels")
    columns: list[tuple[str, str, int, NDArray[np.intc] | None, list[str]]] = []
    numeric: list[int] = []
    for place, (name, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
        if dtype.kind == "c":
            raise _core.DataError(f"Complex data not supported, as in the column {name!r}")
        if dtype.kind in "iuf":
            columns.append((str(name), "", len(numeric), None, []))
            numeric.append(place)
            continue
        column = frame.iloc[:, place]
        codes, words = (column.dt.total_seconds() if dtype.kind == "m" else column).factorize()
        kind = "category" if dtype.name == "category" else "date" if dtype.kind == "M" else ""
        columns.append((str(name), kind, 0, codes.astype(np.intc), [str(word) for word in words.tolist()]))
    taken = {column[0].strip().casefold() for column in columns}
    name = label_name if isinstance(label_name, str) and label_name.isidentifier() else "label"
    while name.casefold() in taken:
        name += "_"
    codes = np.zeros(len(frame), np.intc) if labels is None else labels
    columns.append((name, "category", 0, codes, [str(code) for code in range(codes.max() + 1)]))
    block = (frame if len(numeric) == frame.shape[1] else frame.iloc[:, numeric]).to_numpy(np.float64, na_value=np.nan)
    return _core.frame_data(columns, block, settings, model, labels is not None, doubles)


def _numbers(X: Any) -> NDArray[Any]:
    if type(X) is np.ndarray and X.dtype.kind in "biuf" and X.ndim > 1 and X.size:
        return X
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    array: NDArray[Any] = check_array(X, ensure_all_finite=False, allow_nd=True, input_name="X")
    return array.astype(np.float64) if array.dtype == object else array


def _is_series(shape: tuple[int, ...], dtype: np.dtype[Any], layout: Layout) -> bool:
    if len(shape) != 3 or layout.image:
        return False
    return layout.series if layout.series is not None else dtype != np.uint8 and shape[2] > 2 * shape[1]


def _series_in(X: Any, layout: Layout) -> list[NDArray[Any]] | None:
    """Each as channels x steps, if X is a list of series."""
    if not (isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1)):
        return None
    if not len(X) or np.ndim(X[0]) not in (1, 2):
        return None
    ragged = len({len(item) if np.ndim(X[0]) == 1 else np.shape(item) for item in X}) > 1
    if not ragged and (np.ndim(X[0]) == 1 or not layout.lists or layout.image):
        return None
    series = [np.atleast_2d(np.asarray(item, _FLOATS[layout.doubles])) for item in X]
    for place, item in enumerate(series):
        if item.ndim != 2 or len(item) != len(series[0]):
            raise _core.DataError(
                f"series 0 has the shape {series[0].shape} and series {place} has {item.shape}, "
                "but each must be channels x steps, with the same channels"
            )
    return series


def array_data(X: Any, layout: Layout) -> tuple[_core.Data, tuple[int, ...] | None]:
    """The data, and the array's shape unless it holds series. Floats in C order are not copied."""
    if type(X) is not np.ndarray or X.dtype == object:
        if (series := _series_in(X, layout)) is not None:
            steps = np.ascontiguousarray(np.concatenate([item.T for item in series]))
            return _core.series_data(steps, [item.shape[1] for item in series], layout.gaps, layout.doubles), None
        if isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype == object:
            X = X.tolist()
    array = _numbers(X)
    shape = array.shape
    image: list[int] = []
    if array.ndim > 2:
        if _is_series(shape, array.dtype, layout):
            steps = np.ascontiguousarray(array.transpose(0, 2, 1), _FLOATS[layout.doubles]).reshape(-1, shape[1])
            return _core.series_data(steps, [shape[2]] * shape[0], layout.gaps, layout.doubles), None
        image, planes = _core.image_layout(list(shape), layout.image)
        array = (np.moveaxis(array, 1, -1) if planes else array).reshape(shape[0], -1)
    dtype = array.dtype
    if layout.doubles and layout.gaps and not image:
        dtype = _FLOATS[1]
    elif dtype not in _FLOATS and not (image and dtype == np.uint8):
        dtype = _FLOATS[dtype.itemsize > 2]
    flags = array.flags
    if dtype != array.dtype or not (flags.c_contiguous and flags.aligned):
        array = np.array(array, dtype, order="C")
    return _core.array_data(array, image, layout.gaps, layout.training, layout.doubles), shape


def weights_of(given: Any) -> NDArray[np.float64] | None:
    if given is None:
        return None
    weights = np.ascontiguousarray(np.asarray(given), np.float64)
    if weights.ndim != 1 or not weights.size:
        raise _core.DataError(f"sample_weight needs a number for each sample, but has the shape {weights.shape}")
    return weights


def with_levels(rows: NDArray[Any], levels: list[list[str]]) -> NDArray[Any]:
    """The library's rows with each category's level by its name, and None for its gaps."""
    if not any(levels):
        return rows
    cells = rows.astype(object)
    for place, names in enumerate(levels):
        if names:
            positions = _core.levels_of(np.ascontiguousarray(rows[:, place], np.float64))
            cells[:, place] = [(names[position] if position >= 0 else "") or None for position in positions]
    return cells
