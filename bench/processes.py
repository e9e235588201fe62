"""Runs other programs, each with a time limit, and leaves none of them behind."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from trial import ROOT, VoidRun

Command = Sequence[str | int | Path]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def environment() -> dict[str, str]:
    """Ours, without the variables that would configure the binary."""
    return {name: value for name, value in os.environ.items() if not name.startswith("HEADCOUNT_")}


def stop(process: subprocess.Popen[bytes]) -> None:
    """SIGTERM first, which lets a program such as ninja stop its own children."""
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def output_of(
    command: Command, timeout: float, variables: Mapping[str, str] | None = None, given: str = ""
) -> str:
    """Runs a command that must succeed, with `given` as its input, and returns its standard output."""
    process = subprocess.Popen(
        [str(word) for word in command],
        env={**environment(), **(variables or {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        output, errors = process.communicate(given.encode(), timeout)
    finally:
        stop(process)
    if process.returncode != 0:
        cause = (errors or output)[-2000:].decode(errors="replace")
        raise VoidRun(f"{command[0]} exited with status {process.returncode}:\n{cause}")
    return output.decode()


def built(name: str) -> Path:
    """One of the programs of bench/CMakeLists.txt, up to date."""
    folder = ROOT / "build/release"
    if not (folder / "build.ninja").exists():
        output_of(["cmake", "-S", ROOT, "--preset", "release"], timeout=300)
    output_of(["cmake", "--build", folder, "--target", name], timeout=1800)
    return folder / "bench" / name


@contextmanager
def running(
    command: Command, log: Path, variables: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Keeps a server running, in its log's folder. A run that turns out void quotes the log."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=log.parent,
            env={**environment(), **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        yield process
    except (VoidRun, OSError) as fault:
        ending = log.read_text(errors="replace")[-2000:]
        raise VoidRun(f"{fault}\nThe log of {command[0]} ends:\n{ending}") from fault
    finally:
        stop(process)


def wait_until(condition: Callable[[], bool], what: str, timeout: float, interval: float) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise VoidRun(f"waited {timeout:.0f} s for {what}")
        time.sleep(interval)


def wait_for_port(process: subprocess.Popen[bytes], port: int, timeout: float) -> None:
    def listening() -> bool:
        if process.poll() is not None:
            raise VoidRun(f"the server exited with status {process.returncode}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(listening, "the server to listen", timeout, interval=0.002)
