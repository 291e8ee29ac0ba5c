"""A class for each model of the library's catalog. The build writes their stubs."""

import inspect
from typing import Any

from . import _core
from ._classifier import CLASSES, Classifier, ProjectingClassifier
from ._options import PROJECTING, keywords_of, model_doc


def _model_class(name: str, title: str, summary: str) -> type[Classifier]:
    keywords = keywords_of(name)

    def __init__(self: Classifier, **values: Any) -> None:
        for keyword in keywords:
            setattr(self, keyword, values.pop(keyword, None))
        if values:
            raise TypeError(f"{title}() got an unexpected keyword argument {next(iter(values))!r}")

    parameters = [inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None) for keyword in keywords]
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    __init__.__signature__ = inspect.Signature([own, *parameters])  # type: ignore[attr-defined]
    members = {"__init__": __init__, "__doc__": model_doc(name, summary), "__module__": "lvq", "_name": name}
    return type(title, (ProjectingClassifier if name in PROJECTING else Classifier,), members)


CLASSES.update({name: _model_class(name, title, summary) for name, title, summary in _core.models()})
globals().update({made.__name__: made for made in CLASSES.values()})
__all__ = [made.__name__ for made in CLASSES.values()]
