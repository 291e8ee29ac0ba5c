"""write_stubs.py MODULE OUT: writes the stubs of the model classes from the catalog in the compiled module."""

import importlib
import sys
import textwrap
import types
from pathlib import Path
from typing import Any

TYPES = {
    "truth": "bool",
    "whole": "int",
    "number": "float",
    "text": "str",
    "wholes": "int | Iterable[int]",
    "numbers": "float | Iterable[float]",
    "texts": "Iterable[str]",
    "dtype": "DTypeLike",
}
BY_KEYWORD = {
    "class_weight": 'Mapping[Any, float] | Literal["balanced"]',
    "costs": "Mapping[Any, float] | Iterable[float]",
    "positive": "object",
    "random_state": "int | RandomState | Generator",
    "verbose": "bool | int",
}
START = """from collections.abc import Iterable, Mapping
from typing import Any, Literal

from numpy.random import Generator, RandomState
from numpy.typing import DTypeLike

from ._classifier import Classifier, ProjectingClassifier
"""


def annotation(option: Any) -> str:
    usual = f"Literal{option.choices}" if option.choices else TYPES[option.type]
    return f"{BY_KEYWORD.get(option.keyword, usual)} | None"


# The package's own start would import scikit-learn, which a build does not have.
module, out = map(Path, sys.argv[1:])
sys.modules["lvq"] = package = types.ModuleType("lvq")
package.__path__ = [str(module.parent), str(Path(__file__).parent / "lvq")]
options = importlib.import_module("lvq._options")
models = importlib.import_module("lvq._core").models()

lines = [START, f"__all__ = {[title for _, title, _ in models]}"]
for name, title, summary in models:
    keywords = options.keywords_of(name).values()
    lines += ["", f"class {title}({'ProjectingClassifier' if name in options.PROJECTING else 'Classifier'}):"]
    lines += [textwrap.indent(f'"""{options.model_doc(name, summary)}"""', "    ")]
    lines += [f"    {option.keyword}: {annotation(option)}" for option in keywords]
    lines += ["    def __init__(", "        self,", "        *,"]
    lines += [f"        {option.keyword}: {annotation(option)} = None," for option in keywords]
    lines += ["    ) -> None: ..."]
out.write_text("\n".join(lines) + "\n")
