"""Fixtures for the tests that run the pqflow program."""

import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from mocks import Mock, Reply
from servers import S3, Azurite, start_azurite, start_s3

ROOT = Path(__file__).resolve().parents[2]

Pqflow = Callable[..., subprocess.CompletedProcess[str]]
StartMock = Callable[..., Mock]


@pytest.fixture(scope="session", autouse=True)
def offline() -> Iterator[None]:
    """Hides the developer's own credentials, and sends whatever is not for loopback to a proxy that refuses it."""
    trap = Mock(lambda request: Reply(status=403))
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "AZURE_", "IDENTITY_")) or name.upper().endswith("_PROXY"):
                patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("all_proxy", trap.url)
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield
    trap.stop()
    assert [request.target for request in trap.requests] == []


@pytest.fixture
def mock() -> Iterator[StartMock]:
    """Starts a Mock with the handler given, until the test ends."""
    started: list[Mock] = []

    def start(*arguments, **options) -> Mock:
        started.append(Mock(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def azurite(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Azurite]:
    with start_azurite(tmp_path_factory.mktemp("azurite")) as server:
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory: pytest.TempPathFactory) -> Iterator[S3]:
    with start_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(scope="session")
def program() -> Path:
    """The program under test: $PQFLOW, or else build/bin/pqflow."""
    return Path(os.environ.get("PQFLOW", ROOT / "build/bin/pqflow")).resolve()


@pytest.fixture
def sanitized(program: Path) -> bool:
    """Sanitizers take several times the memory and time."""
    return program.parents[1].name in ("build-asan", "build-tsan")


@pytest.fixture
def pqflow(program: Path, tmp_path: Path) -> Pqflow:
    """Runs the program in the test's own folder, and checks its exit status unless `status` is None."""

    def run(
        *arguments: object, stdin: str = "", status: int | None = 0, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [program, *map(str, arguments)],
            input=stdin.encode(),
            capture_output=True,
            cwd=tmp_path,
            env={**os.environ, "TZ": "UTC", **(env or {})},
            timeout=300,
        )
        # Decoding here, strictly, checks that the output is UTF-8 and keeps its line ends as they are.
        result = subprocess.CompletedProcess(
            done.args, done.returncode, done.stdout.decode(), done.stderr.decode()
        )
        assert status is None or result.returncode == status, result.stdout + result.stderr
        return result

    return run
