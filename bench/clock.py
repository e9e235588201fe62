"""A wall clock that a benchmark sets, so that days pass for a server in minutes."""

import ctypes
import mmap
import time
from datetime import datetime
from pathlib import Path

from processes import built


class Clock:
    """shifted_clock.cpp shows it to each process that has `variables`."""

    def __init__(self, folder: Path, start: datetime) -> None:
        path = folder / "clock"
        self.variables = {"LD_PRELOAD": str(built("shifted_clock")), "CLOCK_SHIFT_FILE": str(path)}
        path.write_bytes(bytes(ctypes.c_int64()))
        with path.open("r+b") as file:
            self.shift = ctypes.c_int64.from_buffer(mmap.mmap(file.fileno(), 0))
        self.set(start)

    def set(self, now: datetime) -> None:
        """It runs on from there at the usual speed."""
        self.shift.value = round(now.timestamp() * 1e9) - time.time_ns()
