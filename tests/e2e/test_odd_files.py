"""One odd file in a clean folder, under the acceptance dataflow Combine and under `pqflow combine`."""

import json
from datetime import date
from pathlib import Path

import pytest
from acceptance import ACCEPTANCE, LAKEHOUSE, needs_acceptance
from dataflows import rows, write
from deltalake import DeltaTable
from folders import counts

HEADER = "friendlyId,somethingFriendly,anotherFriendly,friendlyDate\n"
FIRST = HEADER + "1,Alder,10.5,2026-01-31\n"
CLEAN = HEADER + "2,Modřín,1234.5,2026-03-24\n3,Elm,0.25,2026-04-05\n"
ROWS = [
    (1, "Alder", 10.5, date(2026, 1, 31)),
    (2, "Modřín", 1234.5, date(2026, 3, 24)),
    (3, "Elm", 0.25, date(2026, 4, 5)),
]


def dated(first, second):
    return CLEAN.replace("2026-03-24", first).replace("2026-04-05", second)


SAME = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "reordered": "".join(",".join(reversed(line.split(","))) + "\n" for line in CLEAN.splitlines()),
    "month first": dated("3/24/2026", "4/5/2026"),
    "month names": dated("24 Mar 2026", "April 5 2026"),
}
# The editor's M stops at these, and that of `pqflow combine` reads them.
STOPS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "title": "Trees\n" + CLEAN,
    "empty line above the header": "\n" + CLEAN,
    "header case": CLEAN.replace("friendlyId", "FRIENDLYID"),
    "header spacing": CLEAN.replace("anotherFriendly", " anotherFriendly "),
    "decimal commas": CLEAN.replace("1234.5", '"1234,5"').replace("0.25", '"0,25"'),
    "day first": dated("24/03/2026", "05/04/2026"),
    "dotted dates": dated("24.03.2026", "05.04.2026"),
}
UNCLEAR = {
    "code page": CLEAN.encode("cp1250"),
    "extra field": CLEAN.replace("04-05", "04-05,late"),
    "stray delimiter": CLEAN.replace("Elm", "Elm, wych"),
    "unclosed quote": CLEAN.replace("Elm", '"Elm'),
    "no header": CLEAN.removeprefix(HEADER),
}
EMPTY_ROWS = CLEAN.replace("\n3,", "\n\n3,") + "\n"
ALL = SAME | STOPS | UNCLEAR | {"empty rows": EMPTY_ROWS}


def add(folder, content):
    write(folder / "in/a.csv", FIRST)
    (folder / "in/odd.csv").write_bytes(content if isinstance(content, bytes) else content.encode())


def cells(table):
    return [tuple(row.values())[1:] for row in rows(table)]


@pytest.fixture
def run(pqflow):
    flow = ACCEPTANCE / "Combine.Dataflow"
    return lambda status=0: pqflow("run", flow, "--map", r"D:\in=in", "--json", status=status)


@pytest.fixture
def table(tmp_path):
    return tmp_path / "workspace" / LAKEHOUSE / "Tables/friendly"


@needs_acceptance
@pytest.mark.parametrize("kind", SAME)
def test_the_result_is_the_clean_one(run, table, tmp_path, kind):
    add(tmp_path, SAME[kind])
    run()
    assert cells(table) == ROWS


@needs_acceptance
@pytest.mark.parametrize("kind", STOPS | UNCLEAR)
def test_the_run_names_the_file_and_leaves_the_table(run, table, tmp_path, kind):
    add(tmp_path, CLEAN)
    run()
    add(tmp_path, ALL[kind])
    assert r"D:\in\odd.csv" in run(status=1).stderr
    assert DeltaTable(table).version() == 0 and cells(table) == ROWS


@needs_acceptance
def test_the_two_exceptions(run, table, tmp_path):
    add(tmp_path, EMPTY_ROWS)
    assert counts(json.loads(run().stdout)["queries"][0]["notes"]) == {"empty-rows": 2}
    assert [row[0] for row in cells(table)] == [1, 2, None, 3, None]
    add(tmp_path, dated("02/03/2026", "05/04/2026"))
    run()
    assert [row[3] for row in cells(table)[1:]] == [date(2026, 2, 3), date(2026, 5, 4)]


@pytest.mark.parametrize("kind", ALL)
def test_combine_gives_the_clean_table_or_names_the_file(pqflow, tmp_path, kind):
    add(tmp_path, ALL[kind])
    if kind in UNCLEAR:
        assert "odd.csv" in pqflow("combine", "in", status=1).stderr
        return
    pqflow("combine", "in")
    report = json.loads(pqflow("run", "in.Dataflow", "--json").stdout)
    assert cells(tmp_path / Path(report["queries"][0]["destination"])) == ROWS
