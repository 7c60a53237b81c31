"""pqflow.spark on a real Spark cluster. `make spark-test` runs these in one process, so that they share it.

Most compare with the same run on one machine, whose results the other tests check against other programs.
"""

import importlib
import os
import signal
import threading
from pathlib import Path

import duckdb
import pytest
from dataflows import column_types, dataflow, rows, snapshot, write
from deltalake import DeltaTable
from folders import combined, counts
from mocks import Reply
from package import FOLDER, pqflow
from spark_cluster import executor_processes, start_spark
from test_python_fabric import EXPORT, HOME, fabric, table_at  # noqa: F401

FILES, ROWS = 6, 50
TASK_BYTES = 2_700  # Two files.
NAMES = ["bolt", "nut", "Schraube", "écrou", "rivet"]
SIZES = '#table({"part", "size"}, {{"nut", 1}, {"bolt", 2}, {"nut", 3}})'
REPORTED = ["status", "rows_written", "accepted_losses", "notes", "error", "fault", "version"]

spark_module = importlib.import_module("pqflow.spark")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    # These jobs are too short for Java's better compiler to pay.
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {f"spark.{role}.extraJavaOptions": quick for role in ("driver", "executor")}
    with start_spark(tmp_path_factory.mktemp("cluster"), Path(FOLDER), settings) as session:
        yield session


def lines(file):
    numbers = range(file * ROWS, (file + 1) * ROWS)
    return "".join(
        f"{n},{NAMES[n * n % 7 % 5]},{n * 37 % 101 / 10},2025-01-{n % 28 + 1:02}\n" for n in numbers
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in range(FILES):
        write(tmp_path / f"in/{file}.csv", "id,name,qty,day\n" + lines(file))


def query(then="Typed"):
    return write(Path("q.pq"), combined(then, "Columns = 4, Encoding = 65001, QuoteStyle = QuoteStyle.None"))


def report_of(run, *arguments, **options):
    try:
        return run(*arguments, **options)
    except pqflow.Error as error:
        return error.report


def compare(spark, path, fields=REPORTED, task_bytes=TASK_BYTES, **options):
    """Runs it here and on Spark, checks that they agree, and returns Spark's report."""
    alone = report_of(pqflow.run, path, to="t", **options).queries[0]
    if Path("t").exists():
        Path("t").rename("alone")
    spread = report_of(spark_module.run, spark, path, to="t", task_bytes=task_bytes, **options).queries[0]
    assert {name: getattr(spread, name) for name in fields} == {name: getattr(alone, name) for name in fields}
    if alone.status == "Completed":
        assert column_types(Path("t")) == column_types(Path("alone"))
        assert rows(Path("t")) == rows(Path("alone"))
        assert len(list(Path("t").rglob("*.parquet"))) == spread.files_written
    else:
        assert not Path("t").exists()
    return spread


def test_executors_write_the_files_and_spark_reads_them(spark):
    report = compare(spark, query(), [*REPORTED, "engine", "partitions", "rows_read"])
    assert report.why.startswith("Executors ran 3 tasks in 1 stage.")
    assert (report.files_written, report.partitions, len(report.timeline)) == (3, FILES, FILES)
    assert len(DeltaTable("t").history()) == 1
    assert len({step["position"] for step in report.slowest_steps}) == len(report.slowest_steps)
    read = spark.read.parquet(*DeltaTable("t").file_uris()).drop("source").collect()
    assert sorted(map(tuple, read)) == duckdb.sql("FROM 'in/*.csv' ORDER BY id").fetchall()


@pytest.mark.parametrize(
    ("then", "stages"),
    [
        ('Table.Group(Typed, "name", {{"n", Table.RowCount}, {"mean", each List.Average([id])}})', 3),
        # Fractions are added in order, which takes a second attempt with the rows themselves.
        ('Table.Sort(Table.Group(Typed, "day", {"sum", each List.Sum([qty])}), "sum")', 6),
        ('Table.Distinct(Typed, {"name", "day"})', 3),
        ('Table.Sort(Typed, {"name", Order.Descending})', 3),
        (
            f'Table.ExpandTableColumn(Table.NestedJoin(Typed, "name", {SIZES} & {SIZES}, "part", "x"), "x", {{"size"}})',
            1,
        ),
    ],
    ids=["group", "fractions", "distinct", "sort", "join"],
)
def test_steps_that_need_other_rows(spark, then, stages):
    why = compare(spark, query(then)).why
    assert f"in {stages} stage" in why and "driver" not in why
    assert "Executors run every step. '" in pqflow.explain("q.pq")


def test_fractions_may_be_added_task_by_task(spark):
    path = query('Table.Group(Typed, "name", {"sum", each List.Sum([qty])})')
    report = spark_module.run(spark, path, to="t", task_bytes=TASK_BYTES, exact_sums=False)
    assert "in 3 stages" in report.queries[0].why
    expected = dict(duckdb.sql("SELECT name, sum(qty) FROM 'in/*.csv' GROUP BY name").fetchall())
    assert {row["name"]: row["sum"] for row in rows(Path("t"))} == pytest.approx(expected)


def test_the_driver_runs_a_step_that_cannot_be_spread(spark):
    why = compare(spark, query('Table.AddIndexColumn(Table.SelectRows(Typed, each [qty] > 2), "i")')).why
    sentence = (
        "The driver runs 'Number the rows as i' and the steps after it, because it needs the rows together"
    )
    assert why.startswith("Executors ran 3 tasks") and sentence in why
    assert sentence in pqflow.explain("q.pq")


@pytest.mark.parametrize(
    ("then", "cause"),
    [
        ('Table.AddColumn(Typed, "share", each [qty] / List.Max(Typed[qty]))', "reads the rows of"),
        ("Table.SelectRows(Typed, each Number.Random() < 2)", "uses random values"),
    ],
    ids=["reads-again", "random"],
)
def test_the_report_says_why_the_driver_did_it_all(spark, then, cause):
    assert cause in compare(spark, query(then)).why


def test_a_small_input_stays_on_the_driver(spark):
    assert compare(spark, query(), task_bytes=None).why.endswith("too little data for two tasks.")


def test_one_large_file_is_cut_into_ranges(spark):
    row = f"1,{'x' * 1000}\n"
    write(Path("large.csv"), "n,text\n" + row * 20_000 + "two,y\n" + row * 6_000 + "3,y,extra\n")
    csv = 'Csv.Document(File.Contents("large.csv"), [Columns = 2, QuoteStyle = QuoteStyle.None])'
    path = write(
        Path("q.pq"), f'Table.TransformColumnTypes(Table.PromoteHeaders({csv}), {{"n", Int64.Type}})'
    )
    report = compare(spark, path, [*REPORTED, "rows_read"], 9_000_000, accept=["error-cells", "dropped-data"])
    assert (
        report.why.startswith("Executors ran 3 tasks") and "line 20002" in report.accepted_losses[1]["first"]
    )


def test_the_driver_fetches_many_rows_in_order(spark):
    for name in "ab":
        write(Path("wide", name), "".join(f"{name}{n:0999}\n" for n in range(40_000)))
    tables = 'Table.AddColumn(Folder.Files("wide"), "t", each Csv.Document([Content], {"text"}))[[t]]'
    path = write(
        Path("q.pq"), f'Table.AddIndexColumn(Table.ExpandTableColumn({tables}, "t", {{"text"}}), "i")'
    )
    assert spark_module.run(spark, path, to="t").queries[0].why.startswith("Executors ran 2 tasks")
    found = duckdb.sql("SELECT text[1], text[2:]::INT, i FROM 't/*.parquet'").fetchall()
    assert found == [("ab"[i // 40_000], i % 40_000, i) for i in range(80_000)]


def test_row_groups_go_to_a_file_through_the_driver(spark):
    duckdb.sql("COPY (FROM range(6144) t(n)) TO 'a.parquet' (ROW_GROUP_SIZE 2048)")
    path = write(
        Path("q.pq"), 'Table.SelectRows(Parquet.Document(File.Contents("a.parquet")), each [n] > 2000)'
    )
    why = spark_module.run(spark, path, to="out.csv", task_bytes=1).queries[0].why
    assert why.startswith("Executors ran 3 tasks") and "The driver writes the rows" in why
    assert duckdb.sql("FROM 'out.csv'").fetchall() == [(n,) for n in range(2001, 6144)]


def test_a_type_that_widens_in_one_task_widens_in_all(spark):
    report = compare(
        spark,
        query('Table.AddColumn(Typed, "x", each if [id] < 100 then null else if [id] < 290 then 1 else "a")'),
    )
    assert column_types(Path("t"))["x"] == "string" and "in 2 stages" in report.why


@pytest.mark.parametrize(
    ("rule", "content", "then"),
    [
        ("error-cells", b"id,name,qty,day\n1,a,many,2025-01-01\n", "Typed"),
        ("dropped-data", b"id,name,qty,day\n1,a,2,2025-01-01,more\n", 'Table.FillDown(Typed, {"name"})'),
        ("unmatched-file", b"ID,name,qty,day\n1,a,2,2025-01-01\n", "Typed"),
        ("wrong-encoding", b"id,name,qty,day\n1,caf\xe9,2,2025-01-01\n", 'Table.Distinct(Typed, "name")'),
        ("wrong-culture", b'id,name,qty,day\n1,a,"4,5",2025-01-01\n', "Typed"),
    ],
)
def test_a_stop_rule_names_the_same_files(spark, rule, content, then):
    for name in ("1 odd.csv", "4 odd.csv"):
        Path("in", name).write_bytes(content)
    assert rule in compare(spark, query(then)).error


def test_accepted_losses_notes_and_rejects(spark):
    write(Path("in/1 odd.csv"), "id,name,qty,day\n1,a,many,2025-01-01\n2,b,3,2025-01-01,more\n")
    write(Path("in/4 empty.csv"), "id,name,qty,day\n")
    write(Path("in/5 copy.csv"), Path("in/2.csv").read_text())
    path = query('Table.AddColumn(Typed, "x", each try Number.From([name]) otherwise 0)')
    report = compare(spark, path, accept="dropped-data", rejects="rejects", partition_by="name")
    assert counts(report.accepted_losses) == {"dropped-data": 1}
    assert {"duplicate-files", "empty-files", "rejected-rows", "caught-errors"} <= counts(report.notes).keys()
    assert [(row["file"], row["line"], row["qty"]) for row in rows(Path("rejects"))] == [
        ("in/1 odd.csv", 2, "many")
    ]


def test_outputs_share_a_staged_query_and_parameters(spark):
    members = f"""shared Least = 0 meta [IsParameterQuery = true, Type = "Number"];
        shared All = {combined()};
        shared Some = Table.SelectRows(All, each [id] >= Least) & Table.SelectRows(All, each [id] = 7);"""
    flow = dataflow(Path("Parts.Dataflow"), members)
    report = spark_module.run(spark, flow, params={"Least": 298}, task_bytes=2 * TASK_BYTES)
    assert all(each.why.startswith("Executors ran") for each in report.queries)
    assert [row["id"] for row in rows(Path("workspace/Parts/Tables/Some"))] == [298, 299, 7]
    assert pqflow.runs("last").id == report.id


def test_executors_use_onelake_with_the_notebooks_token(spark, fabric):  # noqa: F811
    fabric.files |= {f"{HOME}/Files/{name}.csv": f"n\n{n}\n".encode() for name, n in (("b", 8), ("c", 9))}
    report = spark_module.run(spark, write(Path("sales.pq"), EXPORT), workspace="onelake", task_bytes=1)
    assert report.queries[0].why.startswith("Executors ran 3 tasks")
    assert [row["n"] for row in table_at(fabric, "sales")] == [7, 8, 9]
    stored = snapshot(Path(spark.sparkContext._temp_dir).parents[1])
    assert stored and not [path for path, content in stored.items() if b"planted" in content]


def test_executors_write_to_a_signed_address(spark, azurite):
    azurite.create("spread")
    address = f"http://{azurite.host}/{azurite.account}/spread/t?{azurite.sas('spread')}"
    report = spark_module.run(
        spark, query(), to=address, allow_host="127.0.0.1", task_bytes=TASK_BYTES
    ).queries[0]
    assert report.why.startswith("Executors ran 3 tasks")
    assert sum(key.endswith(".parquet") for key in azurite.keys("spread")) == 3


def held_at(server, ids):
    """M for the table, whose tasks ask `server` when they reach those rows."""
    asked = f'if List.Contains({ids}, [id]) then Binary.Length(Web.Contents("{server.url}/" & Text.From([id]))) else 0'
    return f'(rows) => Table.AddColumn(rows, "x", each {asked})'


@pytest.mark.parametrize("table", ["Typed", 'Table.Sort(Typed, "id")'], ids=["write", "shuffle"])
def test_killing_an_executor_loses_and_doubles_nothing(spark, mock, table):
    both_busy = threading.Barrier(2)
    killed = []

    def answer(request):
        if not killed and both_busy.wait(120) == 0:
            killed.append(executor_processes(spark)[0])
            os.kill(killed[0], signal.SIGKILL)
        # Only once it is gone, so that its task cannot finish.
        while not killed or killed[0] in executor_processes(spark):
            threading.Event().wait(0.05)
        return Reply()

    server = mock(answer)
    path = query(f"({held_at(server, '{70, 170}')})({table})")
    report = spark_module.run(spark, path, to="t", task_bytes=TASK_BYTES, allow_host="127.0.0.1").queries[0]
    assert len(server.requests) == 3
    assert [row["id"] for row in rows(Path("t"))] == list(range(FILES * ROWS))
    assert (report.rows_written, len(list(Path("t").glob("*.parquet")))) == (
        FILES * ROWS,
        report.files_written,
    )


def test_a_timeout_cancels_the_job(spark, mock):
    release = threading.Event()
    server = mock(lambda request: release.wait(120) and Reply())
    path = query(f"({held_at(server, '{70}')})(Typed)")
    with pytest.raises(pqflow.Error, match="took longer than the limit"):
        spark_module.run(spark, path, to="t", task_bytes=TASK_BYTES, allow_host="127.0.0.1", timeout=2)
    assert not Path("t/_delta_log").exists()
    release.set()


def test_an_executor_with_another_release_is_named(spark, monkeypatch):
    monkeypatch.setattr("pqflow._engine.VERSION", "0.0")
    with pytest.raises(pqflow.Error, match="The driver has pqflow 0.0, and this executor has") as caught:
        spark_module.run(spark, query(), to="t", task_bytes=TASK_BYTES)
    assert caught.value.reason == "pqflow.SparkFailed" and "Traceback" not in str(caught.value)


def test_wrong_usage(spark):
    with pytest.raises(pqflow.UsageError, match="SparkSession"):
        spark_module.run(None, query())
    with pytest.raises(pqflow.UsageError, match="task_bytes"):
        spark_module.run(spark, query(), task_bytes=0)
