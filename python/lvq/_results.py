"""What the functions on a model give back."""

import html
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._classifier import Path

Table: TypeAlias = Any  # a pandas frame, or a NumPy record array where pandas is not installed
Interval: TypeAlias = tuple[float, float]


def table_of(columns: dict[str, Any], index: Any = None) -> Table:
    try:
        import pandas
    except ImportError:
        arrays = [np.fromiter(c, object) if isinstance(c[0], list | np.ndarray) else c for c in columns.values()]
        return np.rec.fromarrays(arrays, names=list(columns))  # type: ignore[call-overload, unused-ignore]
    return pandas.DataFrame(columns, index=index)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A figure is None where it would be 0 / 0. Intervals are of 95 %."""

    accuracy: float
    accuracy_interval: Interval
    baseline_accuracy: float  # the largest class's share
    balanced_accuracy: float
    balanced_accuracy_interval: Interval
    auc: float | None  # each class against the rest, weighted by its size
    auc_interval: Interval | None
    log_loss: float | None  # in nats
    log_loss_interval: Interval | None
    sensitivity: float | None  # of two classes, the positive one's; of more, the mean
    sensitivity_interval: Interval | None
    specificity: float | None
    specificity_interval: Interval | None
    positive: Any
    samples: int
    grouping: str  # which rows count as one
    on_training_data: bool  # the figures then flatter the model
    classes: Table = field(repr=False)  # label, samples, precision, recall, specificity, auc
    confusion: NDArray[np.intp] = field(repr=False)  # a row per true class; empty beyond 1,000 classes


@dataclass(frozen=True, eq=False)
class CrossValidation(Evaluation):
    """The figures of all held-out predictions together. Those are listed by repeat, and then by row."""

    fold_accuracy: NDArray[np.float64]
    p_value: float | None
    predictions: NDArray[Any] = field(repr=False)
    probabilities: NDArray[np.float64] | None = field(repr=False)
    fold: NDArray[np.intp] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Certificates:
    """No change shorter than a sample's radius makes the model leave its label. The radius of an error is 0."""

    radius: NDArray[np.float64] = field(repr=False)
    exact: NDArray[np.bool_] = field(repr=False)  # otherwise the radius is a lower bound
    accuracy: float
    median_radius: float
    method: str
    holds_fixed: bool  # there are categories or gaps, which the proofs do not let change

    def certified_accuracy(self, epsilon: float) -> float:
        """The share of the samples whose radius exceeds epsilon."""
        return float(np.mean(self.radius > epsilon))


@dataclass(frozen=True, eq=False)
class Attack:
    """The smallest change found that the model gets wrong: 0 where it errs already, and infinity if none was."""

    distance: NDArray[np.float64] = field(repr=False)
    examples: NDArray[Any] = field(repr=False)  # the changed samples, a row each in the model's columns
    median_distance: float
    by_attack: dict[str, NDArray[np.float64]] = field(repr=False)
    radius: NDArray[np.float64] | None = field(repr=False)  # the certificate's, if there is one in this norm


@dataclass(frozen=True, eq=False)
class Picture:
    """A notebook shows it."""

    title: str
    caption: str
    svg: str = field(repr=False)

    def save(self, path: Path) -> None:
        _core.write_file(path, self.svg)

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        title, caption = html.escape(self.title), html.escape(self.caption)
        return f"<figure><b>{title}</b><br>{self.svg}<figcaption>{caption}</figcaption></figure>"


@dataclass(frozen=True, eq=False)
class Report:
    """One HTML page without scripts or outside files. A notebook shows it."""

    html: str = field(repr=False)

    def save(self, path: Path) -> None:
        _core.write_file(path, self.html)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles from the notebook's.
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" style="width:100%;height:80vh;border:0"></iframe>'


@dataclass(frozen=True, eq=False)
class CExport:
    """A C99 header, its sizes in bytes, and how its own arithmetic did on the samples, if any were given."""

    header: str = field(repr=False)
    bytes: int
    all_bytes: int
    stack_bytes: int
    state_bytes: int
    agreement: float | None = None  # the share on which it gives the model's class
    accuracy: float | None = None
    model_accuracy: float | None = None
    out_of_range: int | None = None

    def save(self, path: Path) -> None:
        _core.write_file(path, self.header)
