"""The Python package in a Fabric notebook, with stand-ins for notebookutils, OneLake and the REST API."""

import base64
import importlib
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from dataflows import combine, rows, sent_to, snapshot, table_in, write
from lake_mock import Lake
from mocks import Reply
from package import pqflow

WORKSPACE = "11111111-aaaa-4aaa-8aaa-111111111111"
LAKEHOUSE = "22222222-bbbb-4bbb-8bbb-222222222222"
DATAFLOW = "33333333-cccc-4ccc-8ccc-333333333333"
HOME = f"{WORKSPACE}/{LAKEHOUSE}"
ADDRESS = f"https://onelake.dfs.fabric.microsoft.com/{HOME}"


def item(workspace=WORKSPACE, key=f'lakehouseId = "{LAKEHOUSE}"'):
    return f'Lakehouse.Contents(){{[workspaceId = "{workspace}"]}}[Data]{{[{key}]}}[Data]'


def files_of(lakehouse):
    return combine(f'{lakehouse}{{[Id = "Files", ItemKind = "Folder"]}}[Data]')


EXPORT = "section Section1;\n" + sent_to(table_in(item(), "sales"), files_of(item()))


@pytest.fixture
def fabric(mock, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    files = {f"{HOME}/Files/a.csv": b"n\n7\n", "Sales team/Lake.Lakehouse/Files/a.csv": b"n\n8\n"}
    state = SimpleNamespace(files=files, asked=[], valid="planted-storage-token")
    state.lake = mock(
        Lake(files, lambda request: request.headers["Authorization"] == f"Bearer {state.valid}")
    )

    def get_token(audience):
        state.asked.append(audience)
        return {"storage": state.valid, "pbi": "planted-api-token"}[audience]

    state.utils = SimpleNamespace(
        credentials=SimpleNamespace(getToken=get_token),
        conf={"trident.onelake.endpoint": state.lake.url},
        runtime=SimpleNamespace(
            context={
                "currentWorkspaceId": WORKSPACE,
                "currentWorkspaceName": "Sales team",
                "defaultLakehouseId": LAKEHOUSE,
                "defaultLakehouseWorkspaceId": WORKSPACE,
            }
        ),
    )
    monkeypatch.setitem(sys.modules, "notebookutils", state.utils)
    return state


def writes(fabric):
    return [request.path for request in fabric.lake.requests if request.method not in ("GET", "HEAD")]


def table_at(fabric, name):
    for path, content in fabric.files.items():
        write(Path("copy", path), "").write_bytes(content)
    return rows(Path("copy", HOME, "Tables", name))


@pytest.mark.parametrize(
    ("m", "options", "number"),
    [
        (files_of(item()), {}, 7),
        (files_of(item(".")), {}, 7),
        (files_of(item(".", 'lakehouseName = "Lake"')), {}, 8),
        (combine(f'AzureStorage.DataLake("{ADDRESS}/Files")'), {}, 7),
        (combine('Folder.Files("Files")'), {}, 7),
        (combine(r'Folder.Files("D:\in")'), {"map": {r"D:\in": "/lakehouse/default/Files"}}, 7),
    ],
)
def test_reading_needs_no_configuration(fabric, m, options, number):
    assert pqflow.evaluate(m, **options).to_pylist() == [{"Name": "a.csv", "n": number}]
    assert fabric.asked == ["storage"]


@pytest.mark.parametrize("workspace", [None, "trial"])
def test_a_trial_run_leaves_the_production_table(fabric, workspace):
    export = write(Path("sales.pq"), EXPORT)
    assert pqflow.check(export, workspace=workspace)
    assert fabric.lake.requests == []
    pqflow.run(export, workspace="onelake")
    assert table_at(fabric, "sales") == [{"Name": "a.csv", "n": 7}]
    assert pqflow.runs("last", workspace="onelake").status == "Completed"

    fabric.files[f"{HOME}/Files/a.csv"] = b"n\n9\n"
    fabric.lake.requests.clear()
    pqflow.run(export, workspace=workspace)
    assert writes(fabric) == []
    assert rows(Path(workspace or "workspace", LAKEHOUSE, "Tables/sales")) == [{"Name": "a.csv", "n": 9}]
    assert not [
        path for path, content in snapshot(Path(workspace or "workspace")).items() if b"planted" in content
    ]


FILE_SETTINGS = '[Kind = "Automatic", TypeSettings = [Kind = "File"]]'
FILE_TARGET = 'Folder.Contents("Files"){[Name = "out.csv"]}?[Content]?'


@pytest.mark.parametrize(
    ("m", "options", "settings"),
    [
        (EXPORT, {"to": "Tables/sales"}, ""),
        (EXPORT, {"to": f"{ADDRESS}/Files/out.csv"}, ""),
        (EXPORT, {"trust": True}, 'workspace = "https://onelake.dfs.fabric.microsoft.com"'),
        ("section S;\n" + sent_to(FILE_TARGET, files_of(item()), FILE_SETTINGS), {}, ""),
    ],
)
def test_no_other_way_writes_with_the_notebooks_identity(fabric, m, options, settings):
    write(Path("pqflow.toml"), settings)
    export = write(Path("sales.pq"), m)
    with pytest.raises(pqflow.Error, match='pass workspace="onelake"'):
        pqflow.run(export, **options)
    assert writes(fabric) == []
    pqflow.run(export, workspace="onelake", **options)
    assert writes(fabric) and all(path.startswith(f"/{HOME}/") for path in writes(fabric))


def test_a_refused_token_is_renewed(fabric):
    tokens = iter(["planted-expired-token", fabric.valid])
    fabric.utils.credentials.getToken = lambda audience: next(tokens)
    assert len(pqflow.evaluate(files_of(item()))) == 1


def test_a_token_is_asked_for_only_when_needed_and_its_failure_is_reported(fabric):
    fabric.utils.credentials.getToken = lambda audience: {}["no identity"]
    assert pqflow.evaluate("1") == 1
    with pytest.raises(pqflow.Error, match="notebookutils gave no token.*no identity"):
        pqflow.evaluate(files_of(item()))


def test_the_token_goes_to_no_other_host(fabric, mock):
    other = mock(lambda request: Reply("x"))
    pqflow.evaluate(f'Web.Contents("{other.url}")', allow_host=other.host)
    assert ([request.headers["Authorization"] for request in other.requests], fabric.asked) == ([None], [])


@pytest.fixture
def api(fabric, mock, monkeypatch):
    """Replies are by method and target, and a list gives one after another."""
    parts = {
        "mashup.pq": EXPORT,
        "queryMetadata.json": json.dumps({"formatVersion": "202502", "name": "x"}),
        "../escaped": "x",
        "pqflow.toml": "threads = 1",
    }
    encoded = [
        {"path": path, "payload": base64.b64encode(text.encode()).decode(), "payloadType": "InlineBase64"}
        for path, text in parts.items()
    ]
    dataflows = f"/v1/workspaces/{WORKSPACE}/dataflows"
    replies = {
        "GET /v1/workspaces": [Reply({"value": [{"id": WORKSPACE, "displayName": "Sales team"}]})],
        f"GET {dataflows}": [
            Reply({"value": [{"id": "1", "displayName": "Other"}], "continuationToken": "a+b%3D"})
        ],
        f"GET {dataflows}?continuationToken=a%2Bb%3D": [
            Reply({"value": [{"id": DATAFLOW, "displayName": "Sales"}]})
        ],
        f"POST {dataflows}/{DATAFLOW}/getDefinition": [Reply({"definition": {"parts": encoded}})],
    }

    def answer(request):
        if request.headers["Authorization"] != "Bearer planted-api-token":
            return Reply(status=401)
        queue = replies[f"{request.method} {request.target}"]
        return queue.pop(0) if len(queue) > 1 else queue[0]

    monkeypatch.setattr(importlib.import_module("pqflow._fabric_api"), "ADDRESS", f"{mock(answer).url}/v1")
    return SimpleNamespace(replies=replies, definition=replies[f"POST {dataflows}/{DATAFLOW}/getDefinition"])


def test_a_dataflow_runs_by_name(fabric, api):
    saved = pqflow.fabric.fetch("Sales", folder="saved")
    assert set(snapshot(Path("saved"))) == {saved / "mashup.pq", saved / "queryMetadata.json"}
    assert pqflow.run(saved, workspace="onelake").dataflow == "Sales"
    assert table_at(fabric, "sales") == [{"Name": "a.csv", "n": 7}]


def test_fetch_waits_for_a_busy_service_and_a_long_operation(api, mock):
    elsewhere = mock(lambda request: Reply())
    soon = {"Retry-After": "0", "x-ms-operation-id": "op", "Location": elsewhere.url}
    api.replies["GET /v1/operations/op/result"] = list(api.definition)
    api.replies["GET /v1/operations/op"] = [
        Reply({"status": "Running"}, 200, soon),
        Reply({"status": "Succeeded"}),
    ]
    api.definition[:] = [Reply(b"", 429, soon), Reply("null", 202, soon)]
    assert (
        pqflow.fabric.fetch("Sales", workspace="Sales team", folder=".") / "mashup.pq"
    ).read_text() == EXPORT
    assert elsewhere.requests == []

    api.replies["GET /v1/operations/op"] = [Reply({"status": "Failed", "error": {"errorCode": "Corrupted"}})]
    with pytest.raises(pqflow.Error, match="Corrupted"):
        pqflow.fabric.fetch("Sales")


def test_fetch_says_what_is_wrong(api):
    with pytest.raises(pqflow.UsageError, match=r"no dataflow named 'Sale'.*\['Other', 'Sales'\]"):
        pqflow.fabric.fetch("Sale")
    api.definition[:] = [Reply({"errorCode": "InsufficientPrivileges", "sent": "planted-api-token"}, 403)]
    with pytest.raises(pqflow.Error, match="InsufficientPrivileges") as raised:
        pqflow.fabric.fetch(DATAFLOW)
    assert "permission" in raised.value.hint and "planted" not in str(raised.value)


def test_a_trial_writes_nothing_under_the_mount_and_short_names_stay_in_their_workspace(fabric, tmp_path):
    flow = write(tmp_path / "q.pq", '#table({"n"}, {{1}})')
    with pytest.raises(pqflow.Error, match="is a trial"):
        pqflow.run(flow, to="/lakehouse/default//Files/t.csv")
    with pytest.raises(pqflow.UsageError, match="whole address"):
        pqflow.run(flow, to="Tables/t", workspace="https://onelake.dfs.fabric.microsoft.com/Dev")
    assert not writes(fabric)


def test_a_map_in_the_settings_replaces_a_short_name(fabric, tmp_path):
    write(tmp_path / "sample/x.csv", "local\n")
    write(tmp_path / "pqflow.toml", '[map]\nFiles = "sample"')
    pqflow.run(write(tmp_path / "q.pq", 'Csv.Document(File.Contents("Files/x.csv"))'), to=tmp_path / "t")
    assert rows(tmp_path / "t") == [{"Column1": "local"}]
