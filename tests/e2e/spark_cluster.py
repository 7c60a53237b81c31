"""Spark's own local cluster from .servers: a driver and two executor processes, on loopback and with no UI."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock

from servers import PROGRAMS

EXECUTORS = 2


@contextmanager
def start_spark(folder: Path, package: Path, settings: dict[str, str]) -> Iterator[Any]:
    """A SparkSession whose executors import pqflow from `package`. All that Spark writes goes to `folder`."""
    (installed,) = {path.resolve() for path in PROGRAMS.parent.glob("lib/python3*/site-packages/pyspark")}
    home = folder / "spark"
    home.mkdir(parents=True)
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(installed / name)
    # Only these two, since the other packages there are not built for this Python's libraries.
    sys.path += map(str, (installed / "python/lib").glob("*.zip"))
    environment = {
        "JAVA_HOME": str(PROGRAMS.parent / "lib/jvm"),
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(package),
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    own = {
        "spark.master": f"local-cluster[{EXECUTORS},1,1024]",
        "spark.log.level": "ERROR",
        "spark.master.rest.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": str(EXECUTORS),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with mock.patch.dict(os.environ, environment):
        spark = (
            importlib.import_module("pyspark.sql")
            .SparkSession.builder.config(map=own | settings)
            .getOrCreate()
        )
    java = spark.sparkContext._gateway.proc
    try:
        yield spark
    finally:
        spark.stop()
        java.stdin.close()
        java.wait()


def executor_processes(spark: Any) -> list[int]:
    """The ids of the executors, which are children of this session's own Java."""
    found = []
    for children in Path(f"/proc/{spark.sparkContext._gateway.proc.pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):  # The thread or the child has ended.
            for child in children.read_text().split():
                if b"CoarseGrainedExecutorBackend" in Path(f"/proc/{child}/cmdline").read_bytes():
                    found.append(int(child))
    return found
