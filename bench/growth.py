"""Times one run at a usual size and at ten times its rows, columns, files or steps.

Exits 1 if time or peak memory grows by much more than ten times.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_GROWTH = 12
REPEATS = 3
# Each is grown with the others held at the sizes beside it.
USUAL = {
    "rows": {"rows": 500_000, "columns": 10, "files": 1, "steps": 5},
    "columns": {"rows": 2000, "columns": 500, "files": 4, "steps": 5},
    "files": {"rows": 100, "columns": 10, "files": 2000, "steps": 5},
    "steps": {"rows": 50_000, "columns": 10, "files": 4, "steps": 200},
}


def prepare(folder: Path, rows: int, columns: int, files: int, steps: int) -> None:
    names = [f"c{column}" for column in range(columns)]
    lines = [",".join(str(row * 31 + column) for column in range(columns)) + "\n" for row in range(100)]
    (folder / "in").mkdir()
    for file in range(files):
        # In parts, since a child's peak memory starts at this process's.
        with (folder / f"in/{file}.csv").open("w") as output:
            output.write(",".join(names) + "\n")
            for _ in range(rows // 100):
                output.writelines(lines)
    kinds = [
        'Table.TransformColumns(S{0}, {{"c0", each _ + 1}})',
        "Table.SelectRows(S{0}, each [c1] <> -{0})",
        'Table.RemoveColumns(Table.AddColumn(S{0}, "x", each [c2] * 2), "x")',
    ]
    later = "".join(f", S{step + 1} = {kinds[step % 3].format(step)}" for step in range(steps))
    (folder / "job.pq").write_text(f"""let
        Files = Table.AddColumn(Folder.Files("in"), "Rows", each Table.PromoteHeaders(Csv.Document([Content]))),
        Names = Table.ColumnNames(Files{{0}}[Rows]),
        Rows = Table.ExpandTableColumn(Files[[Name], [Rows]], "Rows", Names),
        S0 = Table.TransformColumnTypes(Rows, List.Transform(Names, each {{_, Int64.Type}})){later}
    in S{steps}""")


def measure(engine: Path, size: dict[str, int]) -> tuple[float, float]:
    """The least processor seconds, and the megabytes of that run."""
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder), **size)
        runs = []
        for _ in range(REPEATS):
            process = subprocess.Popen([engine, "run", "job.pq"], cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                sys.exit(f"The run failed at {size}.")
            runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
        return min(runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=Path("build/bin/pqflow"))
    engine = parser.parse_args().engine.resolve()
    worst = 0.0
    for name, size in USUAL.items():
        seconds, memory = measure(engine, size)
        more_seconds, more_memory = measure(engine, size | {name: 10 * size[name]})
        print(
            f"{size[name]:>8} to {10 * size[name]:<8} {name:8}"
            f"{seconds:6.2f} s to {more_seconds:6.2f} s, {more_seconds / seconds:4.1f}x"
            f"{memory:7.0f} MB to {more_memory:5.0f} MB, {more_memory / memory:4.1f}x"
        )
        worst = max(worst, more_seconds / seconds, more_memory / memory)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
