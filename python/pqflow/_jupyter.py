"""The progress bar, where the code runs in a notebook."""

from __future__ import annotations

import contextlib
import html
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

_SECONDS_BETWEEN_FRAMES = 0.4

# For each query that is running: its name, the pieces done and known, and the rows so far.
Running = list[tuple[str, int, int, int]]


def shell() -> Any:
    """IPython's shell, if this code runs in one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


@contextlib.contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[Running], None] | None]:
    """Gives what the engine is to tell its progress, or None. The bar goes when the work ends."""
    if not wanted or not hasattr(shell(), "kernel"):
        yield None
        return
    output = sys.modules["IPython"].display.DisplayHandle()
    drawn_at = time.monotonic()
    shown = False

    def draw(running: Running) -> None:
        nonlocal drawn_at, shown
        if time.monotonic() - drawn_at >= _SECONDS_BETWEEN_FRAMES:
            frame = {"text/html": "".join(_line(*query) for query in running)}
            (output.update if shown else output.display)(frame, raw=True)
            drawn_at, shown = time.monotonic(), True

    try:
        yield draw
    finally:
        if shown:
            output.update({"text/html": ""}, raw=True)


def _line(name: str, done: int, known: int, rows: int) -> str:
    share = f' value="{done}" max="{known}"' if known > 1 else ""
    return f"<div><progress{share}></progress> {html.escape(name)}: {rows:,} rows</div>"
