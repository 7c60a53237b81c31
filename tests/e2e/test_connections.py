"""Credentials, allowed hosts and network faults, against mocks of sign-in and of a data lake."""

import json
import ssl
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import pytest
from conftest import ROOT, Pqflow, StartMock
from dataflows import combine, lakehouse, rows, sent_to, snapshot, table_in, write
from lake_mock import Lake
from mocks import Mock, Reply, Request, SignIn
from servers import Azurite

LAKE = "https://acme.dfs.example"
SECRET = "planted-secret"
TOTAL = f"""List.Sum(({combine(f'AzureStorage.DataLake("{LAKE}/raw")')})[n])"""
SIZE = f'Binary.Length(Binary.Buffer(AzureStorage.DataLakeContents("{LAKE}/raw/0.csv")))'


def numbers(count: int) -> dict[str, bytes]:
    return {f"raw/{n}.csv": b"n\n%d\n" % n for n in range(count)}


def connection(server: Mock, address: str = LAKE, **keys: object) -> str:
    lines = [f"{key.replace('_', '-')} = {json.dumps(value)}" for key, value in keys.items()]
    return "\n".join([f'[connection."{address}"]', f'endpoint = "{server.url}"', *lines, ""])


@pytest.fixture
def job(pqflow: Pqflow, tmp_path: Path):
    """Runs M beside a trusted pqflow.toml, and checks that no planted secret is printed or stored."""

    def run(query: str, settings: str, *arguments: object, verb: str = "eval", status: int = 0, **env: str):
        write(tmp_path / "job/pqflow.toml", settings)
        path = write(tmp_path / "job/job.pq", query)
        done = pqflow(verb, path, "--trust", *arguments, env={"SECRET": SECRET, **env}, status=status)
        stored = b"".join(snapshot(tmp_path / "workspace").values())
        assert b"planted" not in (done.stdout + done.stderr).encode() + stored
        return done

    return run


def service_principal(lake: Mock, entra: Mock) -> str:
    keys = {"tenant": "t", "client_id": "c", "secret_env": "SECRET", "authority": entra.url}
    return connection(lake, kind="service-principal", **keys)


def test_one_token_serves_400_files(job, mock: StartMock) -> None:
    sign_in = SignIn(SECRET)
    entra, lake = mock(sign_in), mock(Lake(numbers(400), sign_in.accepts))
    assert job(TOTAL, service_principal(lake, entra), "--threads", 8).stdout == "79800\n"
    (request,) = entra.requests
    assert request.path == "/t/oauth2/v2.0/token"
    assert b"scope=https%3A%2F%2Fstorage.azure.com%2F.default" in request.body
    assert {each.headers["x-ms-version"] for each in lake.requests} == {"2021-12-02"}


def test_a_refused_token_is_renewed_once_for_all_threads(job, mock: StartMock) -> None:
    sign_in = SignIn(SECRET)

    def accepts(request: Request) -> bool:
        if request.path == "/raw/20.csv":
            sign_in.valid.discard(sign_in.issued[0])
        return sign_in.accepts(request)

    assert job(TOTAL, service_principal(mock(Lake(numbers(60), accepts)), mock(sign_in))).stdout == "1770\n"
    assert len(sign_in.issued) == 2


def test_a_token_is_renewed_before_it_expires(job, mock: StartMock) -> None:
    sign_in = SignIn(SECRET, lifetime=2)
    lake = mock(Lake(numbers(1), lambda request: time.sleep(1 if request.method == "HEAD" else 0) is None))
    job(SIZE, service_principal(lake, mock(sign_in)))
    assert len({request.headers["Authorization"] for request in lake.requests}) == 2


def test_a_wrong_secret_is_tried_once_and_not_shown(job, mock: StartMock) -> None:
    entra = mock(SignIn("another"))
    done = job(TOTAL, service_principal(mock(Lake(numbers(9))), entra), status=1)
    assert "invalid_client" in done.stderr
    assert len(entra.requests) == 1


@pytest.mark.parametrize("hosted", [False, True])
def test_a_managed_identity(job, mock: StartMock, hosted: bool) -> None:
    sign_in = SignIn(SECRET)
    server, lake = mock(sign_in), mock(Lake(numbers(3), sign_in.accepts))
    # Each names the mock, so that neither asks the address that a virtual machine would.
    env = {"IDENTITY_ENDPOINT": f"{server.url}/token", "IDENTITY_HEADER": SECRET}
    keys = {} if hosted else {"authority": server.url}
    assert job(TOTAL, connection(lake, kind="managed-identity", client_id="c", **keys), **env).stdout == "3\n"
    (request,) = server.requests
    assert request.path == ("/token" if hosted else "/metadata/identity/oauth2/token")
    assert (request.query["resource"], request.query["client_id"]) == ("https://storage.azure.com/", "c")


def test_a_token_command_runs_once(job, mock: StartMock, tmp_path: Path) -> None:
    lake = mock(Lake(numbers(30), lambda request: request.headers["Authorization"] == f"Bearer {SECRET}"))
    reply = json.dumps({"accessToken": SECRET, "expires_on": int(time.time()) + 3600})
    script = write(tmp_path / "az.py", f"open('calls', 'a').write('x')\nprint({reply!r})")
    assert (
        job(TOTAL, connection(lake, kind="bearer", secret_command=[sys.executable, str(script)])).stdout
        == "435\n"
    )
    assert (tmp_path / "calls").read_text() == "x"
    assert (
        "'false' failed"
        in job(TOTAL, connection(lake, kind="bearer", secret_command=["false"]), status=1).stderr
    )


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"kind": "bearer"}, f"Authorization: Bearer {SECRET}"),
        ({"kind": "basic", "user": "me"}, "Authorization: Basic bWU6cGxhbnRlZC1zZWNyZXQ="),
        ({"kind": "api-key", "header": "X-Key"}, f"X-Key: {SECRET}"),
        ({"kind": "api-key", "parameter": "key"}, f"?key={SECRET}"),
    ],
)
def test_a_credential_goes_only_to_its_prefix(job, mock: StartMock, keys: dict, expected: str) -> None:
    lake = mock(Lake({"raw/0.csv": b"1", "raw2/0.csv": b"22"}))
    settings = connection(lake) + connection(lake, f"{LAKE}/raw/", secret_env="SECRET", **keys)
    assert job(f"{SIZE} + {SIZE.replace('raw', 'raw2')}", settings).stdout == "3\n"
    for request in lake.requests:
        assert (expected in f"{request.target}\n{request.headers}") == request.path.startswith("/raw/")


def test_a_secret_with_a_line_break_is_not_sent(job, mock: StartMock) -> None:
    lake = mock(Lake(numbers(1)))
    done = job(
        SIZE, connection(lake, kind="bearer", secret_env="SECRET"), status=1, SECRET=f"{SECRET}\r\nA: b"
    )
    assert ("line break" in done.stderr, lake.requests) == (True, [])


@pytest.mark.parametrize("kind", ["account-key", "sas", "connection-string"])
def test_azure_storage_secrets(job, azurite: Azurite, tmp_path: Path, kind: str) -> None:
    name = f"b{uuid.uuid4().hex[:12]}"
    azurite.create(name)
    secrets = {
        "account-key": azurite.key,
        "sas": azurite.sas(name),
        "connection-string": [*azurite.env().values()][0],
    }
    settings = f'[connection."az://{name}"]\nkind = "{kind}"\nsecret-env = "SECRET"\n'
    if kind != "connection-string":
        settings += f'account = "acme"\nendpoint = "http://{azurite.host}/acme"'
    job('#table({"n"}, {{1}})', settings, "--to", f"az://{name}/t", verb="run", SECRET=secrets[kind])
    assert rows(azurite.download(name, tmp_path) / "t") == [{"n": 1}]


def test_a_sas_in_an_address_is_used_and_never_shown(job, mock: StartMock) -> None:
    files, refusing = numbers(2), threading.Event()
    lake = Lake(files, lambda request: request.query["sig"] == SECRET)
    server = mock(lambda request: Reply(f"Not {request.target}", 403) if refusing.is_set() else lake(request))
    query = combine(f'AzureStorage.DataLake("{LAKE}/raw?sp=r&sig={SECRET}")')
    arguments = (query, connection(server), "--to", f"{LAKE}/out/t?sig={SECRET}", "--json")
    job(*arguments, verb="run")
    assert b"planted" not in b"".join(files.values())
    refusing.set()
    assert "status 403" in job(*arguments, verb="run", status=1).stderr
    assert "status 403" in job(*arguments[:2], verb="run", status=1).stderr
    job(*arguments[:2], verb="explain", status=1)


def test_a_data_lake_has_real_folders(job, mock: StartMock) -> None:
    lake = mock(Lake({"raw/R&D 5%/a/1.csv": b"", "raw/R&D 5%/b.csv": b"", "raw/other.csv": b""}))
    settings = connection(lake)
    listing = 'Text.Combine(AzureStorage.DataLake("abfss://raw@acme.dfs.example/R&D 5%25"{})[Name], "|")'
    assert job(listing.format(""), settings).stdout == "1.csv|b.csv\n"
    assert job(listing.format(", [HierarchicalNavigation = true]"), settings).stdout == "a|b.csv\n"


@pytest.mark.parametrize("suffix", ["", "/any"])
def test_a_workspace_in_onelake(job, mock: StartMock, tmp_path: Path, suffix: str) -> None:
    onelake = "https://onelake.dfs.fabric.microsoft.com"
    files = {"any/Lake.Lakehouse/Files/a.csv": b"n\n7\n"}
    lake = mock(Lake(files, lambda request: request.headers["Authorization"] == f"Bearer {SECRET}"))
    settings = f'workspace = "{onelake}{suffix}"\n' + connection(
        lake, onelake, kind="bearer", secret_env="SECRET"
    )
    body = combine(f'{lakehouse()}{{[Id = "Files", ItemKind = "Folder"]}}[Data]')
    job("section Section1;\n" + sent_to(table_in(lakehouse(), "t"), body), settings, verb="run")
    written = {each.path for each in lake.requests if each.method not in ("GET", "HEAD")}
    assert all(path.startswith("/any/Lake.Lakehouse/Tables/t/") for path in written)
    for name, content in files.items():
        write(tmp_path / name, "").write_bytes(content)
    assert rows(tmp_path / "any/Lake.Lakehouse/Tables/t") == [{"Name": "a.csv", "n": 7}]
    assert job(f"{table_in(lakehouse(), 't')}{{0}}[n]", settings).stdout == "7\n"


def test_a_computed_host_must_be_allowed(pqflow: Pqflow, mock: StartMock) -> None:
    server, other = mock(Lake({"acme/raw/a": b"text"})), mock(Lake({}))
    address = f'"http://127.0.0.1:" & Text.From({server.server_port}) & "/acme/raw/a"'
    query = ("eval", "-e", f"try Text.FromBinary(AzureStorage.BlobContents({address})) otherwise null")
    for allowed in ([], ["--allow-host", other.host]):
        assert f"--allow-host {server.host}" in pqflow(*query, *allowed, status=1).stderr
    assert server.requests == []
    assert pqflow(*query, "--allow-host", server.host).stdout == "text\n"


def test_a_connection_needs_trust(pqflow: Pqflow, mock: StartMock, tmp_path: Path) -> None:
    lake = mock(Lake(numbers(1)))
    settings = connection(lake, kind="bearer", secret_command=["sh", "-c", "touch ran; echo token"])
    write(tmp_path / "pqflow.toml", f'allow-host = "{lake.host}"\n{settings}')
    path, env = write(tmp_path / "job.pq", SIZE), {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    message = pqflow("eval", path, env=env, status=1).stderr
    assert "runs a command" in message and "allow-host" in message
    assert (lake.requests, (tmp_path / "ran").exists()) == ([], False)
    pqflow("trust", path, env=env)
    assert pqflow("eval", path, env=env).stdout == "4\n"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kind": "password"}, "one of anonymous"),
        ({"kind": "bearer"}, "either secret-env or secret-command"),
        ({"kind": "bearer", "secret_env": SECRET}, "never the secret itself"),
        ({"kind": "bearer", "secret": SECRET}, "no setting named"),
        ({"kind": "bearer", "secret_env": "UNSET"}, "UNSET is not set"),
    ],
)
def test_a_wrong_connection_is_explained(job, mock: StartMock, keys: dict, cause: str) -> None:
    assert cause in job(SIZE, connection(mock(Lake({})), **keys), status=1).stderr


def test_check_names_hosts_and_credentials_without_a_request(job, mock: StartMock) -> None:
    lake = mock(Lake({}))
    sources = [f"{lake.url}/acme/raw", f"{LAKE}/raw", f"{LAKE}/open"]
    query = " & ".join(f'AzureStorage.DataLake("{source}")' for source in sources)
    settings = connection(lake) + connection(lake, f"{LAKE}/raw", kind="bearer", secret_env="UNSET")
    report = job(query, settings, verb="check", status=1).stdout
    assert f"--allow-host {lake.host}" in report and "UNSET is not set" in report
    assert ("/open" in report, lake.requests) == (False, [])


@pytest.mark.parametrize(
    "failure", [Reply(status=503), Reply(reset=True), Reply(b"1234", cut=True), Reply(status=403)]
)
def test_try_cannot_see_a_network_fault(job, mock: StartMock, failure: Reply) -> None:
    lake = Lake(numbers(3))
    server = mock(lambda request: failure if request.path == "/raw/1.csv" else lake(request))
    read = f'Table.AddColumn(AzureStorage.DataLake("{LAKE}/raw"), "t", each Table.Buffer(Csv.Document([Content])))'
    query = f'try Table.RowCount(Table.RemoveRowsWithErrors({read}, {{"t"}})) otherwise 0'
    assert "/raw/1.csv" in job(query, "retries = 1\n" + connection(server), status=1).stderr


def test_retry_after_is_honoured(job, mock: StartMock) -> None:
    lake, times = Lake(numbers(1)), []

    def throttle(request: Request) -> Reply:
        times.append(time.monotonic())
        return Reply(status=429, headers={"Retry-After": "1"}) if len(times) == 1 else lake(request)

    assert job(SIZE, connection(mock(throttle))).stdout == "4\n"
    assert times[1] - times[0] >= 1


def test_a_silent_server_times_out(job, mock: StartMock) -> None:
    ended = threading.Event()
    server = mock(lambda request: Reply(reset=ended.wait(60)))
    done = job(SIZE, "request-timeout = 1\nretries = 0\n" + connection(server), status=1)
    ended.set()
    assert "nothing came for 1 seconds" in done.stderr


def test_an_unknown_certificate_is_named_as_the_cause(job, mock: StartMock, tmp_path: Path) -> None:
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [ROOT / ".toolchain/bin/openssl", *command.split(), "-keyout", key, "-out", certificate], check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    settings = connection(mock(Lake(numbers(1)), tls))
    message = job(SIZE, settings, status=1).stderr
    assert "certificate could not be verified" in message and "SSL_CERT_FILE" in message
    assert job(SIZE, settings, SSL_CERT_FILE=str(certificate)).stdout == "4\n"
