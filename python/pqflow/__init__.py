"""Runs Power Query M dataflows."""

from pqflow._engine import VERSION as __version__
from pqflow.errors import Error, UsageError

__all__ = ["Error", "UsageError", "__version__"]
