"""Times what every Spark task repeats: making the plan from the driver's listing. It needs no Spark."""

import importlib
import resource
import shutil
import statistics
import sys
import time
from types import SimpleNamespace
from typing import Any

import workload
from contenders import MEGABYTE, option_parser

TIMES = 100


def main() -> None:
    options = option_parser(__doc__, runs=5).parse_args()
    folder = options.folder.resolve()
    sys.path.insert(0, str(options.program.resolve().parents[1] / "python"))
    native = importlib.import_module("pqflow._engine").spark
    data = workload.repeat(workload.generate(folder, workload.FILES), TIMES)
    dataflow = workload.write_dataflows(folder)[0]
    output = folder / "output-listing"

    def first_task(title: str, job: bytes, secrets: bytes, *rest: Any) -> None:
        listed = time.perf_counter() - start
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        times = []
        for _ in range(options.runs):
            before = time.process_time()
            native.Task(job, secrets, 0).run()
            times.append(time.process_time() - before)
        grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory) * 1024
        print(f"{data.files:,} files. The driver lists and shares them out in {listed:.2f} s.")
        print(
            f"The job has {len(job) / MEGABYTE:.1f} MB. A task takes {statistics.median(times):.3f} CPU s",
            end="",
        )
        print(f" and {grown / MEGABYTE:.0f} MB, with its own {workload.FILES // 100} files.")
        raise InterruptedError  # Which ends the run, and so removes those files.

    task_bytes = next(data.folder.rglob("*.csv")).stat().st_size * (workload.FILES // 100)
    cluster = SimpleNamespace(
        slots=1, task_threads=1, task_bytes=task_bytes, exact_sums=True, run=first_task, describe=repr
    )
    start = time.perf_counter()
    native.run(
        ["run", str(dataflow), f"--map={workload.URL}={data.folder}", f"--workspace={output}"], None, cluster
    )
    shutil.rmtree(output)


if __name__ == "__main__":
    main()
