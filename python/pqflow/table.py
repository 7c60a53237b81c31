"""A table that `evaluate` has read."""

from __future__ import annotations

import html
from typing import Any

from pqflow import _engine

_PREVIEW_ROWS = 20
_PREVIEW_COLUMNS = 100
_PREVIEW_CHARACTERS = 200


class Table:
    """Rows in memory, which any library that knows the Arrow PyCapsule interface takes, any number of times."""

    def __init__(self, rows: _engine.Rows) -> None:
        self._rows = rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream()

    def __arrow_c_schema__(self) -> object:
        return self._rows.schema()

    def __len__(self) -> int:
        return self._rows.count()

    @property
    def column_names(self) -> list[str]:
        return self._rows.names()

    def to_pylist(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        return self._list("Table.ToRecords(Rows)")

    def __repr__(self) -> str:
        return f"<pqflow.Table: {len(self):,} rows of {self.column_names}>"

    def _repr_html_(self) -> str:
        names = self.column_names
        rows = self._list(
            f"List.Transform(Table.ToRows(Table.FirstN(Rows, {_PREVIEW_ROWS})), "
            f"each List.FirstN(_, {_PREVIEW_COLUMNS}))"
        )
        head = "".join(f"<th>{_shown(name)}</th>" for name in names[:_PREVIEW_COLUMNS])
        body = "".join("<tr>" + "".join(f"<td>{_shown(cell)}</td>" for cell in row) + "</tr>" for row in rows)
        size = f"Rows: {_part(len(rows), len(self))}. Columns: {_part(_PREVIEW_COLUMNS, len(names))}."
        # The classes keep MathJax from reading text between dollar signs as a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{size}</p></div>"
        )

    def _list(self, m: str) -> list[Any]:
        items: list[Any] = _engine.evaluate(["eval", "-"], m, {"Rows": self}, None, None)[0]
        return items


def _part(shown: int, count: int) -> str:
    return f"{count:,}" if count <= shown else f"the first {shown} of {count:,}"


def _shown(cell: object) -> str:
    if cell is None:
        return "<i>null</i>"
    text = str(cell)
    return html.escape(text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…")
