"""What a run only counts: each oddity is committed as M has it, and named in the report."""

import json
import os
from datetime import datetime
from pathlib import Path

import openpyxl
import polars
import pytest
from folders import CLEAN, HEADER, SWITCHES, Folder, combined, counts
from workbooks import parts, save

OTHER = HEADER + b"3,pin,1,2025-03-01\n"


@pytest.fixture
def folder(pqflow, tmp_path):
    return Folder(pqflow, tmp_path)


def noted(report):
    return {
        note["rule"]: (note["count"], *(Path(file).name for file in note["files"]))
        for note in report["notes"]
    }


def test_a_clean_folder_has_no_notes(folder):
    folder.add("b.csv", CLEAN.replace(b"1,", b"7,"))
    folder.add("c.csv", HEADER + b"0,pin,0.5,2025-03-01\n3.0,pin,0,2025-03-01\n")
    assert folder.load(combined())["notes"] == []


def test_headers_that_are_promoted_after_combining(folder):
    folder.add("b.csv", OTHER)
    folder.add("c.csv", b"id,qty,name,day\n4,1,pin,2025-03-01\n")
    query = 'Table.PromoteHeaders(Table.Combine(List.Transform(Folder.Files("in")[Content], Csv.Document)))'
    for switch in SWITCHES:
        assert noted(folder.load(query, *switch)) == {
            "repeated-headers": (2, "b.csv", "c.csv"),
            "differing-headers": (1, "c.csv"),
        }
    filtered = f'Table.SelectRows({query}, each [id] <> "id")'
    assert noted(folder.load(filtered)) == {"differing-headers": (1, "c.csv")}
    assert folder.column("qty") == ["2.5", "4", "1", "pin"]


def test_an_empty_or_header_only_file(folder):
    folder.add("b.csv", b"")
    folder.add("c.csv", HEADER)
    assert noted(folder.load(combined())) == {"empty-files": (2, "b.csv", "c.csv")}
    assert folder.column("id") == [1, 2, None, None]
    folder.add("0.csv", HEADER)
    assert noted(folder.load(combined()))["empty-files"][0] == 3
    folder.add("0.csv", b"")
    assert "wasn't found" in folder.stop(combined(), to="other")
    assert "a.csv" in folder.stop(combined("Expanded"), to="other")


def test_hidden_files_and_others_that_are_no_data(folder):
    folder.add("b.csv", OTHER)
    folder.add(".DS_Store", b"\0\0\0\1Bud1")
    folder.add("~$plan.xlsx", b"\3Bob")
    query = combined().replace(
        'Folder.Files("in")', 'Table.SelectRows(Folder.Files("in"), each [Attributes]?[Hidden]? <> true)'
    )
    assert noted(folder.load(query)) == {"unread-files": (2, ".DS_Store", "~$plan.xlsx")}
    folder.add("notes.txt", b"Loaded on Monday\n")
    message = folder.stop(query, to="other")
    assert "notes.txt" in message and "filter the file out" in message


def test_a_copy_in_a_subfolder(folder):
    (folder.root / "in/archive").mkdir()
    folder.add("archive/old.csv", CLEAN)
    assert noted(folder.load(combined())) == {"duplicate-files": (1, "old.csv")}
    assert folder.column("id") == [1, 2, 1, 2]


def test_an_extension_in_another_case(folder):
    folder.add("b.csv", OTHER)
    folder.add("MAR.CSV", OTHER)
    folder.add("read.me", b"")
    query = combined().replace(
        'Folder.Files("in")', 'Table.SelectRows(Folder.Files("in"), each [Extension] = ".csv")'
    )
    report = folder.load(query)
    assert noted(report) == {"unread-files": (2, "MAR.CSV", "read.me"), "extension-case": (1, "MAR.CSV")}
    assert "Of 4 files listed, 2 were read" in report["notes"][0]["first"]


def test_a_file_that_is_skipped_for_its_error(folder):
    folder.add("a.json", b'[{"id": 1}]')
    folder.add("b.json", b'[{"id": ')
    query = """let Files = Table.SelectRows(Folder.Files("in"), each [Extension] = ".json"),
        Read = Table.AddColumn(Files, "Rows", each Table.FromRecords(Json.Document([Content])))
        in Table.ExpandTableColumn(Table.RemoveRowsWithErrors(Read, {"Rows"})[[Rows]], "Rows", {"id"})"""
    assert noted(folder.load(query))["removed-errors"] == (1, "b.json")
    assert folder.column("id") == [1]
    assert "not implemented" in folder.stop(query.replace("Json.Document", "Pdf.Tables"), to="other")


def test_no_rows_in_place_of_some(folder):
    folder.load(combined())
    report = folder.load(combined("Table.SelectRows(Typed, each [id] > 9)"))
    assert counts(report["notes"]) == {"emptied-destination": 1}


def test_a_row_that_widens_the_table(folder):
    folder.add("a.csv", CLEAN + b"3,nut,large,1,2025-03-01\n4,pin,1,2025-03-01,\n")
    report = folder.load('Csv.Document(File.Contents("in/a.csv"))')
    assert noted(report) == {"long-rows": (1, "a.csv")} and "line 4" in report["notes"][0]["first"]
    assert folder.column("Column5") == ["", "", "", "2025-03-01", ""]
    for title, rest, expected in ((b"Report", b"4,12,5,7\n", {"long-rows": 1}), (b"Report,Jan", b"", {})):
        folder.add("a.csv", title + b"\nid,n,qty\n3,c,1\n" + rest)
        assert counts(folder.load('Table.Skip(Csv.Document(File.Contents("in/a.csv")))')["notes"]) == expected


def test_a_byte_order_mark_that_overrules_the_encoding(folder):
    folder.add("b.csv", (HEADER.decode() + "3,Plzeň,1,2025-03-01\n").encode("utf-8-sig"))
    report = folder.load(combined(options="Columns = 4, Encoding = 1252"))
    assert noted(report) == {"encoding-marks": (1, "b.csv")} and folder.column("name")[2] == "Plzeň"
    assert folder.load(combined())["notes"] == []


def test_rounded_fractions_and_lost_zeros(folder):
    folder.add("b.csv", HEADER + b"8.7,a,007.5,\n2.5,a,0.5,\n00421,a,0,\n9007199254740995,a,-0.5,\n")
    for switch in SWITCHES:
        report = folder.load(combined(), *switch)
        assert noted(report) == {"rounded-numbers": (2, "b.csv"), "lost-zeros": (2, "b.csv")}
        assert folder.column("id")[2:] == [9, 2, 421, 9007199254740995]
    numbers = 'Table.TransformColumnTypes(#table({"n"}, {{1.5}, {2}, {null}}), {"n", Int64.Type})'
    assert counts(folder.load(numbers)["notes"]) == {"rounded-numbers": 1}


def test_a_formula_without_a_result(folder):
    cells = '<row><c><f>1+1</f><v>2</v></c><c><f>1+2</f></c></row><row><c><f>1+3</f><v/></c><c t="str"><f>""</f><v/></c></row>'
    save(folder.root / "in/b.xlsx", parts(cells))
    report = folder.load('Excel.Workbook(File.Contents("in/b.xlsx")){0}[Data]')
    assert noted(report) == {"uncalculated-formulas": (2, "b.xlsx")} and folder.column("Column1") == [2, None]


def test_a_position_that_picks_another_sheet(folder):
    (folder.root / "in/a.csv").unlink()
    for name, sheets in (("a", ["Data"]), ("b", ["Data", "Notes"]), ("c", ["Hidden", "Data"])):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for sheet in sheets:
            book.create_sheet(sheet).append([name + sheet])
        book.save(folder.root / f"in/{name}.xlsx")
    query = 'Table.Combine(List.Transform(Folder.Files("in")[Content], each Excel.Workbook(_){%s}[Data]))'
    assert noted(folder.load(query % 0)) == {"differing-sheets": (1, "c.xlsx")}
    assert folder.load(query % '[Name = "Data"]')["notes"] == []
    message = folder.stop(query % '[Name = "Notes"]', to="other")
    assert "a.xlsx" in message and '"Data" (Sheet)' in message


@pytest.mark.parametrize("count", [3, 5000])
@pytest.mark.parametrize(
    "query",
    [
        "Table.FromRecords(%s)",
        'Table.ExpandRecordColumn(Table.FromList(%s, Splitter.SplitByNothing()), "Column1", {"id"})',
    ],
)
def test_a_key_that_only_a_late_record_has(folder, query, count):
    query %= 'Json.Document(File.Contents("in/b.json"))'
    records = [{"id": index} for index in range(count)]
    folder.add("b.json", json.dumps(records).encode())
    assert folder.load(query)["notes"] == []
    folder.add("b.json", json.dumps([*records, {"id": 0, "zone": "N"}]).encode())
    (note,) = folder.load(query)["notes"]
    assert note["rule"] == "unexpanded-columns" and '"zone"' in note["first"]


def test_an_append_that_reads_a_file_again(folder):
    assert folder.load(combined(), "--append")["notes"] == []
    folder.add("b.csv", OTHER)
    assert noted(folder.load(combined(), "--append")) == {"reloaded-files": (1, "a.csv")}
    single = combined().replace(
        'Folder.Files("in")', '#table({"Name", "Content"}, {{"b", File.Contents("in/b.csv")}})'
    )
    assert noted(folder.load(single, "--append")) == {"reloaded-files": (1, "b.csv")}
    os.utime(folder.root / "in/b.csv", (0, 0))
    assert folder.load(single, "--append")["notes"] == []


def test_the_record_says_what_ran_and_where_it_wrote(folder):
    def run(query, to):
        return json.loads(folder.pqflow("run", "-e", query, "--to", to, "--json").stdout)

    first, same, other = run(combined(), "t"), run(combined(), "t/"), run(combined("Expanded"), "u")
    assert first["definition_hash"] == same["definition_hash"] != other["definition_hash"]
    assert other["definition_hash"] in folder.pqflow("runs", "last").stdout
    assert other["queries"][0]["destination"] == "u"
    log = (folder.root / f"t/_delta_log/{1:020}.json").read_text().splitlines()
    (added,) = (action["add"] for action in map(json.loads, log) if "add" in action)
    assert "/" not in added["path"] and added["size"] == (folder.root / "t" / added["path"]).stat().st_size


def test_repeated_and_blank_names_lose_no_column(folder):
    folder.add("a.csv", b"a,a,,,a_1\n1,2,3,4,5\n")
    query = 'Table.PromoteHeaders(Csv.Document(File.Contents("in/a.csv")))'
    (row,) = json.loads(folder.pqflow("eval", "-e", query, "--format", "json").stdout)
    assert list(row.values()) == ["1", "2", "3", "4", "5"] and list(row)[:2] == ["a", "a_1"]


def test_serial_steps_over_400_files_agree_at_any_thread_count(folder):
    (folder.root / "in/a.csv").unlink()
    for index in range(400):
        folder.add(f"{index:03}.csv", HEADER + f"{index},{'' if index % 7 else index},1,\n".encode())
    then = """Table.Distinct(Table.FillDown(Table.ReplaceValue(Table.AddIndexColumn(Typed, "i"), "", null,
        Replacer.ReplaceValue, {"name"}), {"name"}), "name")"""
    for threads in ("1", "16"):
        folder.load(combined(then), "--threads", threads)
        assert folder.column("i") == folder.column("id") == list(range(0, 400, 7))
    for index in (390, 123):
        folder.add(f"{index}.csv", HEADER + b"x,,1,\n")
    (message,) = {folder.stop(combined(), "--threads", threads, to="other") for threads in ("1", "16")}
    assert message.index("123.csv") < message.index("390.csv")


def test_one_query_may_name_the_source_of_another_and_a_listing_holds_for_the_run(folder):
    folder.add("where.txt", b"in/a.csv")
    query = 'Csv.Document(File.Contents(Text.FromBinary(File.Contents("in/where.txt"))))'
    assert folder.load(query)["rows_written"] == 3
    lists = "".join(f'shared {name} = Folder.Files("in")[[Name]];' for name in "ABC")
    (folder.root / "x.pq").write_text("section S;" + lists)
    # Each output adds files to the folder that the next would list.
    folder.pqflow("run", "x.pq", "--workspace", "in/w", "--threads", 1)
    report = json.loads(folder.pqflow("runs", "last", "--workspace", "in/w", "--json").stdout)
    assert len({query["rows_written"] for query in report["queries"]}) == 1


def test_tables_are_combined_by_the_union_of_their_columns(folder):
    folder.add("b.csv", b"id,zone\n3,N\n")
    tables = 'List.Transform(Folder.Files("in")[Content], each Table.PromoteHeaders(Csv.Document(_)))'
    assert folder.load(f"Table.Combine({tables})")["notes"] == []
    assert folder.column("zone") == [None, None, "N"] and folder.column("qty") == ["2.5", "4", None]


def test_the_machines_locale_changes_nothing(pqflow):
    query = 'Text.From(Number.From("1.5")) & " " & Text.From(Date.From("3/4/2025"))'
    env = {"LANG": "de_DE.UTF-8", "LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"}
    assert pqflow("eval", "-e", query, env=env).stdout == "1.5 3/4/2025\n"


def test_a_filter_keeps_null_in_parquet(folder):
    polars.DataFrame({"city": ["Brno", None, "Brno"]}).write_parquet(folder.root / "in/b.parquet")
    folder.load('Table.SelectRows(Parquet.Document(File.Contents("in/b.parquet")), each [city] <> "Brno")')
    assert folder.column("city") == [None]


def test_fields_that_are_chosen_from_like_records_are_no_oddity(folder):
    query = 'Table.ExpandRecordColumn(Folder.Files("in")[[Attributes]], "Attributes", {"Size"})'
    assert folder.load(query)["notes"] == []


def test_keys_of_combined_json_files(folder):
    (folder.root / "in/a.csv").unlink()
    folder.add("a.json", b'[{"id": 1, "qty": 2}]')
    folder.add("b.json", b'[{"id": 2, "zone": "N"}]')
    query = """let Read = Table.AddColumn(Folder.Files("in"), "Rows", each Table.ExpandRecordColumn(
            Table.FromList(Json.Document([Content]), Splitter.SplitByNothing()), "Column1", {"id", "qty"}))
        in Table.ExpandTableColumn(Read[[Name], [Rows]], "Rows", {"id", "qty"})"""
    assert noted(folder.load(query)) == {"unexpanded-columns": (1, "b.json")}
    folder.pqflow("combine", "in")
    folder.add("c.json", b'[{"id": 3}]')
    folder.pqflow("run", "in.Dataflow", "--to", "t")
    assert folder.column("qty") == [2, None, None]

    folder.add("c.json", b'[{"id": 3, "Qty": 4}]')
    for switch in SWITCHES:
        message = folder.stop(query, *switch, to="other")
        assert "c.json" in message and '"Qty"' in message and "--accept unmatched-file" in message
    assert "pqflow combine again" in folder.pqflow("run", "in.Dataflow", status=1).stderr


def test_parquet_files_with_other_time_units(folder):
    (folder.root / "in/a.csv").unlink()
    moment = datetime(2026, 1, 2, 3, 4, 5, 678000)
    for unit in ("ms", "us", "ns"):
        polars.Series("t", [moment], polars.Datetime(unit)).to_frame().write_parquet(
            folder.root / f"in/{unit}"
        )
    query = 'Table.Combine(List.Transform(Folder.Files("in")[Content], Parquet.Document))[t]'
    same = f"{query} = List.Repeat({{#datetime(2026, 1, 2, 3, 4, 5.678)}}, 3)"
    assert folder.pqflow("eval", "-e", same).stdout == "true\n"


def test_parts_beyond_the_columns_of_a_split(folder):
    texts = '#table({"a"}, {{"1,2,3"}, {"4,5"}, {"6,7,"}, {null}, {"8,9,0,1"}})'
    split = f'Table.SplitColumn({texts}, "a", Splitter.SplitTextByDelimiter(","), {{"x", "y"}}%s)'
    assert counts(folder.load(split % "")["notes"]) == {"long-rows": 2}
    assert folder.load(split % ", null, ExtraValues.Ignore")["notes"] == []
