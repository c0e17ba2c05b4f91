"""Watch a worker's use of time and memory from outside it."""

from __future__ import annotations

import sys
import time
from typing import NamedTuple

TICK = 0.05


class Use(NamedTuple):
    cpu: float = 0
    idle: float = 0
    """Time spent asleep or blocked. Waiting for a turn on a busy machine counts as neither."""
    megabytes: float = 0


class Meter:
    """Costs nothing until a request has run for a tick, and most never do."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._read_at = time.monotonic()
        self._cpu: float | None = None

    def read(self) -> Use:
        """Return what was used since the last reading."""
        elapsed = time.monotonic() - self._read_at
        if elapsed < TICK:
            return Use()
        import psutil

        self._read_at += elapsed
        try:
            process = psutil.Process(self._pid)
            with process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                waiting = process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
                megabytes = process.memory_info().rss / 2**20
        except psutil.Error:
            return Use(cpu=TICK)
        before, self._cpu = self._cpu, cpu
        if before is None:
            return Use()
        if sys.platform != "linux":  # elsewhere the status does not tell
            waiting = cpu == before
        return Use(cpu - before, min(elapsed, 2 * TICK) if waiting else 0, megabytes)
