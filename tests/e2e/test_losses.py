"""The stop rules: what must stop a write, the near misses that must not, and what is only counted."""

import json
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import Pqflow
from dataflows import dataflow, lakehouse, manual, rows, table_in, write
from deltalake import DeltaTable
from folders import CLEAN, HEADER, SWITCHES, Folder, combined, counts
from workbooks import parts, save


@pytest.fixture
def folder(pqflow: Pqflow, tmp_path: Path) -> Folder:
    return Folder(pqflow, tmp_path)


ODD_FILES = {
    "extra field": (
        HEADER + b"3,pin,1,2025-03-01\n4,pin,1,2025-03-01,late\n",
        "dropped-data",
        'line 3|"late"',
    ),
    "wider header": (b"id,name,qty,day,zone\n3,pin,1,2025-03-01,N\n", "dropped-data", "line 2|Columns to 5"),
    "other column": (b"id,zone,qty,day\n3,N,1,2025-03-01\n", "dropped-data", 'line 2|"zone"|"N"'),
    "open quote": (HEADER + b'3,"pin,1,2025-03-01\n', "dropped-data", "line 2|QuoteStyle.Csv"),
    "header case": (b"id,name,Qty,day\n3,pin,1,2025-03-01\n", "unmatched-file", 'line 2|"Qty"'),
    "header space": (b"id,name, qty,day\n3,pin,1,2025-03-01\n", "unmatched-file", '" qty"'),
    "semicolons": (b"id;name;qty;day\n3;pin;1;2025-03-01\n", "unmatched-file", 'delimiter ";"'),
    "title": (b"Stock report\n" + CLEAN, "unmatched-file", "Stock report"),
    "no header": (b"3,pin,1,2025-03-01\n4,pin,1,2025-03-01\n", "unmatched-file", "no header"),
    "one line, no header": (b"3,pin,1,2025-03-01\n", "unmatched-file", "no header"),
    "code page": (HEADER + "3,é,1,2025-03-01\n".encode("cp1252"), "wrong-encoding", "line 2|65001|Encoding"),
    "decimal comma": (HEADER + b'3,pin,"4,5",2025-03-01\n', "wrong-culture", 'line 2|"4,5"|45|de-DE'),
    "no number": (HEADER + b"3,pin,n/a,2025-03-01\n", "error-cells", 'line 2|"n/a"'),
}


@pytest.mark.parametrize("kind", ODD_FILES)
def test_an_odd_file_stops_the_write_unless_its_rule_is_accepted(folder: Folder, kind: str) -> None:
    content, rule, expected = ODD_FILES[kind]
    folder.add("odd.csv", content)
    messages = {folder.stop(combined(), *switch) for switch in SWITCHES}
    assert len(messages) == 1
    message = messages.pop()
    for part in ["odd.csv", *expected.split("|"), f"--accept {rule}."]:
        assert part in message
    assert message.count("--accept") == 1

    warning = folder.pqflow("eval", "-e", combined(), "--format", "csv").stderr
    assert rule in warning and "odd.csv" in warning
    accepted = folder.load(combined(), "--accept", rule)["accepted_losses"]
    assert [(each["rule"], Path(each["files"][0]).name) for each in accepted] == [(rule, "odd.csv")]


@pytest.mark.parametrize("kind", ODD_FILES)
def test_rows_that_are_filtered_out_take_their_losses_along(folder: Folder, kind: str) -> None:
    folder.add("odd.csv", ODD_FILES[kind][0])
    for switch in SWITCHES:
        report = folder.load(combined('Table.SelectRows(Typed, each [source] = "a.csv")'), *switch)
        assert report["accepted_losses"] == [] and folder.column("id") == [1, 2]


@pytest.mark.parametrize("to", ["t.csv", "t.parquet", "t.json", "t.xlsx"])
def test_one_run_names_every_file_and_rule(folder: Folder, to: str) -> None:
    for index, (content, _, _) in enumerate(ODD_FILES.values()):
        folder.add(f"odd{index:02}.csv", content)
    folder.add("z.csv", ODD_FILES["no number"][0])
    message = folder.stop(combined(), to=to)
    assert all(f"odd{index:02}.csv" in message for index in range(len(ODD_FILES))) and "z.csv" in message
    assert all(f"--accept {rule}." in message for _, rule, _ in ODD_FILES.values())


@pytest.mark.parametrize(
    "then",
    [
        'Table.Sort(Typed, "id")',
        "Table.Buffer(Typed)",
        'Table.Group(Typed, "name", {"total", each List.Sum([qty])})',
        '#table({"total"}, {{List.Sum(Typed[qty])}})',
        "Table.FromRecords(Table.ToRecords(Typed))",
        "Table.SelectRows(Typed, each [qty] <> null and [qty] < 10)",
        "Table.RemoveRowsWithErrors(Typed)",
        'Table.ReplaceErrorValues(Typed, {"qty", 0})',
        'Table.SelectColumns(Table.AddColumn(Typed, "x", each try [qty] otherwise 0), "x")',
        'Table.SelectColumns(Table.AddColumn(Typed, "x", each (try [qty])[HasError]), "x")',
    ],
)
@pytest.mark.parametrize("kind", ["decimal comma", "header case", "extra field"])
def test_a_loss_reaches_whatever_depends_on_it(folder: Folder, kind: str, then: str) -> None:
    folder.add("odd.csv", ODD_FILES[kind][0])
    for switch in SWITCHES[:2]:
        assert f"--accept {ODD_FILES[kind][1]}." in folder.stop(combined(then), *switch)


@pytest.mark.parametrize(
    ("kind", "then"),
    [
        ("decimal comma", 'Table.RemoveColumns(Typed, "qty")'),
        (
            "decimal comma",
            'Table.TransformColumns(Expanded, {"qty", each try Number.From(_) otherwise null})',
        ),
        (
            "decimal comma",
            'Table.AddColumn(Expanded, "x", each try let n = Number.From([qty]) in n catch () => 0)',
        ),
        ("header case", 'Table.RemoveColumns(Table.RenameColumns(Typed, {"qty", "n"}), "n")'),
        ("code page", 'Table.RemoveColumns(Typed, "name")'),
        ("other column", 'Table.SelectColumns(Typed, {"id", "qty"})'),
        ("wider header", 'Table.SelectColumns(Table.Sort(Typed, "id"), {"id", "qty"})'),
        ("wider header", 'Table.Group(Typed, "name", {"total", each List.Sum([qty])})'),
    ],
)
def test_what_the_output_does_not_need_is_no_loss(folder: Folder, kind: str, then: str) -> None:
    folder.add("odd.csv", ODD_FILES[kind][0])
    for switch in SWITCHES[:2]:
        assert folder.load(combined(then), *switch)["accepted_losses"] == []


def test_near_misses(folder: Folder) -> None:
    folder.add("b.csv", HEADER + b'3,3" wide,"4,500",2025-03-01,\n4,"a ""b""","1,23,456.5",2025-03-01,""\n')
    folder.add("c.csv", "\ufeffday,qty,name,id,\r\n2025-03-01,1,\ufffd é,5,\r\n".encode())
    folder.add("d.csv", b"id,zone,qty,day\n6,,1,2025-03-01\n")
    assert folder.load(combined())["accepted_losses"] == []
    assert folder.column("qty") == [2.5, 4, 4500, 123456.5, 1, 1]


def test_a_title_or_footer_that_is_skipped_may_be_wide(folder: Folder) -> None:
    folder.add("a.csv", b'Report,of,"stock\nid,qty\n1,2\nEnd,of,the,report\n')
    source = 'Csv.Document(File.Contents("in/a.csv"), [Columns = 2, QuoteStyle = QuoteStyle.None])'
    report = folder.load(f"Table.RemoveLastN(Table.PromoteHeaders(Table.Skip({source}, 1)), 1)")
    assert report["notes"] == [] and folder.column("qty") == ["2"]


def test_only_a_filter_on_its_first_cell_may_drop_a_shifted_row(folder: Folder) -> None:
    folder.add("b.csv", HEADER + b"3,nut,large,1,2025-03-01\n")
    for then in ("Table.RemoveRowsWithErrors(Typed)", 'Table.SelectRows(Expanded, each [qty] = "4")'):
        assert "--accept dropped-data" in folder.stop(combined(then))
    assert folder.load(combined("Table.SelectRows(Typed, each [id] < 3)"))["rows_written"] == 2


@pytest.mark.parametrize("number", ["0,125", "1234,567", "1,2345"])
def test_groups_that_are_no_thousands(folder: Folder, number: str) -> None:
    folder.add("b.csv", HEADER + f'3,pin,"{number}",2025-03-01\n'.encode())
    assert "--accept wrong-culture" in folder.stop(combined())


def test_garbled_text_that_was_trimmed(folder: Folder) -> None:
    folder.add("b.csv", HEADER + "3,Città,1,2025-03-01\n".encode())
    trimmed = 'Table.TransformColumns(Typed, {"name", Text.Trim})'
    assert "--accept wrong-encoding" in folder.stop(combined(trimmed, "Columns = 4, Encoding = 1252"))


def test_a_quote_that_swallows_lines_stops_even_if_its_row_goes(folder: Folder) -> None:
    folder.add("odd.csv", HEADER + b'3,"pin,1,2025-03-01\n4,pin,1,2025-03-01\n')
    message = folder.stop(combined("Table.RemoveLastN(Typed, 1)", "Columns = 4"))
    assert "never closes" in message and "odd.csv, line 2" in message


def test_a_new_sample_file_cannot_drop_the_other_files_columns(folder: Folder) -> None:
    folder.add("0.csv", b"id,qty,day\n0,1,2025-03-01\n")
    assert '"name", which the sample file lacks' in folder.stop(combined(options='Delimiter = ","'))


def test_utf8_in_a_one_byte_code_page(folder: Folder) -> None:
    options = "Columns = 4, Encoding = 1252"
    folder.add("b.csv", HEADER + "3,Ã© and é,1,2025-03-01\n".encode("cp1252"))
    folder.add("c.csv", HEADER + "4,Plzeň,1,2025-03-01\n".encode())
    lower = 'Table.TransformColumns(Typed, {"name", Text.Lower})'
    message = folder.stop(combined(lower, options))
    assert "c.csv, line 2" in message and "65001" in message and "b.csv" not in message
    repaired = 'Table.ReplaceValue(Typed, "Åˆ", "ň", Replacer.ReplaceText, {"name"})'
    folder.load(combined(repaired, options))
    assert folder.column("name")[2:] == ["Ã© and é", "Plzeň"]


@pytest.mark.parametrize(
    "query",
    [
        'Table.FromRecords(Json.Document(File.Contents("in/b")))',
        '#table({"text"}, {{Text.FromBinary(File.Contents("in/b"))}})',
        'Table.FromColumns({Lines.FromBinary(File.Contents("in/b"))})',
        'Table.PromoteHeaders(Csv.Document(File.Contents("in/b")))',
    ],
)
def test_garbled_text_from_any_reader(folder: Folder, query: str) -> None:
    folder.add("b", '[{"name": "é"}]'.encode("cp1252"))
    assert "--accept wrong-encoding" in folder.stop(query)


def test_swapped_dates_stop_even_after_errors_are_removed(folder: Folder) -> None:
    removed = combined("Table.RemoveRowsWithErrors(Typed)")
    folder.add("b.csv", HEADER + b"3,pin,1,03/04/2025\n4,pin,1,23/04/2025\n")
    for switch in SWITCHES:
        message = folder.stop(removed, *switch)
        assert "b.csv, line 3" in message and "--accept wrong-culture" in message
    assert "--accept wrong-culture" in folder.stop(combined("Table.RemoveLastN(Typed, 1)"))
    folder.load(combined('Table.TransformColumns(Expanded, {"day", each try Date.From(_) otherwise null})'))
    # With a date that only month first can read, the other is a slip.
    folder.add("b.csv", HEADER + b"3,pin,1,04/23/2025\n4,pin,1,23/04/2025\n")
    assert counts(folder.load(removed)["notes"]) == {"removed-errors": 1}
    assert folder.column("day")[2:] == [date(2025, 4, 23)]


def test_cells_beyond_a_sheets_dimension(folder: Folder) -> None:
    query = 'Excel.Workbook(File.Contents("in/b.xlsx"), %s){0}[Data]'
    cells = '<row r="1"><c r="A1"><v>1</v></c></row><row r="2"><c r="A2"><v>2</v></c><c r="C2" s="0"/></row>'
    save(folder.root / "in/b.xlsx", parts(cells + '<row r="9"><c r="A9"><v>9</v></c></row>', "A1:B2"))
    for options in ("null", "[DelayTypes = true]"):
        message = folder.stop(query % options)
        assert "b.xlsx, line 9" in message and "InferSheetDimensions" in message
    folder.load(query % "[InferSheetDimensions = true]")
    save(folder.root / "in/b.xlsx", parts(cells, "A1:B2"))
    assert folder.load(query % "null")["rows_written"] == 2


@pytest.mark.parametrize("suffix", ["parquet", "json"])
def test_a_later_column_in_other_formats(folder: Folder, suffix: str) -> None:
    (folder.root / "in/a.csv").unlink()
    for name, row in (("a", {"id": 1}), ("b", {"id": 2, "zone": "N"})):
        if suffix == "json":
            folder.add(f"{name}.json", json.dumps([row]).encode())
        else:
            pq.write_table(pa.Table.from_pylist([row]), folder.root / f"in/{name}.parquet")
    read = (
        "Table.FromRecords(Json.Document([Content]))" if suffix == "json" else "Parquet.Document([Content])"
    )
    query = f"""let All = Table.SelectColumns(Table.AddColumn(Folder.Files("in"), "Rows", each {read}), {{"Name", "Rows"}})
        in Table.ExpandTableColumn(All, "Rows", Table.ColumnNames(All{{0}}[Rows]))"""
    message = folder.stop(query)
    assert f"b.{suffix}" in message and '"zone"' in message


@pytest.mark.parametrize("to", ["t", "t.csv"])
def test_an_empty_listing_does_not_replace_rows(folder: Folder, to: str) -> None:
    literal = '{"id", "qty", "day"}'
    query = combined(columns=literal)
    folder.load(query, to=to)
    (folder.root / "in/a.csv").unlink()
    assert "--accept empty-source" in folder.pqflow("run", "-e", query, "--to", to, status=1).stderr
    if to == "t":
        assert DeltaTable(folder.root / "t").version() == 0
        folder.load(query, "--append")
    assert counts(folder.load(query, "--accept", "empty-source", to=to)["accepted_losses"]) == {
        "empty-source": 1
    }
    folder.load(query, to=to)  # Nothing is left to lose.

    folder.add("a.csv", CLEAN)
    folder.load(query, to=to)
    assert (
        folder.load(combined("Table.SelectRows(Typed, each [id] > 9)", columns=literal), to=to)[
            "rows_written"
        ]
        == 0
    )


def test_what_is_only_counted(folder: Folder) -> None:
    folder.add("b.csv", HEADER + b"3,pin,n/a,2025-03-01\n\n\n4,pin\n")
    folder.add("c.csv", b"")
    folder.add("d.csv", b"id,qty,day,zone\n5,x,2025-03-01,N\n")
    then = 'Table.ReplaceErrorValues(Typed, {"qty", 0})'
    assert counts(folder.load(combined(then, columns='{"id", "name", "qty", "day"}'))["notes"]) == {
        "replaced-errors": 2,
        "empty-rows": 2,
        "short-rows": 1,
        "empty-files": 1,
        "missing-columns": 1,
        "unexpanded-columns": 1,
    }
    assert folder.column("id") == [1, 2, 3, None, None, 4, None, 5]
    tried = combined(
        'Table.TransformColumns(Expanded, {"qty", each try Number.From(_) otherwise null})',
        columns='{"id", "qty"}',
    )
    for switch in SWITCHES:
        assert counts(folder.load(tried, *switch)["notes"])["caught-errors"] == 2


@pytest.mark.parametrize("to", ["t", "t.csv", "t.parquet"])
def test_rejects(folder: Folder, to: str) -> None:
    folder.add("b.csv", HEADER + b"3,pin,n/a,2025-03-01\n4,pin,1,2025-03-01\nx,pin,1,never\n")
    report = folder.load(combined(), "--rejects", "bad", to=to)
    assert report["rows_written"] == 3 and counts(report["notes"]) == {"rejected-rows": 2}
    rejected = rows(folder.root / "bad")
    assert [
        (Path(row["file"]).name, row["line"], row["column"], row["id"], row["qty"]) for row in rejected
    ] == [
        ("b.csv", 2, "qty", "3", "n/a"),
        ("b.csv", 4, "id", "x", "1"),
    ]
    assert "convert to Number" in rejected[0]["reason"]

    folder.add("b.csv", CLEAN)
    folder.load(combined(), "--rejects", "bad", to=to)
    assert DeltaTable(folder.root / "bad").count() == 0
    folder.add("b.csv", ODD_FILES["decimal comma"][0])
    assert "wrong-culture" in folder.stop(combined(), "--rejects", "bad", to="other")
    for same in (to, f"./in/../{to}", f"{to}/inside"):
        folder.pqflow("run", "-e", combined(), "--to", to, "--rejects", same, status=2)


def test_a_rule_is_accepted_for_one_query_and_a_shared_step_stops_the_other(folder: Folder) -> None:
    folder.add("odd.csv", ODD_FILES["extra field"][0])
    members = f"""Kept = Table.Buffer({combined()});
        shared First = Table.RemoveColumns(Kept, "day"); shared Second = Table.RemoveColumns(Kept, "qty");"""
    staged = {
        name: {"queryId": name, "queryName": name, "loadEnabled": name != "Kept"}
        for name in ("Kept", "First", "Second")
    }
    flow = dataflow(folder.root / "x.Dataflow", members, queriesMetadata=staged)
    write(flow / "pqflow.toml", '[query.First]\naccept = "dropped-data"\n')
    report = json.loads(folder.pqflow("run", flow, "--json", "--threads", 1, status=1).stdout)
    assert {query["name"]: query["status"] for query in report["queries"]} == {
        "First": "Completed",
        "Second": "Failed",
    }
    write(flow / "pqflow.toml", '[query.Frist]\naccept = "dropped-data"\n')
    assert "no query named 'Frist'" in folder.pqflow("run", flow, status=1).stderr


def test_rejects_replace_no_source_and_no_other_table(folder: Folder) -> None:
    folder.load(combined('Table.RenameColumns(Typed, {"qty", "reason"})'), to="mine")
    for place in ("in/a.csv", "./in/../in", "mine"):
        assert "Choose another place" in folder.stop(combined(), "--rejects", place)
    assert (folder.root / "in/a.csv").read_bytes() == CLEAN and len(rows(folder.root / "mine")) == 2


def test_each_destination_of_a_query_has_its_own_rejects(folder: Folder) -> None:
    folder.add("b.csv", HEADER + b"3,pin,n/a,2025-03-01\nx,pin,1,2025-03-01\n")
    destinations = ", ".join(
        f'[Definition = [QueryName = "{name}", IsNewTarget = true], Settings = {manual(**{name: name})}]'
        for name in ("id", "qty")
    )
    targets = "".join(f"shared {name} = {table_in(lakehouse(), name)};" for name in ("id", "qty"))
    members = f"[DataDestinations = {{{destinations}}}] shared Out = {combined()}; {targets}"
    folder.pqflow("run", dataflow(folder.root / "x.Dataflow", members), "--rejects", "bad")
    assert [row["id"] for row in rows(folder.root / "bad/Out")] == ["x"]
    assert [row["qty"] for row in rows(folder.root / "bad/Out.2")] == ["n/a"]
