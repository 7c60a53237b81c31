"""Whole exports: the example, and the acceptance dataflows if they are beside the checkout."""

import csv
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import polars
import pytest
from acceptance import ACCEPTANCE, LAKEHOUSE, needs_acceptance
from conftest import ROOT, Pqflow
from dataflows import column_types, lakehouse, rows, write
from deltalake import DeltaTable


def test_the_demo(program: Path, tmp_path: Path) -> None:
    env = {**os.environ, "PQFLOW": str(program), "PYTHON": sys.executable}
    done = subprocess.run([ROOT / "examples/demo.sh", tmp_path], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "PartitionedCompute" in done.stdout

    rides: Counter[str] = Counter()
    for path in (tmp_path / "exports").iterdir():
        lines = path.read_text(encoding="utf-8").splitlines()
        rides.update(ride["Station"] for ride in csv.DictReader(lines) if int(ride["Minutes"]) >= 2)
    stations = rows(tmp_path / "workspace/Bikes/Tables/Stations")
    assert [(station["Station"], station["Rides"]) for station in stations] == rides.most_common()


def check_acceptance(pqflow: Pqflow, tmp_path: Path, separator: str, *arguments: object) -> None:
    (query,) = json.loads(pqflow("run", *arguments, "--json").stdout)["queries"]
    assert (query["engine"], query["partitions"]) == ("PartitionedCompute", 3)

    table = tmp_path / "workspace" / LAKEHOUSE / "Tables/friendly"
    assert list(column_types(table).values()) == ["string", "long", "string", "double", "date"]
    expected = json.loads((ACCEPTANCE / "expected.json").read_text(encoding="utf-8"))
    for row in expected:
        row["PartitionColumn"] = row["PartitionColumn"].replace("/", separator)
    for found in (rows(table), polars.read_parquet(sorted(DeltaTable(table).file_uris())).to_dicts()):
        assert json.loads(json.dumps(found, default=str)) == expected


@needs_acceptance
@pytest.mark.parametrize("switches", [[], ["--threads", "8", "--modern", "off"]])
@pytest.mark.parametrize(
    ("name", "prefix", "separator"),
    [("Article", "https://acme.dfs.core.windows.net/raw/", "/"), ("Combine", r"D:\in", "\\")],
)
def test_acceptance(
    pqflow: Pqflow, tmp_path: Path, name: str, prefix: str, separator: str, switches: list[str]
) -> None:
    mapping = f"{prefix}={ACCEPTANCE / 'data'}"
    check_acceptance(
        pqflow, tmp_path, separator, ACCEPTANCE / f"{name}.Dataflow", "--map", mapping, *switches
    )


@needs_acceptance
def test_acceptance_from_a_lakehouse(pqflow: Pqflow, tmp_path: Path) -> None:
    (tmp_path / "workspace" / LAKEHOUSE).mkdir(parents=True)
    (tmp_path / "workspace" / LAKEHOUSE / "Files").symlink_to(ACCEPTANCE / "data")
    # Files lists one level at a time, and the data is one level down.
    listing = f"""let Top = {lakehouse(LAKEHOUSE)}{{[Id = "Files", ItemKind = "Folder"]}}[Data]
        in Value.ReplaceType(Table.Combine(Top[Content]), Value.Type(Top))"""
    mashup = (ACCEPTANCE / "Article.Dataflow/mashup.pq").read_text(encoding="utf-8")
    source = 'AzureStorage.DataLake("https://acme.dfs.core.windows.net/raw/")'
    assert source in mashup
    check_acceptance(pqflow, tmp_path, "/", write(tmp_path / "job.pq", mashup.replace(source, listing)))
