"""A wall clock that a test can set, for the processes that preload bench/shifted_clock.cpp."""

import ctypes
import mmap
import pathlib
import subprocess
import time

SOURCE = pathlib.Path(__file__).resolve().parents[2] / "bench/shifted_clock.cpp"


def build_library(folder):
    library = folder / "shifted_clock.so"
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", SOURCE, "-o", library], check=True)
    return library


class Clock:
    """That of each process which has `env`."""

    def __init__(self, library, file):
        self._file = file
        self._file.touch()
        self.env = {"LD_PRELOAD": str(library), "CLOCK_SHIFT_FILE": str(file)}
        self.set(0)

    def set(self, hours):
        """So many hours ahead of the real one."""
        self._shift(hours * 3600 * 10**9)

    def set_to(self, moment):
        """It runs on from that datetime at the usual speed."""
        self._shift(round(moment.timestamp() * 10**6) * 1000 - time.time_ns())

    def _shift(self, nanoseconds):
        with self._file.open("r+b") as file:
            file.truncate(8)
            # In one store, since servers read it meanwhile.
            ctypes.c_int64.from_buffer(mmap.mmap(file.fileno(), 0)).value = nanoseconds
