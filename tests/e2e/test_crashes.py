"""After a failed call, a full disk or a kill, all that a run writes is wholly old or wholly new."""

import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import time

import polars
import pytest
from dataflows import combine, dataflow, lakehouse, manual, rows, sent_to, table_in, write
from deltalake import DeltaTable
from mocks import Reply

SOURCE = combine('Folder.Files("in")')
STAGED = """PowerPlatform.Dataflows(null){[Id = "Workspaces"]}[Data]{[workspaceId = "w"]}[Data]
    {[dataflowName = "Shop"]}[Data]{[entity = "Out"]}[Data][n]"""
OLD, NEW = [1, 2], [3, 4, 5]


def fill(folder, numbers):
    write(folder / "in/a.csv", f"n\n{numbers[0]}\n")
    write(folder / "in/b.csv", "n\n" + "".join(f"{n}\n" for n in numbers[1:]))


class Job:
    """A dataflow with one kind of output, which has been run once."""

    def __init__(self, pqflow, root, kind):
        self.pqflow, self.root, self.kind = pqflow, root, kind
        self.table = root / ("workspace/Shop/Tables/Out" if kind == "staging" else "workspace/Lake/Tables/t")
        if kind == "file":
            target = lakehouse() + '{[Id = "Files"]}[Data]{[Name = "t.csv"]}?[Content]?'
            members = sent_to(target, SOURCE, manual(n="n").replace('"Table"', '"File"'))
        elif kind == "append":
            members = sent_to(table_in(lakehouse(), "t"), SOURCE, manual("Append", n="n"))
        else:
            members = f"shared Out = {SOURCE};"
        dataflow(root / "Shop.Dataflow", members)
        fill(root, OLD)
        self.run()
        fill(root, NEW)

    def run(self, **options):
        return self.pqflow("run", "Shop.Dataflow", "--threads", 1, **options)

    def read(self):
        if self.kind == "file":
            return polars.read_csv(self.root / "workspace/Lake/Files/t.csv")["n"].to_list()
        return sorted(polars.read_parquet(DeltaTable(self.table).file_uris())["n"])

    def staged(self):
        return json.loads(self.pqflow("eval", "-e", STAGED, "--format", "json").stdout)

    def after(self, before):
        return sorted(before + NEW) if self.kind == "append" else NEW


@pytest.mark.parametrize("how", ["error", "full", "kill"])
@pytest.mark.parametrize("kind", ["staging", "append", "file"])
def test_each_call_fails_in_turn(pqflow, program, tmp_path, tmp_path_factory, kind, how):
    job = Job(pqflow, tmp_path, kind)
    workspace = tmp_path / "workspace"
    saved = shutil.copytree(workspace, tmp_path_factory.mktemp("saved") / "workspace")
    env = {"LD_PRELOAD": str(program.parents[1] / "lib/libfailing_calls.so"), "FAIL_HOW": how}
    outcomes = set()
    for call in itertools.count(1):
        done = job.run(status=None, env=env | {"FAIL_AT": str(call)})
        seen = job.read()
        outcomes.add((done.returncode == 0, seen == OLD))
        if "FIRED" not in done.stderr:
            break
        assert done.returncode in ((-signal.SIGKILL,) if how == "kill" else (0, 1)), done.stderr
        assert seen in ([job.after(OLD)] if done.returncode == 0 else [OLD, job.after(OLD)]), done.stderr
        if "Nothing was" in done.stderr:
            assert seen == OLD, done.stderr
        if kind == "staging":
            assert job.staged() in (OLD, NEW)
        for record in workspace.glob(".pqflow/runs/*.json"):
            assert json.loads(record.read_text())["status"]
        job.run()
        assert job.read() == job.after(seen)
        shutil.rmtree(workspace)
        shutil.copytree(saved, workspace)
    assert done.returncode == 0 and call > 5 and (False, True) in outcomes


@pytest.mark.parametrize("seed", range(4))
def test_50_kills_at_random_moments(program, pqflow, tmp_path, seed):
    for part in range(4):
        write(tmp_path / f"in/{part}.csv", "n\n" + "".join(f"{n}\n" for n in range(20_000)))
    stamped = f'section S; Stamp = 0 meta [IsParameterQuery = true]; shared Out = Table.AddColumn({SOURCE}, "stamp", each Stamp);'
    command = [program, "run", write(tmp_path / "x.pq", stamped), "--to", "t", "--query", "Out", "--param"]
    moments = random.Random(seed)
    start = time.monotonic()
    pqflow(*command[1:], "Stamp=0")
    longest = time.monotonic() - start
    current = kills = 0
    for stamp in itertools.count(1):
        with subprocess.Popen(
            [*command, f"Stamp={stamp}"], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as process:
            # Later moments are likelier, since the start only loads libraries.
            time.sleep(longest * moments.random() ** 0.5)
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        kills += process.returncode != 0
        longest *= 1.03 if process.returncode != 0 else 0.85
        table = polars.read_parquet(DeltaTable(tmp_path / "t").file_uris())
        (seen,) = table["stamp"].unique()
        assert len(table) == 80_000 and seen in ((stamp,) if process.returncode == 0 else (current, stamp))
        current = seen
        if kills == 50:
            break
    assert pqflow("runs").stderr == ""


@pytest.mark.parametrize("kind", ["staging", "append", "file"])
def test_runs_of_one_dataflow_at_once(pqflow, program, tmp_path, kind):
    job = Job(pqflow, tmp_path, kind)
    expected = OLD
    for _ in range(4):
        command = [program, "run", "Shop.Dataflow"]
        runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) for _ in range(4)]
        for run in runs:
            assert run.wait() == 0
            expected = job.after(expected)
        assert job.read() == expected
        assert kind == "file" or job.staged() == NEW
    assert len(json.loads(pqflow("runs", "--json").stdout)) == 17


@pytest.mark.parametrize("change", ["shrinks", "grows", "is rewritten"])
def test_a_source_that_changes_while_it_is_read(pqflow, mock, tmp_path, change):
    path = write(tmp_path / "in/a.csv", "n\n" + "1234567\n" * 200_000)

    def meddle(request):
        with path.open("r+b") as file:
            if change == "shrinks":
                file.truncate(800_002)
            else:
                file.seek(0 if change == "grows" else -8, os.SEEK_END)
                file.write(b"7654321\n")
        return Reply(body=b"yes")

    server = mock(meddle)
    # The request is made when the first rows have been read.
    query = (
        f'Table.SelectRows({SOURCE}, each [n] > 0 and Text.FromBinary(Web.Contents("{server.url}")) = "yes")'
    )
    pqflow("run", "-e", '#table({"n"}, {{1}})', "--to", "t")
    message = pqflow("run", "-e", query, "--to", "t", "--allow-host", server.host, status=1).stderr
    assert "a.csv" in message and "changed" in message and rows(tmp_path / "t") == [{"n": 1}]
