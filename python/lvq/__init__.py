"""Prototype classifiers that explain themselves, as scikit-learn estimators.

>>> model = lvq.GMLVQ(prototypes=2).fit(frame, labels)
>>> lvq.report(model, frame, labels).save("report.html")
"""

from . import _core
from ._analyses import attack as attack
from ._analyses import certify as certify
from ._analyses import confidence as confidence
from ._analyses import cross_validate as cross_validate
from ._analyses import describe as describe
from ._analyses import evaluate as evaluate
from ._analyses import explain as explain
from ._analyses import export_c as export_c
from ._analyses import plot as plot
from ._analyses import reject as reject
from ._analyses import relevances as relevances
from ._analyses import report as report
from ._classifier import Classifier as Classifier
from ._classifier import LeftOutWarning as LeftOutWarning
from ._classifier import load as load
from ._core import DataError as DataError
from ._core import DivergenceError as DivergenceError
from ._core import FileError as FileError
from ._core import OptionError as OptionError
from ._models import *  # noqa: F403
from ._results import Attack as Attack
from ._results import Certificates as Certificates
from ._results import CExport as CExport
from ._results import CrossValidation as CrossValidation
from ._results import Evaluation as Evaluation
from ._results import Picture as Picture
from ._results import Report as Report

__version__: str = _core.version
