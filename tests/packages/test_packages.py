"""The wheels in dist/, and the install from a Git URL. `make wheel-test` builds the wheels and runs these."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ACCEPTANCE = Path(os.environ.get("PQFLOW_SHARED", ROOT.parent / "shared")).resolve() / "acceptance"
# Those that are not conda's.
PYTHONS = [
    *Path("/usr/bin").glob("python3.1[0-3]"),
    *sorted(Path.home().glob(".pyenv/versions/3.1[0-3].*/bin/python")),
]
BARE = {"PATH": "/usr/bin:/bin"}

# Runs a dataflow by command and by API, and prints the rows that each wrote, and the files that it loaded.
USE = """
import json, pathlib, subprocess, sys
import pqflow
command, dataflow, source, data = sys.argv[1:]
printed = subprocess.check_output([command, "run", dataflow, "--map", f"{source}={data}", "--workspace", "a", "--json"])
tables = [json.loads(printed)["queries"][0]["destination"]]
tables.append(pqflow.run(dataflow, map={source: data}, workspace="b").queries[0].destination)
rows = [pqflow.evaluate("DeltaLake.Table(Folder.Contents(T))", {"T": table}).to_pylist() for table in tables]
print(json.dumps([*rows, open("/proc/self/maps").read()], default=str))
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def cases(folder):
    """Each dataflow, the place that it reads, the data, and the rows that it must write."""
    (folder / "data").mkdir()
    (folder / "data/a.csv").write_text("Oslo,763\n")
    (folder / "rain.pq").write_text(r'Csv.Document(File.Contents("D:\in\a.csv"), {"city", "rain"})')
    yield folder / "rain.pq", r"D:\in", folder / "data", [{"city": "Oslo", "rain": "763"}]
    if not ACCEPTANCE.is_dir():
        return
    expected = (ACCEPTANCE / "expected.json").read_text(encoding="utf-8")
    lake = "https://acme.dfs.core.windows.net/raw/"
    yield ACCEPTANCE / "Article.Dataflow", lake, ACCEPTANCE / "data", json.loads(expected)
    yield (
        ACCEPTANCE / "Combine.Dataflow",
        r"D:\in",
        ACCEPTANCE / "data",
        json.loads(expected.replace("/", r"\\")),
    )


def check_install(environment, folder):
    for dataflow, source, data, expected in cases(folder):
        use = (environment / "bin/python", "-c", USE, environment / "bin/pqflow", dataflow, source, data)
        by_command, by_api, loaded = json.loads(run(*use, cwd=folder, env=BARE))
        assert by_command == by_api == expected
        assert "libstdc++-pqflow" in loaded and str(ROOT) not in loaded


def install_wheel(python, *options):
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--find-links",
        ROOT / "dist",
        *options,
        "pqflow",
        env=BARE,
    )


@pytest.mark.parametrize("python", PYTHONS, ids=str)
def test_the_wheel_in_a_fresh_environment(python, tmp_path):
    run(python, "-m", "venv", "--without-pip", tmp_path / "venv", env=BARE)
    install_wheel(tmp_path / "venv/bin/python")
    check_install(tmp_path / "venv", tmp_path)
    assert list(tmp_path.glob("venv/lib/*/site-packages/pqflow-*/licenses/bundled/libarrow/*"))
    shutil.rmtree(tmp_path / "venv")


def test_the_wheel_keeps_to_its_tag():
    """One is enough: they differ only in the extension module."""
    (wheel,) = ROOT.glob("dist/*-abi3-*.whl")
    verdict = " ".join(run("auditwheel", "show", wheel).split())
    assert 'consistent with the following platform tag: "manylinux_2_28_' in verdict


def test_the_wheel_passes_the_packages_tests(tmp_path):
    """Beside conda's pyarrow and libstdc++, which are other copies of what it bundles."""
    install_wheel(sys.executable, "--target", tmp_path / "site")
    tests = sorted(ROOT.glob("tests/e2e/test_python*.py"))
    run("pytest", *tests, cwd=ROOT, env={**os.environ, "PQFLOW_PACKAGE": str(tmp_path / "site")})


# pip builds in a clone of its own. With the environment under the name that a checkout's has, ccache serves it.
LAUNCHER = """#!/usr/bin/env bash
[[ -e ../.toolchain ]] || ln -sfT "$CONDA_PREFIX" ../.toolchain
CCACHE_BASEDIR=${PWD%/*} exec ccache "$1" $(printf '%s\\n' "${@:2}" | sed "s|^$CONDA_PREFIX|../.toolchain|")
"""


def test_the_install_from_git(tmp_path):
    """Of the last commit."""
    environment = tmp_path / "environment"
    run(ROOT / "scripts/toolchain.sh", "environment.yml", environment)
    launcher = tmp_path / "launcher"
    launcher.write_text(LAUNCHER)
    launcher.chmod(0o755)
    env = {
        **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
        "PATH": f"{environment}/bin:/usr/bin:/bin",
        "CONDA_PREFIX": str(environment),
        "CMAKE_CXX_COMPILER_LAUNCHER": str(launcher),
    }
    run(
        environment / "bin/pip",
        "install",
        "--no-build-isolation",
        "--no-index",
        f"git+file://{ROOT}",
        env=env,
    )
    check_install(environment, tmp_path)
