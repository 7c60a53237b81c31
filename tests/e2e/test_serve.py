"""pqflow serve, without a browser: who may call it, and what edits and saving do to the files."""

import functools
import http.client
import http.server
import json
import resource
import shutil
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import polars as pl
import pytest
from acceptance import ACCEPTANCE, needs_acceptance

METADATA = """{
    "formatVersion": "202502",
    "unknown": [1.50, {"a": "}\\""}],
    "queriesMetadata": {
        "Q": { "queryId": "1", "queryName": "Q", "novel": true },
        "R": { "queryId": "2", "queryName": "R" }
    }
}"""

STEPS = """let
  // About A.
  A = ({3, 1, 2}), // After A.
  /* About B. */
  B = List.Sort(A),
  C = List.FirstN(B, 2) // After C.
in
  C"""


class Server:
    def __init__(self, program, folder, *words, **options):
        self.process = subprocess.Popen(
            [program, "serve", *words], cwd=folder, stdout=subprocess.PIPE, text=True, **options
        )
        self.address = self.process.stdout.readline().strip()
        self.url = urlsplit(self.address)

    def send(self, target, body=None, **headers):
        connection = http.client.HTTPConnection(self.url.netloc, timeout=60)
        connection.request("GET" if body is None else "POST", target, body, headers)
        return connection

    def status(self, target, body=None, **headers):
        return self.send(target, body, **headers).getresponse().status

    def call(self, name, /, status=200, **request):
        response = self.send(f"/api/{name}?{self.url.query}", json.dumps(request)).getresponse()
        reply = json.load(response)
        assert response.status == status, reply
        return reply

    def open(self):
        opened = self.call("open")
        self.draft, self.version = opened["draft"], opened["version"]
        return self

    def edit(self, verb, status=200, **edit):
        reply = self.call("edit", status, draft=self.draft, edits=[{"verb": verb, **edit}])
        self.draft = reply.get("draft", self.draft)
        return reply.get("message") or {query["name"]: query["code"] for query in reply["outline"]["queries"]}

    def save(self, status=200):
        return self.call("save", status, draft=self.draft, version=self.version)

    def preview(self, query="Q", **request):
        return self.call("preview", draft=self.draft, query=query, **request)


@pytest.fixture
def serve(program, tmp_path):
    started = []

    def start(*words, **options):
        started.append(Server(program, tmp_path, *words, **options))
        return started[-1]

    yield start
    for server in started:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0


@pytest.fixture
def editing(serve, tmp_path):
    def start(mashup, metadata=METADATA):
        (tmp_path / "F.Dataflow").mkdir()
        if "section" not in mashup:
            mashup = f"section Section1;\nshared Q = {mashup};\n"
        (tmp_path / "F.Dataflow/mashup.pq").write_bytes(mashup.encode())
        if metadata:
            (tmp_path / "F.Dataflow/queryMetadata.json").write_bytes(metadata.encode())
        return serve("--no-open").open()

    return start


def code(*parts):
    return [{"kind": "syntax", "text": part} if isinstance(part, str) else part for part in parts]


REVERSED = code("List.Reverse(", {"kind": "previous"}, ")")


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_only_a_request_with_the_token_and_our_own_host_and_origin_is_answered(serve):
    server = serve("--no-open", "--port", "0")
    token = server.url.query
    assert server.url.hostname == "127.0.0.1"
    assert token != serve("--no-open").url.query
    for path, body in ("/", None), ("/editor.js", None), ("/api/open", "{}"):
        assert server.status(f"{path}?{token}", body) == 200
        assert server.status(f"{path}?{token}", body, Origin=f"http://{server.url.netloc}") == 200
        assert server.status(path, body) == 401
        assert server.status(f"{path}?{token[:-1]}x", body) == 401
        assert server.status(f"{path}?{token}", body, Host=f"example.test:{server.url.port}") == 403
        for origin in "http://example.test", "http://127.0.0.1:1", "null":
            assert server.status(f"{path}?{token}", body, Origin=origin) == 403
    listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    own = {row[1] for row in listening if row[3] == "0A" and row[1].endswith(f":{server.url.port:04X}")}
    assert own == {f"0100007F:{server.url.port:04X}"}


def test_bad_requests_and_usage_are_refused(serve, pqflow):
    server = serve("--no-open")
    assert server.status(f"/api/edit?{server.url.query}", "{") == 400
    server.call("preview", 422)
    server.call("nothing", 404)
    assert "cannot listen" in pqflow("serve", "--no-open", "--port", server.url.port, status=1).stderr
    assert "--port" in pqflow("serve", "--port", "70000", status=2).stderr
    assert "no file or folder" in pqflow("serve", "--no-open", "missing.pq", status=1).stderr


def test_it_opens_the_browser_at_the_port_given(serve, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$1" > opened.tmp && mv opened.tmp opened\n')
    browser.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = serve("--port", str(port), env={"BROWSER": str(browser), "PATH": "/usr/bin:/bin"})
    deadline = time.monotonic() + 60
    while not (tmp_path / "opened").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (tmp_path / "opened").read_text().strip() == server.address
    assert server.url.port == port


@needs_acceptance
@pytest.mark.parametrize("name", ["Article.Dataflow", "Combine.Dataflow"])
def test_opening_previewing_and_saving_an_acceptance_dataflow_changes_no_byte(serve, tmp_path, name):
    shutil.copytree(ACCEPTANCE / name, tmp_path / name, copy_function=shutil.copyfile)
    maps = [
        f"--map={place}={ACCEPTANCE / 'data'}"
        for place in ("https://acme.dfs.core.windows.net/raw/", "D:\\in")
    ]
    server = serve(name, "--no-open", *maps).open()
    queries = server.call("outline", draft=server.draft)["queries"]
    assert [query["name"] for query in queries if query["output"]] == ["Friendly"]
    assert server.preview("Friendly")["columns"][1]["name"] == "friendlyId"
    for query in queries:
        server.edit("set_query", query=query["name"], code=[{"kind": "formula", "text": query["code"]}])
    server.save()
    assert files_of(tmp_path / name) == files_of(ACCEPTANCE / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("verb", "edit", "changes"),
    [
        (
            "add_step",
            {"step": "A", "name": "B", "code": REVERSED},
            {"After A.": 'After A.\n  #"B 1" = List.Reverse(A),', "Sort(A)": 'Sort(#"B 1")'},
        ),
        (
            "add_step",
            {"step": "C", "name": "D", "code": REVERSED},
            {" // After C.\nin\n  C": ", // After C.\n  D = List.Reverse(C)\nin\n  D"},
        ),
        (
            "set_step",
            {"step": "A", "code": [{"kind": "formula", "text": "{} // No."}]},
            {"({3, 1, 2})": "{} // No.\n"},
        ),
        ("rename_step", {"step": "B", "name": 'a"b'}, {"B =": '#"a""b" =', "(B,": '(#"a""b",'}),
        ("delete_step", {"step": "B"}, {"  B = List.Sort(A),\n": "", "(B,": "(A,"}),
        ("delete_step", {"step": "C"}, {"(A),": "(A)", "C = List.FirstN(B, 2) ": "", "in\n  C": "in\n  B"}),
        (
            "move_step_down",
            {"step": "B"},
            {
                "C = List.FirstN(B, 2) // After C.\nin\n  C": "/* About B. */\n  B = List.Sort(C)\nin\n  B",
                "/* About B. */\n  B = List.Sort(A),": "C = List.FirstN(A, 2), // After C.",
            },
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_edit_of_a_step_changes_only_its_own_text(editing, tmp_path, verb, edit, changes, line_end):
    def file(steps):
        return f"\ufeffsection Section1; // Top.\nshared Q = {steps} ;\n".replace("\n", line_end)

    server = editing(file(STEPS))
    server.edit(verb, query="Q", **edit)
    server.save()
    expected = STEPS
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert files_of(tmp_path / "F.Dataflow") == {
        "mashup.pq": file(expected).encode(),
        "queryMetadata.json": METADATA.encode(),
    }


@pytest.mark.parametrize(
    ("before", "step", "after"),
    [
        ("{1}", "Source", "let\n  Source = {1},\n  N = List.Reverse(Source)\nin\n  N"),
        ("let A = {1} in (A & A)", "Result", "let A = {1}, Result = (A & A), N = List.Reverse(Result) in N"),
    ],
)
def test_a_result_that_is_no_step_becomes_one(editing, before, step, after):
    assert editing(before).edit("add_step", query="Q", step=step, name="N", code=REVERSED)["Q"] == after


def test_renaming_follows_scopes_and_refuses_to_change_a_meaning(editing):
    server = editing('let A = 1, F = (A) => A, G = (x) => A + x, R = [A = A, B = A][A], T = "A" in A')
    assert "already used" in server.edit("rename_step", 422, query="Q", step="A", name="x")
    assert "already used" in server.edit("rename_step", 422, query="Q", step="A", name="F")
    assert "no step comes before" in server.edit("delete_step", 422, query="Q", step="A")
    assert server.edit("rename_step", query="Q", step="A", name="Z")["Q"] == (
        'let Z = 1, F = (A) => A, G = (x) => Z + x, R = [A = Z, B = A][A], T = "A", Result = Z in Result'
    )


@pytest.mark.parametrize(
    ("verb", "steps", "cause"),
    [
        ("delete_step", "A = {2}, B = S & A", "beside other data"),
        ("delete_step", "A = {2}, B = A & S", "beside other data"),
        ("delete_step", "A = List.Max(S), B = List.Select(S, each _ = A)", "beside other data"),
        ("move_step_down", "A = List.Max(S), B = List.Select(S, each _ = A)", "must stay after"),
        ("delete_step", "A = List.Sort(S), B = let S = {9} in A & S", "would hide"),
        ("move_step_down", "A = List.Sort(S), B = List.Transform(A, (S) => S & A)", "would hide"),
    ],
)
def test_deleting_or_moving_a_step_refuses_to_give_its_users_other_data(editing, verb, steps, cause):
    assert cause in editing(f"let S = {{1}}, {steps} in B").edit(verb, 422, query="Q", step="A")


def test_a_new_step_takes_a_name_that_no_inner_variable_hides(editing):
    server = editing("let S = {1}, B = let N = {9} in S & N in B")
    assert server.edit("add_step", query="Q", step="S", name="N", code=REVERSED)["Q"] == (
        'let S = {1}, #"N 1" = List.Reverse(S), B = let N = {9} in #"N 1" & N in B'
    )


def test_a_query_that_is_applied_unchanged_keeps_its_crlf(editing):
    steps = STEPS.replace("\n", "\r\n")
    server = editing(f"section S;\r\nshared Q = {steps};\r\n")
    assert server.edit("set_query", query="Q", code=[{"kind": "formula", "text": steps}]) == {"Q": steps}


def test_comments_in_the_metadata_are_kept_and_not_read(editing):
    metadata = """// {"documentLocale": "
{
  "url": "a//b", /* } "documentLocale": "fr-FR", */
  "documentLocale": "en-US"/* 5" */,
  "computeEngineSettings": { // None.
  }
}"""
    server = editing("1", metadata)
    server.edit("set_options", culture="de-DE", fast_copy=False)
    assert server.draft["metadata"] == metadata.replace("en-US", "de-DE").replace(
        "None.", 'None.\n    "allowFastCopy": false'
    )


def test_saving_after_an_undo_removes_the_metadata_that_the_edit_made(editing, tmp_path):
    server = editing("1", metadata=None)
    draft, files = server.draft, files_of(tmp_path / "F.Dataflow")
    server.edit("set_staging", query="Q", staged=False)
    server.draft, server.version = draft, server.save()["version"]
    server.save()
    assert files_of(tmp_path / "F.Dataflow") == files


def test_a_folder_with_metadata_alone_is_not_taken_for_an_empty_one(editing, tmp_path):
    server = editing("1")
    (tmp_path / "F.Dataflow/mashup.pq").unlink()
    assert "is taken" in server.call("save_as", 422, draft=server.draft, path="F.Dataflow")["message"]


def test_a_step_for_previews_only_is_in_previews_alone_whatever_its_name(editing):
    steps = "let A = Table.FromColumns({{1..5}}), Top = Table.FirstN(A, 2), B = Table.Buffer(Top) in B"
    server = editing(f'section S;\n[PreviewOnlySteps = {{"Top"}}]\nshared Q = {steps};')
    server.edit("rename_step", query="Q", step="Top", name="Few")
    assert server.preview()["rows"] == 2
    assert server.call("profile", draft=server.draft, query="Q")[0]["valid"] == 5
    server.edit("delete_step", query="Q", step="Few")
    assert server.draft["mashup"].startswith("section S;\nshared Q")


def test_edits_of_queries_keep_unknown_metadata_and_its_layout(editing):
    server = editing("section S;\nshared Q = 1;\n\nshared R = Q + S!Q;\n")
    assert "'R' uses it" in server.edit("delete_query", 422, query="Q")
    assert server.edit("rename_query", query="Q", name='"') == {'"': "1", "R": '#"""" + S!#""""'}
    server.edit("set_staging", query='"', staged=False)
    server.edit("delete_query", query="R")
    server.edit("set_options", fast_copy=False)
    assert server.draft["mashup"] == 'section S;\nshared #"""" = 1;\n'
    assert (
        server.draft["metadata"]
        == """{
    "formatVersion": "202502",
    "unknown": [1.50, {"a": "}\\""}],
    "queriesMetadata": {
        "\\"": { "queryId": "1", "queryName": "\\"", "novel": true, "loadEnabled": false }
    },
    "computeEngineSettings": {
      "allowFastCopy": false
    }
}"""
    )


def test_the_older_metadata_format_is_edited_where_it_nests(editing):
    nested = {"editingSession": {"editingSessionMashup": {"queriesMetadata": {"Q": {"queryName": "Q"}}}}}
    server = editing("1", json.dumps(nested))
    server.edit("set_staging", query="Q", staged=False)
    server.edit("set_options", modern=False, culture="de-DE")
    assert json.loads(server.draft["metadata"])["editingSession"] == {
        "editingSessionMashup": {
            "queriesMetadata": {"Q": {"queryName": "Q", "loadEnabled": False}},
            "documentLocale": "de-DE",
        },
        "computeEngineSettings": {"allowModernEvaluationEngine": False},
    }


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"kind": "formula", "text": "1), Evil = (2"}, "expected"),
        ({"kind": "value", "text": "1,5", "type": "number"}, "1250.5"),
        ({"kind": "value", "text": "03/04/2026", "type": "date"}, "2026-01-31"),
        ({"kind": "name", "text": "Source"}, "hides the query"),
    ],
)
def test_what_a_user_types_cannot_become_other_code(editing, part, cause):
    assert cause in editing("1").edit(
        "add_step", 422, query="Q", step="Source", name="N", code=code("(", part, ")")
    )


@pytest.mark.parametrize("name", ["mashup.pq", "queryMetadata.json"])
def test_saving_refuses_a_file_that_changed_on_disk(editing, tmp_path, name):
    server = editing("1")
    server.edit("rename_query", query="Q", name="Mine")
    with (tmp_path / "F.Dataflow" / name).open("a") as file:
        file.write("\n")
    theirs = files_of(tmp_path / "F.Dataflow")
    assert "changed on disk" in server.save(409)["message"]
    assert "is taken" in server.call("save_as", 422, draft=server.draft, path="F.Dataflow")["message"]
    assert files_of(tmp_path / "F.Dataflow") == theirs


def test_combining_twice_keeps_the_helpers_apart_and_a_dataflow_may_not_combine_itself(editing, tmp_path):
    server = editing("section S;", metadata=None)
    for folder, cell in ("a", "1"), ("b", "x"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "f.csv").write_text(f"id,n\n7,{cell}\n")
        section = server.call("survey", draft=server.draft, folder=folder)["section"]
        server.edit("import", section=section, name="Source")
    assert server.preview("Source")["first_tile"][2] == [["number", "1"]]
    assert server.preview("Source (2)")["first_tile"][2] == ["x"]
    assert "among the files" in server.call("survey", 422, draft=server.draft, folder=".")["message"]


def test_a_function_follows_the_sample_query_that_it_was_made_from(editing):
    server = editing("""section S;
shared P = {1} meta [IsParameterQuery = true];
shared Q = let A = P in A;
[FunctionQueryBinding = "{""exemplarFormulaName"":""Q""}"]
shared F = (P as list) => let   A = P in A;""")
    server.edit("rename_query", query="Q", name="Sample")
    changed = server.edit("add_step", query="Sample", step="A", name="B", code=REVERSED)
    assert changed["F"] == "(P as list) => let A = P, B = List.Reverse(A) in B"
    assert server.edit("rename_query", query="P", name="Other")["F"] == changed["F"]
    assert "cannot skip" in server.edit(
        "set_attribute", 422, query="Sample", name="PreviewOnlySteps", code=code('{"B"}')
    )


@pytest.mark.parametrize("name", ["one.xlsx", "one.json", "one.jsonl", "one.parquet", "one.tsv"])
def test_one_file_of_each_format_becomes_a_typed_query(editing, tmp_path, name):
    frame = pl.DataFrame({"id": [7, 8], "city": ["Oslo", "Rome"]})
    book = openpyxl.Workbook()
    for row in frame.columns, *frame.rows():
        book.active.append(row)
    write = {
        "one.xlsx": book.save,
        "one.json": frame.write_json,
        "one.jsonl": frame.write_ndjson,
        "one.parquet": frame.write_parquet,
        "one.tsv": lambda path: frame.write_csv(path, separator="\t"),
    }
    write[name](tmp_path / name)
    server = editing("section S;")
    section = server.call("survey", draft=server.draft, folder=name, is_file=True)["section"]
    assert list(server.edit("import", section=section, name="Q")) == ["Q"]
    preview = server.preview()
    assert [column["type"] for column in preview["columns"]] == ["Int64.Type", "text"]
    assert preview["first_tile"] == [[["number", "7"], ["number", "8"]], ["Oslo", "Rome"]]


def test_a_profile_counts_each_kind_of_cell(editing):
    server = editing('Table.FromColumns({{0..63} & {1, null, "", error "e"}, {1e308, -1e308, #nan}})')
    profile, extremes = (column["profile"] for column in server.preview()["columns"])
    expected = {
        "valid": 65,
        "errors": 1,
        "empty": 2,
        "distinct": 66,
        "unique": 65,
        "least": "0",
        "greatest": "63",
    }
    assert {name: profile[name] for name in expected} == expected
    assert profile["histogram"] == [3] + [2] * 31
    assert sum(extremes["histogram"]) == 2


def test_a_preview_warns_of_a_loss_that_would_stop_a_run(editing, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2,lost\n")
    [loss] = editing('Csv.Document(File.Contents("a.csv"), [Columns = 2])').preview()["losses"]
    assert "lost" in loss


def test_an_error_cell_hides_a_secret_in_the_name_of_its_file(serve, tmp_path):
    secret = "open-sesame"
    (tmp_path / f"{secret}.csv").write_text("one\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{web.server_port}"
        (tmp_path / "pqflow.toml").write_text(
            f'[connection."{site}"]\nkind = "basic"\nuser = "me"\nsecret-env = "KEY"\n'
        )
        rows = f'Csv.Document(Web.Contents("{site}/{secret}.csv"))'
        (tmp_path / "Q.pq").write_text(f'Table.TransformColumnTypes({rows}, {{"Column1", type number}})')
        server = serve("Q.pq", "--no-open", "--trust", env={"KEY": secret}).open()
        preview = server.preview()
        web.shutdown()
    assert server.call("cell", id=preview["id"], row=0, column=0)["error"]["file"] == f"{site}/***.csv"


def test_closing_the_connection_stops_an_endless_preview(editing):
    server = editing("List.Last(List.Generate(() => 0, each true, each _ + 1))")
    request = json.dumps({"draft": server.draft, "query": "Q"})
    connection = server.send(f"/api/preview?{server.url.query}", request)

    def wait_until(busy):
        def ticks():
            return int(Path(f"/proc/{server.process.pid}/stat").read_text().split()[13])

        for _ in range(300):
            before = ticks()
            time.sleep(0.2)
            if (ticks() - before > 1) == busy:
                return
        pytest.fail(f"the server never became {'busy' if busy else 'idle'}")

    wait_until(busy=True)
    connection.close()
    wait_until(busy=False)
    server.call("open")


def test_the_server_recovers_from_a_preview_that_runs_out_of_memory(editing, sanitized):
    if sanitized:
        pytest.skip("a sanitizer keeps the memory that was freed")
    texts = 'List.Generate(() => "", each true, each Text.Repeat("x", 1000) & Text.End(_, 1))'
    server = editing(
        f"section S; shared Q = List.Count(List.Buffer({texts})); shared R = List.Sum({{1..9000000}});"
    )
    resource.prlimit(server.process.pid, resource.RLIMIT_RSS, (300 << 20, 300 << 20))
    assert "out of memory" in server.preview(status=422)["message"]
    assert server.preview("R")["first_tile"] == [[["number", str(9_000_000 * 9_000_001 // 2)]]]
