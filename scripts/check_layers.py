"""Fails if a header includes one from a folder that builds on its own."""

import re
import sys
from pathlib import Path

LAYERS = [
    "core",
    "kernel",
    "linalg",
    "dissimilarity margin squashing optimizer",
    "layers input",
    "training",
    "models",
    "analysis export",
    "catalog checks",
    "io",
    "plot",
]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders.split()}

faults: list[str] = [
    f"{header} includes from {used}/"
    for header in Path("include/lvq").glob("*/**/*.hpp")
    for used in re.findall(r'#include "lvq/(\w+)/', header.read_text())
    if LEVEL[used] > LEVEL[header.parts[2]]
]
sys.exit("\n".join(faults) or None)
