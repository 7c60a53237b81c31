"""The Python package's commands: options, reports, errors, threads and interrupts."""

import datetime
import json
import pickle
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from dataflows import combine, dataflow, lakehouse, rows, sent_to, snapshot, table_in, write
from mocks import Reply
from package import pqflow, python

ENDLESS = "List.Count(List.Select({1..2000000000}, each List.Sum({1..1000 + _ - _}) < 0))"
MAP = {r"D:\in": "data"}


@pytest.fixture(autouse=True)
def sales(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "data/a.csv", "n\n1\n2\n")
    write(tmp_path / "data/b.csv", "n\n3\n")
    members = sent_to(table_in(lakehouse(), "t"), combine(r'Folder.Files("D:\in")'))
    return dataflow(tmp_path / "Sales.Dataflow", members)


def test_run_writes_the_table_and_returns_the_report(sales, program):
    report = pqflow.run(sales, workspace=Path("lake"), map=MAP, threads=3, fast_copy=False, memory=2**30)
    assert [row["n"] for row in rows(Path("lake/Lake/Tables/t"))] == [1, 2, 3]
    assert (report.status, report.dataflow, report.threads, report.fast_copy) == (
        "Completed",
        "Sales",
        3,
        False,
    )
    (query,) = report.queries
    assert (query.name, query.rows_written, query.partitions, query.version) == ("Out", 3, 2, 0)
    assert "PartitionedCompute" in repr(report)
    printed = subprocess.check_output([program, "runs", "last", "--workspace", "lake", "--json"])
    assert report.to_dict() == json.loads(printed)
    declared = {*pqflow.Report.__annotations__, "queries", "format_version"}
    assert (set(report.to_dict()), set(query.to_dict())) == (
        declared,
        set(pqflow.QueryReport.__annotations__),
    )


def test_the_options_of_run(sales):
    for _ in range(2):
        pqflow.run(sales, map=MAP, query="Out", to="-table", append=True, partition_by="Name", timeout=None)
    assert sorted(path.name for path in Path("-table").glob("Name=*")) == ["Name=a.csv", "Name=b.csv"]
    assert sorted(row["n"] for row in rows(Path("-table"))) == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("text", ""),
        ("text", '--a=[b,"c"] {}'),
        ("number", -1.5e-20),
        ("Int64.Type", 2**60 + 1),
        ("logical", False),
        ("date", datetime.date(2026, 1, 31)),
        ("time", datetime.time(13, 45, 1, 500)),
        ("datetime", datetime.datetime(2026, 1, 31, 13, 45, 1, 5)),
        ("datetimezone", datetime.datetime.fromisoformat("2026-01-31T13:45:00-03:30")),
        ("duration", -datetime.timedelta(days=2, seconds=5, microseconds=7)),
    ],
)
def test_a_parameter_keeps_its_value(kind, value):
    declared = kind if "." in kind else f"type {kind}"
    m = f"section S; shared P = null meta [IsParameterQuery = true, Type = {declared}]; shared Q = P;"
    assert pqflow.evaluate(m, query="Q", params={"P": value}, culture="de-DE") == value


def test_a_failed_run_raises_with_its_place_and_its_report(sales):
    pqflow.run(sales, map=MAP)
    before = snapshot(Path("workspace/Lake"))
    write(Path("data/b.csv"), "n\n3\nfour\n")
    with pytest.raises(pqflow.Error) as raised:
        pqflow.run(sales, map=MAP)
    assert snapshot(Path("workspace/Lake")) == before
    with pytest.raises(pqflow.Error) as evaluated:
        pqflow.evaluate(sales, map=MAP)
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value)), evaluated.value):
        assert (error.reason, error.query, error.step) == ("DataFormat.Error", "Out", "Typed")
        assert (error.file, error.line, error.column) == (r"D:\in\b.csv", 3, "n")
        assert "mashup.pq:" in error.position and '"four"' in str(error)
        assert (error.message, error.hint) == (evaluated.value.message, evaluated.value.hint)
    assert "--accept error-cells" in raised.value.hint
    assert raised.value.report.status == "Failed"

    (query,) = pqflow.run(sales, map=MAP, accept="error-cells").queries
    assert [(loss["rule"], loss["count"]) for loss in query.accepted_losses] == [("error-cells", 1)]


def test_a_definition_that_cannot_be_opened_is_recorded():
    with pytest.raises(pqflow.Error, match="bad.pq:1"):
        pqflow.run(write(Path("bad.pq"), "let a = in"))
    assert [(run.dataflow, run.status) for run in pqflow.runs()] == [("bad", "Failed")]


@pytest.mark.parametrize(
    ("options", "problem", "words"),
    [
        ({"threads": 0}, pqflow.UsageError, "--threads"),
        ({"accept": ["everything"]}, pqflow.UsageError, "error-cells"),
        ({"query": "Ot"}, pqflow.UsageError, "no query named 'Ot'"),
        ({"params": {"Year": 1}}, pqflow.UsageError, "no parameter named 'Year'"),
        ({"workspace": "a\0b"}, pqflow.UsageError, "NUL"),
        ({"workspace": ""}, pqflow.UsageError, "empty"),
        ({"workspace": "onelake"}, pqflow.UsageError, "Fabric notebook"),
        ({"params": {"Year": None}}, TypeError, "NoneType"),
        ({"append": "false"}, TypeError, "True or False"),
        ({"thread": 1}, TypeError, "'thread'"),
    ],
)
def test_a_wrong_request_writes_nothing(sales, options, problem, words):
    with pytest.raises(problem, match=words):
        pqflow.run(sales, map=MAP, **options)
    assert not Path("workspace").exists() and not Path("onelake").exists()


def test_check_explain_and_runs(sales, program):
    unmapped = pqflow.check(sales)
    assert not unmapped and [problem["kind"] for problem in unmapped.problems] == ["path"]
    assert pqflow.check(sales, map=MAP)
    write(Path("other.pq"), "1")
    assert (pqflow.check(".").checked, pqflow.check(".").ready) == (2, 1)

    printed = subprocess.check_output([program, "explain", sales, "--map", r"D:\in=data"], text=True)
    assert pqflow.explain(sales, map=MAP) == printed
    assert pqflow.explain(sales, map=MAP, analyze=True) != printed

    assert pqflow.runs() == []
    first, second = pqflow.run(sales, map=MAP), pqflow.run(sales, map=MAP)
    assert [run.id for run in pqflow.runs()] == [second.id, first.id]
    assert pqflow.runs(first.id).queries[0].version == 0 and pqflow.runs("last").id == second.id
    assert [(line["dataflow"], line["runs"]) for line in pqflow.runs(summary=True)] == [("Sales", 2)]


def test_the_settings_file_applies(sales):
    write(Path("pqflow.toml"), "threads = 5\n[map]\n'D:\\in' = 'data'\n")
    assert pqflow.run(sales).threads == 5


def test_python_goes_on_while_the_engine_works(mock):
    """The server is in this process, and answers neither call until it has both."""
    both = threading.Barrier(2, timeout=30)
    server = mock(lambda request: Reply(str(both.wait())))
    m = f'Number.From(Text.FromBinary(Web.Contents("{server.url}")))'
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda _: pqflow.evaluate(m, allow_host=server.host), range(2))) == [0, 1]


def test_a_timeout_leaves_python_running():
    with pytest.raises(pqflow.Error) as raised:
        pqflow.evaluate(ENDLESS, timeout=0.05)
    assert raised.value.reason == "pqflow.Timeout"
    assert pqflow.evaluate("1 + 1") == 2


def test_an_interrupt_cancels_the_run(mock):
    started = threading.Event()
    server = mock(lambda request: started.set() or Reply("x"))
    write(
        Path("slow.pq"), f'#table({{"n"}}, {{{{Binary.Length(Web.Contents("{server.url}")) + {ENDLESS}}}}})'
    )
    code = f"""import pqflow
try:
    pqflow.run("slow.pq", to="table", allow_host="{server.host}", timeout=60)
except KeyboardInterrupt:
    print(pqflow.runs("last").status, pqflow.evaluate("1 + 1"))"""
    with python(code, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert started.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[0] == "Cancelled 2\n"
    assert not Path("table/_delta_log").exists()


OTHERS = "import pyarrow, polars, duckdb, deltalake"
WORK = """pqflow.run("Sales.Dataflow", map={"D:\\\\in": "data"}); pqflow.evaluate("T", {"T": pqflow.evaluate("#table(1, {{1}})")})"""


@pytest.mark.parametrize(
    "steps",
    [
        [OTHERS, "import pqflow"],
        ["import pqflow", OTHERS],
        ["import pqflow", WORK, OTHERS],
        # On a thread that ends, as in a web server.
        [
            "import threading",
            "t = threading.Thread(target=__import__, args=['pqflow'])",
            "t.start(); t.join(); import pqflow",
            WORK,
            OTHERS,
        ],
        # As PyTorch does. The rest of the engine is loaded only after it.
        ["import pqflow, ctypes", "ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL)", OTHERS],
    ],
)
def test_it_lives_beside_other_libraries(steps):
    code = f"""{"; ".join(steps)}; {WORK}
stored = polars.DataFrame(deltalake.QueryBuilder().register("t", deltalake.DeltaTable("workspace/Lake/Tables/t")).execute("select * from t"))
result = pqflow.evaluate("Table.SelectRows(T, each [n] > 1)", {{"T": pyarrow.table(stored)}})
print(duckdb.sql("select sum(n) from result").fetchone()[0], str(pyarrow.table(result).schema.types[1]))"""
    with python(code) as process:
        assert (process.communicate(timeout=120)[0], process.returncode) == ("5 int64\n", 0)


def test_a_forked_process_can_use_it():
    code = f"""import os, pqflow; {WORK}
if os.fork() == 0:
    {WORK}
    print(pqflow.runs("last").queries[0].version)
else:
    os.wait()"""
    with python(code) as process:
        assert process.communicate(timeout=60)[0] == "1\n"


def test_importing_loads_no_heavy_library():
    code = "import pqflow, sys; print(*sys.modules, open('/proc/self/maps').read())"
    with python(code) as process:
        loaded = process.communicate(timeout=60)[0]
    assert "libpqflow.so" in loaded
    assert not [
        name for name in ("libarrow", "pyarrow", "numpy", "IPython", "urllib.request") if name in loaded
    ]
