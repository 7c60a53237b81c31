"""`pqflow combine` and then `run`, on folders of files as people save them."""

import json
import subprocess
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from servers import PROGRAMS

HEADER = "id,name,price,day,code\n"
CLEAN = HEADER + '3,"Birch, silver",1234.5,2026-03-24,010\n4,Modřín,-0.25,2026-04-05,123\n'
NAMES = HEADER.strip().split(",")
CLEAN_ROWS = [
    (3, "Birch, silver", 1234.5, date(2026, 3, 24), "010"),
    (4, "Modřín", -0.25, date(2026, 4, 5), "123"),
]
FIRST_ROWS = [(1, "Alder", 10.5, date(2026, 1, 31), "007"), (2, "Elm", None, date(2026, 2, 1), "8")]
SEMICOLONS = "id;name;price;day;code\n3;Birch, silver;1234.5;2026-03-24;010\n4;Modřín;-0.25;2026-04-05;123\n"


def dated(first: str, second: str) -> str:
    return CLEAN.replace("2026-03-24", first).replace("2026-04-05", second)


ODD = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "spaced separator": SEMICOLONS.replace(";", "; "),
    "partly spaced": CLEAN.replace(",", ", ").replace(', "Birch,  ', ',"Birch, '),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Stock, in March\n\n" + CLEAN,
    "padded title": "Stock,,,,\nExported,2026-05-01,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("010\n", "010\n\n  \n") + ",,,,\n\n",
    "header case and spacing": CLEAN.replace(HEADER, "ID, Name ,PRICE,Day ,co de\n"),
    "reordered": 'code,day,price,name,id\n010,2026-03-24,1234.5,"Birch, silver",3\n123,2026-04-05,-0.25,Modřín,4',
    "decimal commas": SEMICOLONS.replace("1234.5", "1.234,5").replace("0.25", "0,25"),
    "spaced thousands": SEMICOLONS.replace("1234.5", "1\u00a0234,5").replace("0.25", "0,25"),
    "day first": dated("24/03/2026", "05/04/2026"),
    "month first": dated("3/24/2026", "4/5/2026"),
    "dotted dates": dated("24.03.2026", "05.04.2026"),
    "month names": dated("24 Mar 2026", "5 Apr 2026"),
    "german month names": dated("24. März 2026", "5. April 2026"),
}

# The content; the problem's kind and line; and the options that settle it.
UNCLEAR = {
    "code page": (CLEAN.encode("cp1250"), "encoding", 3, ["--encoding", "1250"]),
    "no header": (CLEAN.removeprefix(HEADER), "header", 1, ["--header-row", "sub/odd.csv=0"]),
    "total": (CLEAN + ",Total,1234.25,,\n", "total-row", 4, ["--footer-rows", "*/odd.csv=1"]),
    "stray": (CLEAN + "n/a,,,,\n", "stray-value", 4, ["--null", "n/a"]),
    "extra field": (CLEAN.replace("123\n", "123,red\n"), "extra-field", 3, None),
    "unclosed quote": (CLEAN.replace("Modřín", '"Modřín'), "unclosed-quote", 3, None),
    "quote closed by a later one": (CLEAN.replace("3,", '"3\n3,', 1), "unclosed-quote", 2, None),
    "two date orders": (dated("24/03/2026", "04/25/2026"), "mixed-spelling", 3, None),
    "another table": ("city,street\nBrno,Long\n", "unmatched-file", None, None),
}


@pytest.fixture(scope="module")
def written():
    """Collects each mashup.pq, and at the end gives them all to Microsoft's parser."""
    paths: list[Path] = []
    yield paths
    done = parse(paths)
    assert done.returncode == 0, done.stdout + done.stderr


def parse(paths):
    return subprocess.run(
        [PROGRAMS / "node", Path(__file__).with_name("parse_m.js"), *paths],
        env={"NODE_PATH": str(PROGRAMS.parent / "lib/node_modules")},
        capture_output=True,
        text=True,
    )


@pytest.fixture
def put(tmp_path):
    def write(name, content=b""):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def folder(put):
    put("a.csv", HEADER + "1,Alder,10.50,2026-01-31,007\n")
    put("b.csv", HEADER + "2,Elm,,2026-02-01,8\n")


@pytest.fixture
def combined(pqflow, tmp_path, written):
    def run(*options, source="in", shared=()):
        pqflow("combine", source, "--to", "All.Dataflow", "--replace", *options, *shared)
        written.append(tmp_path / "All.Dataflow/mashup.pq")
        pqflow("run", "All.Dataflow", "--to", "all.parquet", *shared)
        return pl.read_parquet(tmp_path / "all.parquet")

    return run


def assert_clean(table):
    assert table.columns == ["Source.Name", *NAMES]
    assert table.dtypes == [pl.String, pl.Int64, pl.String, pl.Float64, pl.Date, pl.String]
    assert table.drop("Source.Name").rows() == FIRST_ROWS + CLEAN_ROWS


def test_the_parser_refuses_bad_m(put):
    assert "bad.pq" in parse([put("bad.pq", "section S; shared A = let in;")]).stdout


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_file_gives_the_clean_table(folder, put, combined, kind):
    put("sub/odd.csv", ODD[kind])
    assert_clean(combined())


@pytest.mark.parametrize("kind", UNCLEAR)
def test_what_is_unclear_is_named_and_settled(folder, put, pqflow, combined, tmp_path, kind):
    content, problem, line, options = UNCLEAR[kind]
    put("sub/odd.csv", content)
    done = pqflow("combine", "in", "--json", status=1)
    found = [(p["kind"], p["file"], p["line"]) for p in json.loads(done.stdout)["problems"]]
    assert found == [(problem, "sub/odd.csv", line)]
    assert "sub/odd.csv" in done.stderr and not (tmp_path / "in.Dataflow").exists()
    if options:
        assert options[0] in done.stderr
        assert_clean(combined(*options))


def test_ambiguous_dates_and_numbers_need_an_option(put, pqflow, combined):
    put("a.csv", "n;day\n1.234;03/04/2026\n")
    complaint = pqflow("combine", "in", status=1).stderr
    assert "a.csv=day-first" in complaint and "a.csv=comma" in complaint
    assert combined("--dates", "day-first", "--decimal", "comma").row(0)[1:] == (1234, date(2026, 4, 3))
    assert combined("--dates", "month-first", "--decimal", "point").row(0)[1:] == (1.234, date(2026, 3, 4))
    put("b.csv", "n;day\n0,5;23/04/2026\n")
    assert combined().row(0)[1:] == (1234, date(2026, 4, 3))


def test_columns_are_united_and_files_without_rows_add_none(folder, put, combined):
    put("0.csv")
    put("1.csv", HEADER)
    put("c.csv", "id,name,day,code,region\n9007199254740993,Oak,,,North\n")
    for name in [".hidden.csv", "~$a.csv", ".git/x.csv", "_SUCCESS", "notes.pdf"]:
        put(name, "junk")
    table = combined()
    assert table.columns == ["Source.Name", *NAMES, "region"]
    assert table.select("id", "price", "region").rows() == [
        (1, 10.5, None),
        (2, None, None),
        (9007199254740993, None, "North"),
    ]


def test_the_survey_says_how_files_differ(folder, put, pqflow):
    put("c.csv", "Stock\n" + ODD["decimal commas"])
    files = json.loads(pqflow("combine", "in", "--json").stdout)["files"]
    assert [(f["path"], f["rows"], {d["kind"] for d in f["differences"]}) for f in files] == [
        ("a.csv", 1, set()),
        ("b.csv", 1, set()),
        ("c.csv", 2, {"title", "delimiter", "numbers"}),
    ]
    assert "--replace" in pqflow("combine", "in", status=2).stderr
    assert "--to" in pqflow("combine", ".", status=2).stderr
    report = json.loads(pqflow("run", "in.Dataflow", "--json").stdout)
    assert [(q["engine"], q["rows_written"]) for q in report["queries"]] == [("PartitionedCompute", 4)]


@pytest.mark.parametrize("source", ["in", "D:\\in", "https://acme.dfs.core.windows.net/raw"])
def test_the_key_is_the_path_below_the_folder(put, combined, source):
    put("1q/a.csv", "n;m\n1;2\n")
    put("2q/a.csv", "n,m\n3,4\n")
    table = combined(source=source, shared=[] if source == "in" else ["--map", f"{source}=in"])
    assert table.rows() == [("1q/a.csv", 1, 2), ("2q/a.csv", 3, 4)]


def test_names_stay_text(put, combined):
    name = 'a"] & error "x" #(lf) */ //'
    put("a.csv", '"' + name.replace('"', '""') + '",Source.Name,Rows\n1,x,y\n')
    put('b"] #(cr).csv', '"' + name.upper().replace('"', '""') + '";Source.Name;Rows\n2;x;y\n')
    table = combined()
    assert table.columns == ["Source.Name_", name, "Source.Name", "Rows"]
    assert table.rows() == [("a.csv", 1, "x", "y"), ('b"] #(cr).csv', 2, "x", "y")]


def save_as(put, extension, names, rows, stem="c"):
    path = put(f"{stem}.{extension}")
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if extension == "xlsx":
        book = openpyxl.Workbook()
        for row in [["Stock"], [], names, *rows]:
            book.active.append(row)
        book.create_sheet("Blank")
        book.save(path)
    elif extension == "parquet":
        pl.DataFrame(records).write_parquet(path)
    elif extension == "json":
        path.write_text(json.dumps({"value": records}, default=str))
    else:
        path.write_text("".join(json.dumps(record, default=str) + "\n" for record in records))


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "json", "jsonl"])
def test_other_formats(put, pqflow, combined, extension):
    save_as(put, extension, NAMES, FIRST_ROWS, "a")
    save_as(put, extension, [name.upper() for name in NAMES][::-1], [row[::-1] for row in CLEAN_ROWS])
    assert_clean(combined())
    save_as(put, extension, [*NAMES, "region"], [(*CLEAN_ROWS[0], "North")], "later")
    assert "region" in pqflow("run", "All.Dataflow", status=1).stderr


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "json", "jsonl"])
def test_mixed_formats(folder, put, combined, extension):
    save_as(put, extension, NAMES, CLEAN_ROWS)
    assert_clean(combined())


def test_other_workbooks_show_which_sheet_to_read(put, pqflow, combined, tmp_path):
    save_as(put, "xlsx", NAMES, CLEAN_ROWS)
    book = openpyxl.load_workbook(tmp_path / "in/c.xlsx")
    book.create_sheet("Read me", 0).append(["Notes"])
    book.save(tmp_path / "in/c.xlsx")
    assert "--sheet" in pqflow("combine", "in", status=1).stderr
    assert combined("--sheet", "Sheet").drop("Source.Name").rows() == CLEAN_ROWS
    save_as(put, "xlsx", NAMES, FIRST_ROWS, "a")
    assert_clean(combined())


def test_json_digits_are_text_only_if_always_quoted(put, combined):
    put("a.json", '[{"n": 1, "zip": "60200"}]')
    put("b.json", '{"n": "2", "zip": "11000"}')
    put("c.json", "[]")
    assert combined().rows() == [("a.json", 1, "60200"), ("b.json", 2, "11000")]


def test_a_short_row_is_reported(put, pqflow):
    put("a.csv", CLEAN + "5,Oa")
    assert "too few fields in line 4" in pqflow("combine", "in").stdout


def test_decimals_and_nested_values_are_kept(put, combined):
    save_as(put, "parquet", ["amount", "tags"], [(Decimal("12345678901234567.89"), ["a", "b"])])
    assert combined().row(0)[1:] == (Decimal("12345678901234567.89"), '["a","b"]')


@pytest.mark.parametrize(
    "content", [SEMICOLONS, CLEAN.replace("\n", ",x\n"), CLEAN.replace("price", "cost"), "Stock\n" + CLEAN]
)
def test_a_later_odd_file_stops_the_run(folder, put, pqflow, content):
    pqflow("combine", "in")
    put("later.csv", content)
    assert "later.csv" in pqflow("run", "in.Dataflow", status=1).stderr


@pytest.mark.parametrize("other", ["parquet", "json", None])
def test_a_later_csv_with_a_new_column_is_said_to_have_too_many(folder, put, pqflow, other):
    put("c.csv", CLEAN)
    if other:
        save_as(put, other, NAMES, CLEAN_ROWS)
    pqflow("combine", "in")
    put("later.csv", CLEAN.replace("\n", ",x\n"))
    assert "later.csv: There were more columns" in pqflow("run", "in.Dataflow", status=1).stderr


def test_a_link_to_itself_is_not_said_to_hold_the_dataflow(pqflow, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "loop" in pqflow("combine", "loop", "--to", "out", status=1).stderr
