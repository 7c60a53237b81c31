"""A folder of CSV files, and the M with which the editor combines them."""

import json
from pathlib import Path

from conftest import Pqflow
from dataflows import rows

CLEAN = b"id,name,qty,day\n1,bolt,2.5,2025-01-31\n2,nut,4,2025-02-01\n"
HEADER = b"id,name,qty,day\n"
SWITCHES = [(), ("--modern", "off"), ("--partitioned", "off")]


def combined(then: str = "Typed", options: str = "", columns: str = "") -> str:
    """The editor's "Combine files"."""
    settings = options or "Columns = 4, QuoteStyle = QuoteStyle.None"
    return f"""let
        Files = Folder.Files("in"),
        Read = (file) => Table.PromoteHeaders(Csv.Document(file, [{settings}])),
        Tables = Table.SelectColumns(Table.AddColumn(Files, "Rows", each Read([Content])), {{"Name", "Rows"}}),
        Named = Table.RenameColumns(Tables, {{"Name", "source"}}),
        Expanded = Table.ExpandTableColumn(Named, "Rows", {columns or "Table.ColumnNames(Read(Files{0}[Content]))"}),
        Typed = Table.TransformColumnTypes(Expanded, {{{{"id", Int64.Type}}, {{"qty", type number}}, {{"day", type date}}}})
    in {then}"""


class Folder:
    def __init__(self, pqflow: Pqflow, root: Path) -> None:
        self.pqflow, self.root = pqflow, root
        self.add("a.csv", CLEAN)

    def add(self, name: str, content: bytes) -> None:
        (self.root / "in").mkdir(exist_ok=True)
        (self.root / "in" / name).write_bytes(content)

    def stop(self, query: str, *arguments: str, to: str = "t") -> str:
        message = self.pqflow("run", "-e", query, "--to", to, *arguments, status=1).stderr
        assert not (self.root / to).exists()
        return message

    def load(self, query: str, *arguments: str, to: str = "t") -> dict:
        return json.loads(self.pqflow("run", "-e", query, "--to", to, "--json", *arguments).stdout)[
            "queries"
        ][0]

    def column(self, name: str) -> list:
        return [row[name] for row in rows(self.root / "t")]


def counts(entries: list[dict]) -> dict[str, int]:
    return {entry["rule"]: entry["count"] for entry in entries}
