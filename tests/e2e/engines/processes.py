"""What every engine needs: a port, a folder, a process and patience."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

PATIENCE_SECONDS = 60


class EngineError(Exception):
    """A server did not do what it was told."""


def _own_ports() -> Iterator[int]:
    """Below those that the kernel hands out, and none that another of pytest's workers has."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(10_000 + worker, 32_768, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
    return iter(random.SystemRandom().sample(ports, len(ports)))


_ports_left = _own_ports()


def free_port() -> int:
    """Never the same one twice, since a port's owner may be down or yet to start."""
    for port in _ports_left:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise EngineError("no port is left")


def wait_for(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise EngineError(f"waited {PATIENCE_SECONDS} s in vain for {what}")
        time.sleep(0.01)


class Engine:
    """Owns what is pushed onto `_cleanup`, until close()."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        """For a constructor, whose caller has nothing to close if it fails."""
        try:
            yield
        except BaseException:
            self.close()
            raise


class Daemon(Engine):
    """One server program, whose port and folder outlast a restart."""

    def __init__(self) -> None:
        super().__init__()
        self.port = free_port()
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="headcount-")))
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def freeze(self) -> None:
        """Connections stay open and new ones are accepted, but nothing is answered."""
        self._signal_all(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal_all(signal.SIGCONT)

    def _launch(self, command: Sequence[str | Path], ready: Callable[[], bool], **options: Any) -> None:
        assert not self.running, f"{command[0]} is already running"
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options
            )
        wait_for(f"{command[0]} to start", lambda: not self.running or ready())
        if not self.running:
            raise EngineError(f"{command[0]} did not start:\n{self.log[-2000:]}")

    def _end(self, how: signal.Signals) -> None:
        if self._process and self.running:
            self._process.send_signal(how)
            self.thaw()
            self._process.wait(PATIENCE_SECONDS)

    def _signal_all(self, number: signal.Signals) -> None:
        if not (self._process and self.running):
            return
        # The parent first, so that a stopped one forks no child behind our back.
        self._process.send_signal(number)
        for child in _children_of(self._process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, number)


def _children_of(parent: int) -> Iterator[int]:
    # A glob would look into each process's folder, and raise if that process ends meanwhile.
    for process in filter(str.isdigit, os.listdir("/proc")):
        try:
            text = Path("/proc", process, "status").read_bytes()
        except OSError:
            continue
        if b"\nPPid:\t%d\n" % parent in text:
            yield int(process)
