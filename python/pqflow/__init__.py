"""Runs Power Query M dataflows."""

import importlib
from types import ModuleType

from pqflow import _jupyter, fabric
from pqflow._commands import check, evaluate, explain, run, runs
from pqflow._engine import VERSION as __version__
from pqflow._magic import load_ipython_extension
from pqflow.errors import Error, LossWarning, UsageError
from pqflow.report import CheckReport, QueryReport, Report
from pqflow.table import Table

__all__ = [
    "CheckReport",
    "Error",
    "LossWarning",
    "QueryReport",
    "Report",
    "Table",
    "UsageError",
    "__version__",
    "check",
    "evaluate",
    "explain",
    "fabric",
    "load_ipython_extension",
    "run",
    "runs",
]

if _shell := _jupyter.shell():
    load_ipython_extension(_shell)


def __getattr__(name: str) -> ModuleType:
    if name == "spark":
        return importlib.import_module("pqflow.spark")
    raise AttributeError(f"module 'pqflow' has no attribute {name!r}")
