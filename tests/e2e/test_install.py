"""`make install`: a command that needs only glibc 2.28. tests/packages has the wheels."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from dataflows import rows, write
from package import BUILD

(OLDEST_GLIBC,) = ROOT.glob(".toolchain/*/sysroot/lib64")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after the install, to a path with a space."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(
        ["cmake", "--install", BUILD, "--component", "program", "--prefix", folder / "a"], check=True
    )
    return (folder / "a").rename(folder / "b c")


def test_the_installed_command_stands_alone(prefix, tmp_path):
    m = """#table({"zone", "month"}, {{
        DateTimeZone.ZoneHours(DateTimeZone.ToLocal(#datetimezone(2026, 7, 1, 0, 0, 0, 0, 0))),
        Date.MonthName(#date(2026, 3, 1), "de-DE")}})"""
    env = {"TZ": "Europe/Oslo", "LD_DEBUG": "files"}
    command = ["run", write(tmp_path / "job.pq", m), "--json", "--append", "--to", "table"]
    (loader,) = OLDEST_GLIBC.glob("ld-linux*")
    for start in (
        [prefix / "bin/pqflow"],
        [loader, "--library-path", OLDEST_GLIBC, prefix / "lib/pqflow/pqflow"],
    ):
        done = subprocess.run([*start, *command], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-1000:]
        assert json.loads(done.stdout)["status"] == "Completed"
        loaded = [Path(os.path.normpath(name)) for name in re.findall("calling init: (.*)", done.stderr)]
        outside = {path.name.partition(".so")[0] for path in loaded if not path.is_relative_to(prefix)}
        assert outside <= {
            loader.name.partition(".so")[0],
            "libc",
            "libdl",
            "libm",
            "libnss_files",
            "libpthread",
            "libresolv",
            "librt",
        }
        assert "libarrow" in str(loaded)
    assert rows(tmp_path / "table") == [{"zone": 2, "month": "März"}] * 2

    licenses = prefix / "share/doc/pqflow/licenses"
    for name in ("libarrow", "icu", "libstdcxx", "openssl", "libpq", "nlohmann_json"):
        assert f"\n{name} " in (licenses / "README.txt").read_text() and list((licenses / name).iterdir())
