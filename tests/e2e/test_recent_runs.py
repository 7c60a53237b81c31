"""`pqflow runs`, and what a run's record holds."""

import json
import signal
import subprocess
import time

import pytest
from conftest import Pqflow
from dataflows import combine, dataflow, write

ONE = '#table({"a"}, {{1}})'
STACKED = combine('Folder.Files("in")')


def runs(pqflow: Pqflow, *arguments):
    return json.loads(pqflow("runs", *arguments, "--json").stdout)


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path / f"in/{n}.csv", f"n\n{n}\n{n}\n") for n in range(3)]


def test_a_run_is_recorded_as_it_was_reported(pqflow: Pqflow, files):
    assert runs(pqflow) == []
    report = json.loads(pqflow("run", "-e", STACKED, "--to", "t", "--json").stdout)
    (stored,) = runs(pqflow)
    assert stored == runs(pqflow, report["id"]) == runs(pqflow, "last")
    assert stored["queries"] == report["queries"]
    assert (stored["format_version"], stored["status"]) == (1, "Completed")
    (query,) = stored["queries"]
    assert query["bytes_read"] >= sum(file.stat().st_size for file in files)
    assert (query["rows_read"], query["rows_written"]) == (9, 6)  # Each file has a header line.
    assert sorted((part["file"], part["rows"]) for part in query["timeline"]) == [
        (f"in/{n}.csv", 2) for n in range(3)
    ]
    assert report["id"] in pqflow("runs").stdout
    detail = pqflow("runs", report["id"]).stdout
    assert all(part in detail for part in ["3 independent pieces", "Typed", "in/2.csv", "an estimate"]), (
        detail
    )
    pqflow("runs", "absent", status=2)


def test_failed_runs_keep_the_step_at_fault(pqflow: Pqflow, tmp_path, files):
    write(files[1], "n\nmany\n")
    pqflow("run", dataflow(tmp_path / "A.Dataflow", f"shared Out = {STACKED};"), status=1)
    pqflow("run", write(tmp_path / "B.pq", "let"), status=1)
    unparsed, failed = runs(pqflow)
    assert (unparsed["dataflow"], unparsed["status"], failed["status"]) == ("B", "Failed", "Failed")
    assert "SyntaxError" in unparsed["error"]
    fault = failed["queries"][0]["fault"]
    assert [fault[key] for key in ["query", "step", "file", "line"]] == ["Out", "Typed", "in/1.csv", 2]
    assert '"many"' in pqflow("runs", failed["id"]).stdout


def test_a_killed_run_says_what_it_committed(pqflow: Pqflow, program, tmp_path):
    members = f"shared Quick = {ONE}; shared Slow = Function.InvokeAfter(() => Quick, #duration(0, 1, 0, 0));"
    flow = dataflow(tmp_path / "A.Dataflow", members)

    def statuses():
        return [[part["status"] for part in [run, *run["queries"]]] for run in runs(pqflow)]

    with subprocess.Popen([program, "run", flow], cwd=tmp_path) as process:
        try:
            deadline = time.monotonic() + 60
            while statuses() != [["InProgress", "Completed", "InProgress"]]:
                assert time.monotonic() < deadline
        finally:
            process.send_signal(signal.SIGKILL)
    assert statuses() == [["Killed", "Completed", "Killed"]]


def test_the_summary_groups_by_dataflow_and_switches(pqflow: Pqflow, tmp_path):
    # Also pins version 1 of the format, which every later release must read.
    for number, (status, modern, seconds) in enumerate(
        [("Completed", True, 2), ("Completed", True, 6), ("Failed", True, 90), ("Completed", False, 10)]
    ):
        record = {"format_version": 1, "id": f"r{number}", "dataflow": "A", "status": status, "threads": 4}
        record |= {"modern": modern, "duration_seconds": seconds, "a_later_field": 1}
        write(tmp_path / f"workspace/.pqflow/runs/r{number}.json", json.dumps(record))
    write(tmp_path / "workspace/.pqflow/runs/cut.json", '{"format_ver')
    write(tmp_path / "workspace/.pqflow/runs/later.json", '{"format_version": 2}')
    on, off = runs(pqflow, "--summary")
    assert (on["runs"], on["completed"], off["modern"]) == (3, 2, False)
    assert on["duration_seconds"] == {"average": 4, "minimum": 2, "maximum": 6}
    assert on["estimated_cu_seconds"] == {"average": 8, "minimum": 4, "maximum": 12}
    done = pqflow("runs", "--summary")
    assert "4.00 / 2.00 / 6.00" in done.stdout
    assert "cut.json" in done.stderr
    assert "later release" in done.stderr


def test_a_workspace_that_cannot_be_written_does_not_stop_the_run(pqflow: Pqflow, tmp_path):
    write(tmp_path / "workspace", "a file")
    assert "could not be recorded" in pqflow("run", "-e", ONE, "--to", "t.csv").stderr


@pytest.mark.parametrize(
    "body", [f'Table.Group({STACKED}, "n", {{"rows", Table.RowCount}})', f'Table.Sort({STACKED}, "n")']
)
def test_a_group_or_sort_reports_the_partitions_that_it_read(pqflow: Pqflow, files, body):
    (query,) = json.loads(pqflow("run", "-e", body, "--to", "t", "--json").stdout)["queries"]
    assert (query["engine"], query["partitions"]) == ("PartitionedCompute", 3)
    write(files[2], "n\nmany\n")  # Which a group or sort that read its input would fail on.
    assert "3 independent pieces" in pqflow("explain", "-e", body).stdout


def test_a_failed_start_is_recorded_in_the_workspace_of_the_settings(pqflow, tmp_path):
    (tmp_path / "pqflow.toml").write_text('workspace = "lake"')
    (tmp_path / "broken.pq").write_text("let in")
    pqflow("run", "broken.pq", status=1)
    assert "broken" in pqflow("runs", "--trust").stdout and not (tmp_path / "workspace").exists()
