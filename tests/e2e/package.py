"""The Python package under test: the one in the folder $PQFLOW_PACKAGE, or else the one built with the program."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

BUILD = Path(os.environ.get("PQFLOW", ROOT / "build/bin/pqflow")).resolve().parents[1]
if BUILD.name in ("build-asan", "build-tsan"):
    pytest.skip("Python is not built with the sanitizers", allow_module_level=True)

FOLDER = os.environ.get("PQFLOW_PACKAGE", str(BUILD / "python"))
sys.path.insert(0, FOLDER)
pqflow = importlib.import_module("pqflow")


def python(code: str, **popen) -> subprocess.Popen[str]:
    """Starts another Python that can import it."""
    env = {**os.environ, "PYTHONPATH": FOLDER}
    return subprocess.Popen([sys.executable, "-c", code], env=env, text=True, stdout=subprocess.PIPE, **popen)
