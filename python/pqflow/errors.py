"""The exceptions that pqflow raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pqflow.report import Report


class Error(Exception):
    """A query or a run failed. `str()` is the whole report, and what is not known is None."""

    report: Report | None = None  # Of a run that started.

    def __init__(
        self,
        text: str,
        reason: str = "",
        message: str = "",
        hint: str = "",
        query: str = "",
        step: str = "",
        position: str = "",
        file: str = "",
        line: int = 0,
        column: str = "",
    ) -> None:
        super().__init__(text)
        self.reason = reason or None  # Such as "DataFormat.Error".
        self.message = message or None
        self.hint = hint or None
        self.query = query or None
        self.step = step or None
        self.position = position or None  # In the M text: "mashup.pq:4:23".
        self.file = file or None  # The data file, with the line and the column in it.
        self.line = line or None
        self.column = column or None


class UsageError(ValueError):
    """The request was wrong, whatever the data: an unknown query, parameter or culture, say."""


class LossWarning(UserWarning):
    """A result lacks data under a stop rule that was accepted."""
