"""How a class run grows with the class, what a rerun saves, and what Dask costs."""

import os
import shutil
from hashlib import sha256
from pathlib import Path

from distributed import LocalCluster
from timing import GRADE, row, run, seconds, seconds_and_megabytes
from workload import COUNTED, KIT, OPTIONS, write_class


def measure(cache: Path, work: Path) -> None:
    def command(size: int) -> list[object]:
        folder = work / str(size)
        return [GRADE, "class", folder, "--out", work / f"out-{size}", *OPTIONS]

    for size in (1, 300, 1000, 3000):
        write_class(work / str(size), size)
    first = seconds(lambda: run(*command(1000)))
    (work / f"1000/s0500/{COUNTED[0]}.py").write_text(f"{KIT.solution(COUNTED[0])}# changed\n")
    row("Rerun of 1,000 with one changed", seconds(lambda: run(*command(1000))), first, "first run")
    floor = seconds(lambda: run(*command(1))) + _reading(work / "1000", work / "out-1000/handins")
    row("Its floor: a class of one, and reading the others' files", floor, first, "first run")
    small, large = (seconds_and_megabytes(*command(size)) for size in (300, 3000))
    row("3,000 submissions, time", large[0], small[0], "300", "s")
    row("3,000 submissions, memory", large[1], small[1], "300", "MB")
    with LocalCluster(threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        shutil.rmtree(work / "out-1000")
        remote = seconds(lambda: run(*command(1000), "--scheduler", cluster.scheduler_address))
    row("1,000 submissions on Dask, on this machine", remote, first, "without", "s")


def _reading(*folders: Path) -> float:
    files = (Path(top, name) for one in folders for top, _, names in os.walk(one) for name in names)
    return seconds(lambda: [sha256(file.read_bytes()) for file in files])
