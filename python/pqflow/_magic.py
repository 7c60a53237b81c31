"""The cell magic %%m."""

from __future__ import annotations

from typing import Any

from pqflow._commands import evaluate_with
from pqflow.errors import UsageError


def load_ipython_extension(shell: Any) -> None:
    """Adds %%m. Importing pqflow in IPython does this too."""

    def m(line: str, cell: str) -> Any:
        """%%m [-i VARIABLE]... [-o VARIABLE] [options of `pqflow eval`]

        Evaluates the cell as M. Each -i is a variable that the M may use, and -o keeps the value in one.
        """
        import argparse
        import shlex

        parser = argparse.ArgumentParser("%%m", add_help=False, allow_abbrev=False, exit_on_error=False)
        parser.add_argument("-i", "--input", action="append", default=[])
        parser.add_argument("-o", "--output")
        given, options = parser.parse_known_args(shlex.split(line))
        if missing := [name for name in given.input if name not in shell.user_ns]:
            raise UsageError(f"There is no variable named {missing[0]!r}.")
        value = evaluate_with(options, cell, {name: shell.user_ns[name] for name in given.input}, True, {})
        if given.output is None:
            return value
        shell.user_ns[given.output] = value
        return None

    shell.register_magic_function(m, "cell")
