"""The library's options as keywords: their documentation, and their values as the library takes them."""

import functools
import numbers
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from . import _core

Setting: TypeAlias = float | str | list[float] | list[str]
Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    keyword: str
    flag: str
    type: str
    help: str
    values: str
    default: str = ""
    choices: Iterable[str] = ()


# The models whose every variant compares samples under one projection.
PROJECTING = ("grlvq", "gmlvq", "reclvq")

# What a model takes beside its recipe. These never reach the library as flags.
OWN = (
    Option(
        "n_jobs",
        "",
        "whole",
        "At most this many threads, which never change the result; by default all, or OMP_NUM_THREADS",
        "whole number",
    ),
    Option("dtype", "", "dtype", "In which the model computes", "float32, float64", "float32"),
    Option("verbose", "", "truth", "Shows the progress of training on standard error", "yes or no", "no"),
)


@functools.cache
def options_of(name: str) -> dict[str, Option]:
    """Of a model or an analysis, by keyword."""
    return {row[0]: Option(*row) for row in _core.options(name)}


@functools.cache
def keywords_of(model: str) -> dict[str, Option]:
    return {**options_of(model), **options_of("frame"), **{option.keyword: option for option in OWN}}


def documented(options: Iterable[Option], indent: str = "") -> str:
    lines = []
    for option in options:
        truth = {"yes or no": "bool", "yes": "True", "no": "False"} if option.type == "truth" else {}
        default = f", default {truth.get(option.default, option.default)}" if option.default else ", optional"
        sentence = "A dict of weights by class, or 'balanced'" if option.keyword == "class_weight" else option.help
        lines += [f"{option.keyword} : {truth.get(option.values, option.values)}{default}", f"    {sentence}."]
    return textwrap.indent("\n".join(lines), indent)


def model_doc(name: str, summary: str) -> str:
    return (
        f"{summary}.\n\nA keyword that is None leaves the choice to the library, whose default is given below.\n\n"
        f"Parameters\n----------\n{documented(keywords_of(name).values())}\n"
    )


def with_options(name: str) -> Callable[[Function], Function]:
    """Adds an analysis's options to the docstring of its function."""

    def add(function: Function) -> Function:
        options = documented(options_of(name).values(), "    ")
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n    Other Parameters\n    {'-' * 16}\n{options}\n"
        return function

    return add


def name_of(label: Any) -> str:
    """A label as the text by which model files know it."""
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, numbers.Real) and not isinstance(label, numbers.Integral) and float(label).is_integer():
        return str(int(float(label)))
    return str(label)


def _number(option: Option, value: Any) -> float:
    if not isinstance(value, numbers.Real) and getattr(value, "dtype", None) != "bool":
        raise _core.OptionError(f"`{option.keyword}` takes {option.values}, but is {value!r}")
    return float(value)


def _setting(option: Option, value: Any) -> Setting:
    if option.flag == "seed" and hasattr(value, "bytes"):  # one of NumPy's generators
        value = int.from_bytes(value.bytes(4), "little")
    if option.type == "text":
        return name_of(value)
    if option.type == "whole" and isinstance(value, int) and value > 2**53:
        return str(value)
    if option.type in ("truth", "whole", "number"):
        return _number(option, value)
    if option.type == "texts" and isinstance(value, Mapping):
        return [f"{name_of(label)}={_number(option, number)!r}" for label, number in value.items()]
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [name_of(item) for item in items] if option.type == "texts" else [_number(option, item) for item in items]


def settings_of(name: str, values: Mapping[str, Any]) -> dict[str, Setting]:
    """The values that are not None, by flag. The library checks them."""
    options = options_of(name)
    settings: dict[str, Setting] = {}
    for keyword, value in values.items():
        if keyword not in options:
            raise TypeError(f"{name}() has no option {keyword!r}; it has {', '.join(options)}")
        if keyword == "class_weight" and isinstance(value, str):
            if value != "balanced":
                raise _core.OptionError(f"`class_weight` takes a dict or 'balanced', but is {value!r}")
            settings["balance"] = 1.0
        elif value is not None:
            settings[options[keyword].flag] = _setting(options[keyword], value)
    return settings


def keywords_from(name: str, settings: Mapping[str, Setting], labels: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse, for a model with these labels by name."""
    convert: dict[str, Callable[[Any], Any]] = {"truth": bool, "whole": int, "wholes": int}
    values: dict[str, Any] = {}
    for option in options_of(name).values():
        value: Any = settings.get(option.flag)
        if value is None:
            continue
        each = convert.get(option.type, lambda item: item)
        value = [each(item) for item in value] if isinstance(value, list) else each(value)
        if option.flag in ("class-weights", "costs") and all("=" in entry for entry in value):
            value = {labels.get(key, key): float(number) for key, _, number in (e.rpartition("=") for e in value)}
        values[option.keyword] = labels.get(value, value) if option.flag == "positive" else value
    return values
