"""Times the Python package, from the wheel in dist/. docs/performance.md gives the method."""

import shutil
import subprocess
import sys
from pathlib import Path

import workload
from contenders import ROOT, Contender, measure, option_parser

# Each job is a new process: a set-up, what is timed, and a check of its result.
JOB = """
import os, sys, time
sys.path.insert(0, {site!r})
os.environ["POLARS_MAX_THREADS"] = "{threads}"
{setup}
start = time.perf_counter()
{timed}
seconds = time.perf_counter() - start
assert {check}
print(seconds)
"""
READ_CSV = """pl.scan_csv("*/*.csv", include_file_paths="PartitionColumn", schema={
    "friendlyId": pl.Int64, "somethingFriendly": pl.String, "anotherFriendly": pl.Float64, "friendlyDate": pl.Date
}).collect()"""


def install(site: Path) -> None:
    shutil.rmtree(site, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--root-user-action=ignore"]
    subprocess.run([*pip, "--find-links", str(ROOT / "dist"), "--target", str(site), "pqflow"], check=True)


def main() -> None:
    options = option_parser(__doc__, runs=7).parse_args()
    folder = options.folder.resolve()
    data = workload.generate(folder, workload.FILES)
    dataflow = workload.write_dataflows(folder)[0]
    site, output = folder / "site", folder / "output-python"
    install(site)

    def job(name: str, setup: str, timed: str, check: str = "True") -> Contender:
        code = JOB.format(site=str(site), threads=options.threads, setup=setup, timed=timed, check=check)
        return Contender(name, [sys.executable, "-c", code], output, is_peer=True)

    maps = {workload.URL: str(data.folder)}
    given = f"Path({str(dataflow)!r}), map={maps}, threads={options.threads}"
    imports = "import pqflow, polars as pl; from pathlib import Path"
    in_data = f"{imports}; os.chdir({str(data.folder)!r})"
    all_rows = (
        f"frame.shape == ({data.rows}, 5) and frame['friendlyId'].sum() == {data.rows * (data.rows + 1) // 2}"
    )
    first_rows = f"{in_data}; frame = {READ_CSV}.head(10_000_000)"
    round_trip = f"back = pl.DataFrame(pqflow.evaluate('T', {{'T': frame}}, threads={options.threads}))"
    command = [options.program, "run", dataflow, "--map", f"{workload.URL}={data.folder}"]
    jobs = [
        job("import pqflow", "", "import pqflow"),
        Contender("pqflow run", [*command, "--workspace", output, "--threads", options.threads], output),
        job(
            "pqflow.run",
            "import pqflow; from pathlib import Path",
            f"report = pqflow.run({given}, workspace={str(output)!r})",
            f"report.queries[0].rows_written == {data.rows}",
        ),
        job("Polars' CSV reader", in_data, f"frame = {READ_CSV}", all_rows),
        job("evaluate, into Polars", imports, f"frame = pl.DataFrame(pqflow.evaluate({given}))", all_rows),
        # Polars joins a frame's chunks, as its reader leaves them, when it is first asked for a stream.
        job("10M rows in and out", f"{first_rows}.rechunk()", round_trip, "back.equals(frame)"),
        job("the same, not yet rechunked", first_rows, round_trip, "back.equals(frame)"),
    ]
    measure(jobs, options.runs)
    shutil.rmtree(output)

    print(f"{data.rows:,} rows, {options.threads} threads, median of {options.runs}.")
    for each in jobs:
        print(f"{each.name:28}{each.seconds:8.3f} s  ({min(each.times):.3f}-{max(each.times):.3f})")
    _, by_command, by_api, polars, evaluate, *_ = (each.seconds for each in jobs)
    print(f"pqflow.run takes {by_api / by_command:.2f}x the command's time.")
    print(f"evaluate is {polars / evaluate:.2f}x as fast as Polars' reader.")


if __name__ == "__main__":
    main()
