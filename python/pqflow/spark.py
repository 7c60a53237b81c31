"""Runs a dataflow on the executors of a Spark session. docs/spark.md says which steps they take."""

from __future__ import annotations

import operator
import re
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TYPE_CHECKING, Any

from pqflow import _engine, fabric
from pqflow._options import Path, RunOptions, words
from pqflow.errors import UsageError
from pqflow.report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["run"]

_native: Any = vars(_engine)["spark"]

# A block's key is its partition, its sender and its number. The reports have the partition after the last.
_Block = tuple[tuple[int, int, int], bytes]
_Stopping = Callable[[], bool]


def run(
    spark: Any,
    path: Path,
    *,
    task_bytes: int | None = None,
    exact_sums: bool = True,
    **options: Unpack[RunOptions],
) -> Report:
    """As pqflow.run, with the executors of the SparkSession `spark` reading and writing what they can.

    `task_bytes` is about how much input a task gets. Without `exact_sums`, a group adds fractions up task by
    task, which shuffles far less, and may change a sum's last digits.
    """
    if task_bytes is not None and not 0 < task_bytes < 2**63:
        raise UsageError(f"task_bytes must be a positive number of bytes, and is {task_bytes}.")
    placed, onelake = fabric.place(options)
    cluster = _Cluster(_context_of(spark), task_bytes, exact_sums)
    try:
        json_text, text, notes = _native.run(words("run", path, placed), onelake, cluster)
    finally:
        cluster.close()
    for note in notes:
        warnings.warn(note, stacklevel=2)
    report = Report(json_text, text)
    report.raise_for_failure()
    return report


def _context_of(spark: Any) -> Any:
    try:
        return spark.sparkContext
    except (AttributeError, NotImplementedError) as problem:
        raise UsageError(
            "The first argument must be a SparkSession that has a SparkContext. Spark Connect gives none."
        ) from problem


class _Cluster:
    """What src/dataflow/spread/cluster.h asks for. The engine calls it from threads of its own."""

    def __init__(self, context: Any, task_bytes: int | None, exact_sums: bool) -> None:
        self.task_threads = int(context.getConf().get("spark.task.cpus", "1"))
        self.slots = max(1, context.defaultParallelism // self.task_threads)
        self.task_bytes = task_bytes
        self.exact_sums = bool(exact_sums)
        self._context = context
        # Spark keeps these for each thread, and the jobs must stay in the caller's group and pool.
        names = ("spark.jobGroup.id", "spark.scheduler.pool")
        self._properties = {name: context.getLocalProperty(name) for name in names}
        self._shuffles: dict[int, Any] = {}
        self._broadcasts: list[Any] = []

    def run(
        self,
        title: str,
        job: bytes,
        secrets: bytes,
        tasks: int,
        chosen: list[int],
        earlier: int | None,
        partitions: int,
        stopping: _Stopping,
    ) -> tuple[int, list[bytes]]:
        # A broadcast passes through a file, so the secrets go with the function.
        broadcast = self._context.broadcast(job)
        self._broadcasts.append(broadcast)
        received = self._context.parallelize([], tasks) if earlier is None else self._shuffles[earlier]
        task = partial(_run_task, _engine.VERSION, broadcast, secrets, tasks, partitions)
        blocks = received.mapPartitionsWithIndex(task)
        if partitions:
            # Fetching the reports runs the tasks, and Spark keeps their other blocks for later stages.
            blocks = self._shuffles[id(broadcast)] = blocks.partitionBy(
                partitions + 1, operator.itemgetter(0)
            )
            chosen = [partitions]
        return id(broadcast), self._collect(title, blocks, chosen, stopping)

    def fetch(self, stage: int, partitions: list[int], stopping: _Stopping) -> list[bytes]:
        return self._collect("fetch rows", self._shuffles[stage], partitions, stopping)

    def _collect(self, title: str, blocks: Any, partitions: list[int], stopping: _Stopping) -> list[bytes]:
        tag = f"pqflow-{uuid.uuid4()}"

        def submit() -> list[_Block]:
            for name, value in self._properties.items():
                self._context.setLocalProperty(name, value)
            self._context.setJobDescription(f"pqflow {title}")
            self._context.addJobTag(tag)
            return list(self._context.runJob(blocks, iter, partitions))

        with ThreadPoolExecutor(1) as elsewhere:
            outcome = elsewhere.submit(submit)
            while wait([outcome], timeout=0.1).not_done:
                if stopping():
                    self._context.cancelJobsWithTag(tag)
        return [data for _, data in sorted(outcome.result())]

    @staticmethod
    def describe(problem: BaseException) -> str:
        """Spark's own words, without the stacks of Java and Python."""
        text = re.sub(r"\S+ Traceback \(most recent call last\):|\AAn error occurred.*\n: ", "", str(problem))
        lines = [
            line.strip() for line in text.partition("Driver stacktrace")[0].splitlines() if line[:1].strip()
        ]
        return " ".join(lines[:2]) or repr(problem)

    def close(self) -> None:
        self._shuffles.clear()
        for broadcast in self._broadcasts:
            broadcast.destroy()


def _run_task(
    version: str, job: Any, secrets: bytes, tasks: int, reports: int, number: int, received: Iterable[_Block]
) -> Iterator[_Block]:
    if number == tasks:  # An earlier stage's reports. Spark reuses only a worker that has read its input.
        deque(received, maxlen=0)
        return
    if version != _engine.VERSION:
        raise RuntimeError(f"The driver has pqflow {version}, and this executor has {_engine.VERSION}.")
    task = _native.Task(job.value, secrets, number)
    for (_, sender, block), data in received:
        task.receive(sender, block, data)
    yield (reports, number, 0), task.run()
    for partition, block, data in iter(task.next_block, None):
        yield (partition, number, block), data
