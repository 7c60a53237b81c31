"""pqflow check lists all that would stop a run, and touches no data."""

import json
import os
import select
import socket

import containers
from dataflows import dataflow, lakehouse, manual, sent_to, table_in, write

TROUBLED = rf"""
shared Year = null meta [IsParameterQuery = true, IsParameterQueryRequired = true, Type = type number];
shared Root = "D:\in" meta [IsParameterQuery = true, Type = type text];
shared Files = let Name = Root & "\sales", Source = Folder.Files(Name) in Table.FirstN(Source, Year);
shared Cube = SapHana.Database("server");
shared Pages = Pdf.Tables(File.Contents("missing.pdf"));
shared Typo = Table.SelectRow(Files, each true);
shared Lake = {lakehouse("Bronze")};
shared Setting = Variable.Value("$(/**/Settings/Region)");
"""


def findings(pqflow, *arguments, status=1):
    return json.loads(pqflow("check", *arguments, "--json", status=status).stdout)["definitions"]


def test_every_problem_is_listed_at_once(pqflow, tmp_path):
    path = dataflow(tmp_path / "Sales.Dataflow", TROUBLED)
    assert {(p["kind"], p["subject"]) for p in findings(pqflow, path)[0]["problems"]} == {
        ("parameter", "Year"),
        ("path", r"D:\in\sales"),
        ("connector", "SapHana.Database"),
        ("function", "Pdf.Tables"),
        ("path", "missing.pdf"),
        ("name", "Table.SelectRow"),
        ("lakehouse", "Bronze"),
        ("variable", "$(/**/Settings/Region)"),
    }
    text = pqflow("check", path, status=1).stdout
    for fix in [r"--map 'D:\in\sales=", "--param 'Year=VALUE'", "Did you mean Table.SelectRows?"]:
        assert fix in text
    assert not (tmp_path / "workspace").exists()

    (tmp_path / "data/sales").mkdir(parents=True)
    pqflow("check", path, "--query", "Files", "--map", r"D:\in=data", "--param", "Year=1")


def test_what_a_run_would_not_evaluate_is_no_problem(pqflow, tmp_path):
    body = """let Unused = SapHana.Database("s"), Pdf.Tables = 1,
        Maybe = try Binary.Length(File.Contents("absent")) otherwise null in #table({"a"}, {{Pdf.Tables}, {Maybe}})"""
    members = sent_to(table_in(lakehouse("New"), "t"), body) + 'shared Draft = Oracle.Database("s");'
    path = dataflow(tmp_path / "Sales.Dataflow", members, queriesMetadata={"Draft": {"loadEnabled": False}})
    assert "nothing found" in pqflow("check", path).stdout
    pqflow("run", path)


def test_a_path_that_comes_from_data_is_not_worked_out(pqflow, tmp_path):
    os.mkfifo(tmp_path / "name.txt")  # Reading it would never end.
    path = write(tmp_path / "q.pq", 'Csv.Document(File.Contents(Text.FromBinary(File.Contents("name.txt"))))')
    assert "known only when it runs" in pqflow("check", path).stdout


def test_a_host_that_is_not_allowed_is_listed_and_never_reached(pqflow):
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = f"127.0.0.1:{server.getsockname()[1]}"

        def kinds(connector, *options):
            query = f'{connector}("http://me:hunter2@{host}/" & "a?sig=hunter2")'
            done = pqflow("check", "-e", query, "--json", *options, status=None)
            assert "hunter2" not in done.stdout + done.stderr
            problems = json.loads(done.stdout)["definitions"][0]["problems"]
            return {p["kind"]: p["hint"] for p in problems if p["kind"] != "connector"}

        assert f"--allow-host {host}" in kinds("Web.Contents")["host"]
        assert kinds("Web.Contents", "--allow-host", host) == {}
        assert list(kinds("SharePoint.Files", "--allow-host", host)) == ["credential"]
        assert select.select([server], [], [], 0)[0] == []


def test_a_folder_gives_one_table_of_every_definition_below_it(pqflow, tmp_path):
    estate = tmp_path / "estate"
    for writer in containers.WRITERS:
        writer(estate / writer.__name__)
    write(estate / "hana/one.pq", 'SapHana.Database("a")')
    write(estate / "hana/two.pq", 'SapHana.Database("b")')
    write(estate / "broken.pq", "let a = in")
    write(estate / "broken.pqt", "PK")
    write(estate / "data.json", "[1]")
    containers.save(estate / "data.xlsx", containers.zipped({"xl/workbook.xml": "<workbook/>"}))
    (estate / "loop").symlink_to(estate)

    table = pqflow("check", estate, status=1).stdout
    assert "Ready to run: 10 of 14 definitions (71%)" in table
    assert "is damaged" in table
    assert "2  connector: SapHana.Database" in table
    stopped = [
        os.path.basename(d["path"]) for d in findings(pqflow, estate, "--param", "Factor=3") if not d["ready"]
    ]
    assert stopped == ["broken.pq", "broken.pqt", "one.pq", "two.pq"]
    pqflow("check", estate / "project")

    (tmp_path / "empty").mkdir()
    assert "no definition below" in pqflow("check", "empty", status=1).stderr


def test_a_mapped_container_needs_no_host(pqflow, tmp_path):
    write(tmp_path / "data/a.csv", "n")
    path = dataflow(tmp_path / "F.Dataflow", 'shared Q = AzureStorage.Blobs("acct"){[Name = "raw"]}[Data];')
    findings(pqflow, path, "--map", "https://acct.blob.core.windows.net/raw=data", status=0)
    (report,) = findings(pqflow, path, "--map", "https://other.blob.core.windows.net/raw=data")
    assert [problem["kind"] for problem in report["problems"]] == ["host"]


def test_an_existing_target_must_be_there(pqflow, tmp_path):
    settings = manual("Append", create=False, a="a")
    members = sent_to(table_in(lakehouse(), "t"), '#table({"a"}, {{1}})', settings, new=False)
    path = dataflow(tmp_path / "F.Dataflow", members)
    assert [problem["kind"] for problem in findings(pqflow, path)[0]["problems"]] == ["destination"]
    pqflow("run", path, "--query", "Out", "--to", "workspace/Lake/Tables/t")
    findings(pqflow, path, status=0)
    pqflow("run", path)


def test_try_hides_no_unknown_name(pqflow):
    assert "nosuch" in pqflow("check", "-e", 'try nosuch otherwise #table({"a"}, {})', status=1).stdout
