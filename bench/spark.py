"""Times pqflow.spark.run beside Spark's own CSV-to-Parquet job, on one local cluster. docs/spark.md has the method."""

import argparse
import importlib
import os
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import rows_check
import workload
from contenders import MEGABYTE, ROOT, option_parser

sys.path.append(str(ROOT / "tests/e2e"))
from spark_cluster import EXECUTORS, executor_processes, start_spark  # noqa: E402

COLUMNS = "friendlyId long, somethingFriendly string, anotherFriendly double, friendlyDate date"
MANY_TASKS = 40

Job = Callable[[workload.Data, Path], object]


def on_one_machine(options: argparse.Namespace, dataflow: Path, data: workload.Data, output: Path) -> None:
    command = [options.program, "run", dataflow, "--map", f"{workload.URL}={data.folder}", "--to", output]
    command += ["--workspace", output.parent, "--threads", EXECUTORS]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def on_executors(
    spark: Any, dataflow: Path, data: workload.Data, output: Path, task_bytes: int | None = None
) -> None:
    report = importlib.import_module("pqflow.spark").run(
        spark,
        dataflow,
        map={workload.URL: data.folder},
        to=output,
        workspace=output.parent,
        task_bytes=task_bytes,
    )
    if "driver" in (why := report.queries[0].why):
        sys.exit(why)
    print(f"  {why.partition('.')[0]}.", flush=True)


def sparks_own(spark: Any, data: workload.Data, output: Path) -> None:
    """With the schema given, so that it reads each file once."""
    files = spark.read.csv(str(data.folder), COLUMNS, header=True, recursiveFileLookup=True)
    key = f"substring_index(_metadata.file_path, '/{data.folder.name}/', -1) AS PartitionColumn"
    files.selectExpr(key, "*").write.parquet(str(output))


def seconds(job: Job, data: workload.Data, output: Path) -> float:
    shutil.rmtree(output, ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    job(data, output)
    return time.perf_counter() - start


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in rows_check.data_files(folder))


def parse_options() -> argparse.Namespace:
    parser = option_parser(__doc__, runs=3)
    add = parser.add_argument
    add("--times", type=int, default=10, help="the headline's files, so many times (default: %(default)s)")
    add("--spark-runs", type=int, default=1, help="runs of Spark's own job (default: %(default)s)")
    options = parser.parse_args()
    options.folder = options.folder.resolve()
    return options


def measure(options: argparse.Namespace, spark: Any, outputs: Path) -> None:
    dataflow = workload.write_dataflows(options.folder)[0]
    data = workload.repeat(workload.generate(options.folder, workload.FILES), options.times)
    ours = partial(on_executors, spark, dataflow)
    read = size_of(data.folder)
    jobs: dict[str, Job] = {
        "Spark's own job": partial(sparks_own, spark),
        "pqflow on Spark": ours,
        f"the same in {MANY_TASKS} tasks": partial(ours, task_bytes=read // MANY_TASKS + 1),
        "pqflow on one machine": partial(on_one_machine, options, dataflow),
    }
    places = {name: outputs / str(number) for number, name in enumerate(jobs)}

    # Java compiles its code, and Python's workers start.
    few = workload.Data(data.folder / "000", workload.FILES_PER_FOLDER)
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for name in list(jobs)[:2]:
        seconds(jobs[name], few, places[name])
    for turn in range(max(options.runs, options.spark_runs)):
        for name, job in jobs.items():
            if turn < (options.spark_runs if name.startswith("Spark") else options.runs):
                times[name].append(seconds(job, data, places[name]))

    name = "with an executor killed"
    kill = partial(os.kill, executor_processes(spark)[0], signal.SIGKILL)
    killer = threading.Timer(min(times["pqflow on Spark"]) / 2, kill)
    shutil.rmtree(places.pop(f"the same in {MANY_TASKS} tasks"))
    places[name] = outputs / "killed"
    os.sync()
    killer.start()
    times[name] = [seconds(ours, data, places[name])]
    killer.join()

    if problem := rows_check.difference(places, data.rows):
        sys.exit(problem)
    totals = {
        tuple(
            spark.read.parquet(*map(str, rows_check.data_files(places[name])))
            .selectExpr("count(*)", "sum(friendlyId)")
            .first()
        )
        for name in ("Spark's own job", "pqflow on Spark")
    }
    if len(totals) > 1:
        sys.exit(f"Spark reads other rows in pqflow's files than in its own: {totals}")

    print(
        f"\n{data.files} files, {read / MEGABYTE:,.0f} MB, {data.rows:,} rows, {EXECUTORS} executors. All wrote the same rows."
    )
    print(f"{'':26}{'seconds':>8}{'range':>16}{'output MB':>11}  speed beside Spark's own job")
    for name, each in times.items():
        middle = statistics.median(each)
        spread = f"{min(each):.2f}-{max(each):.2f}"
        written = f"{size_of(places[name]) / MEGABYTE:.0f}" if name in places else ""
        ratio = statistics.median(times["Spark's own job"]) / middle
        print(f"{name:26}{middle:8.2f}{spread:>16}{written:>11}  {ratio:.1f}x")


def main() -> None:
    options = parse_options()
    package = options.program.resolve().parents[1] / "python"
    sys.path.insert(0, str(package))
    outputs = options.folder / "output-spark"
    shutil.rmtree(outputs, ignore_errors=True)
    with start_spark(outputs / "cluster", package, {}) as spark:
        measure(options, spark, outputs)
    shutil.rmtree(outputs)


if __name__ == "__main__":
    main()
