"""The commands, as functions. Each raises Error if the work fails, and UsageError if the request is wrong."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from pqflow import _engine, fabric
from pqflow._jupyter import progress_bar
from pqflow._options import Options, Path, RunOptions, words
from pqflow.errors import LossWarning
from pqflow.report import CheckReport, Report, Text

if TYPE_CHECKING:
    from typing_extensions import Unpack


def run(path: Path, *, progress: bool = True, **options: Unpack[RunOptions]) -> Report:
    """Refreshes a dataflow's outputs. If one fails, the Error has the run's `report`."""
    placed, onelake = fabric.place(options)
    with progress_bar(progress) as on_progress:
        json_text, text, notes = _engine.run(words("run", path, placed), onelake, on_progress)
    _warn(notes)
    report = Report(json_text, text)
    report.raise_for_failure()
    return report


def evaluate(
    m: Path, inputs: Mapping[str, object] | None = None, *, progress: bool = True, **options: Unpack[Options]
) -> Any:
    """The value of M text, or of the definition at a pathlib.Path: a Table, or a plain Python value.

    An expression sees each of `inputs` under its name. In a section, each replaces the query of that name.
    """
    return evaluate_with([], m, inputs or {}, progress, options)


def evaluate_with(
    typed: Sequence[str], m: Path, inputs: Mapping[str, object], progress: bool, options: Mapping[str, object]
) -> Any:
    """`typed` are further options, as the command line spells them."""
    placed, onelake = fabric.place(options)
    text = m if isinstance(m, str) else None
    verb, *rest = words("eval", m if text is None else "-", placed)
    with progress_bar(progress) as on_progress:
        value, losses = _engine.evaluate([verb, *typed, *rest], text, dict(inputs), onelake, on_progress)
    for rule, count, first in losses:
        warnings.warn(
            f"{rule} was accepted. Cases: {count:,}. The first:\n{first}", LossWarning, stacklevel=3
        )
    return value


def check(path: Path, **options: Unpack[Options]) -> CheckReport:
    """Finds what would stop a run, for one definition or all below a folder. It reads no data."""
    placed, onelake = fabric.place(options)
    return CheckReport(*_engine.check(words("check", path, placed), onelake))


def explain(path: Path, *, analyze: bool = False, **options: Unpack[Options]) -> str:
    """Each output's plan and engine, and why. With `analyze` it also runs them, and writes nothing."""
    placed, onelake = fabric.place(options)
    return Text(_engine.explain(words("explain", path, placed | {"analyze": analyze}), onelake))


@overload
def runs(*, workspace: Path | None = None) -> list[Report]: ...
@overload
def runs(id: str, *, workspace: Path | None = None) -> Report: ...
@overload
def runs(*, summary: Literal[True], workspace: Path | None = None) -> list[dict[str, Any]]: ...
def runs(id: str | None = None, *, summary: bool = False, workspace: Path | None = None) -> Any:
    """Recent runs, newest first; or the one with this id, or "last"; or a summary for each dataflow."""
    local = None if workspace == "onelake" else workspace  # The records never go to OneLake.
    records, texts, notes = _engine.runs(words("runs", id, {"workspace": local, "summary": summary}))
    _warn(notes)
    if summary:
        return json.loads(records[0])
    reports = list(map(Report, records, texts))
    return reports if id is None else reports[0]


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
