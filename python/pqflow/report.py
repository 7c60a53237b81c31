"""What a run did, and what a check found. The attributes are the fields that `--json` prints."""

from __future__ import annotations

import json
import re
from typing import Any

from pqflow.errors import Error


class _Fields:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)
        self._fields = fields

    def to_dict(self) -> dict[str, Any]:
        """As the command's `--json` gives it."""
        return self._fields


class QueryReport(_Fields):
    """One query, written to one destination."""

    name: str
    status: str
    start_seconds: float
    duration_seconds: float
    uses: list[str]
    engine: str | None
    why: str | None
    partitions: int
    partition_key: list[str]
    rows_read: int
    bytes_read: int
    rows_written: int
    files_written: int
    bytes_written: int
    destination: str | None
    update_method: str
    version: int | None
    new_files: int | None
    files_loaded_before: int | None
    accepted_losses: list[dict[str, Any]]
    notes: list[dict[str, Any]]
    error: str | None
    fault: dict[str, Any] | None
    slowest_steps: list[dict[str, Any]]
    slowest_files: list[dict[str, Any]]
    timeline: list[dict[str, Any]]

    def __repr__(self) -> str:
        return f"<QueryReport {self.name!r}: {self.status}, {self.rows_written:,} rows>"


class Report(_Fields):
    """One run. It prints as the command's report does."""

    id: str
    dataflow: str
    definition_hash: str | None
    status: str
    started_at: str
    ended_at: str | None
    duration_seconds: float
    estimated_cu_seconds: float
    threads: int
    partitioned: bool
    modern: bool
    fast_copy: bool
    error: str | None

    def __init__(self, json_text: str, text: str) -> None:
        super().__init__(json.loads(json_text))
        self.queries = [QueryReport(query) for query in self._fields["queries"]]
        self._text = text

    def __repr__(self) -> str:
        return self._text.rstrip()

    def raise_for_failure(self) -> None:
        """Unless the run completed, raises an Error with every failure's text and the first one's fields."""
        if self.status == "Completed":
            return
        failed = sorted((query for query in self.queries if query.error), key=lambda query: not query.fault)
        texts = [text for text in (self.error, *(query.error for query in failed)) if text]
        text = "\n".join(texts) or f"The run's status is {self.status}."
        place = failed[0].fault if failed and not self.error else None
        error = Error(text, **_worded_fields(texts[0] if texts else ""), **(place or {}))
        error.report = self
        raise error


def _worded_fields(text: str) -> dict[str, Any]:
    """A record keeps these only as text: "Reason: message", and then a label and a value to a line."""
    head = re.match(r"(.*?): (.*?)(?=\n  [a-z]+ |\nNothing was committed|\Z)", text, re.DOTALL)
    hint = re.search(r"^  hint   (.*(?:\n {9}.*)*)", text, re.MULTILINE)
    fields = {"reason": head[1], "message": head[2]} if head else {}
    return fields | ({"hint": hint[1].replace("\n" + " " * 9, "\n")} if hint else {})


class CheckReport(_Fields):
    """What would stop one definition, or each of those below a folder. It is true if nothing would."""

    checked: int
    ready: int
    definitions: list[dict[str, Any]]

    def __init__(self, json_text: str, text: str) -> None:
        super().__init__(json.loads(json_text))
        self._text = text

    @property
    def problems(self) -> list[dict[str, Any]]:
        return [problem for definition in self.definitions for problem in definition["problems"]]

    def __bool__(self) -> bool:
        return self.ready == self.checked

    def __repr__(self) -> str:
        return self._text.rstrip()


class Text(str):
    """Lines that a notebook shows as they are, and not in quotes."""

    def __repr__(self) -> str:
        return self.rstrip()
