"""Runs each fuzz target from seeds that come from the tests. Exits 1 if one has a finding.

Corpora and findings stay in BUILD/fuzz. `BUILD/bin/pqfuzz TARGET FILE` runs one input again.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import SEEDS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("targets", nargs="*", default=list(SEEDS))
    options = parser.parse_args()

    def fuzz(target):
        corpus = options.build / "fuzz" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(SEEDS[target]()):
            (corpus / f"seed{index}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        limits = [f"-max_total_time={options.seconds}", "-timeout=10", "-rss_limit_mb=2048", "-max_len=6000"]
        command = [options.build / "bin/pqfuzz", target, *limits, f"-artifact_prefix={corpus}-", corpus]
        log = corpus.with_suffix(".log")
        with log.open("w") as output:
            status = subprocess.run(command, stdout=output, stderr=output).returncode
        last = log.read_text(errors="replace").splitlines()[-1]
        print(f"{target}: {last if status == 0 else f'a finding, in {log}'}", flush=True)
        return status

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return int(any(list(pool.map(fuzz, options.targets))))


if __name__ == "__main__":
    sys.exit(main())
