"""A Redis of the benchmark's own, with no disk behind it."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engines import redis_program
from processes import free_port, output_of, running, wait_for_port
from trial import VoidRun


@dataclass(frozen=True)
class Redis:
    port: int

    def ask(self, *command: str) -> str:
        return self._run("cli", *command, timeout=10).strip()

    def ask_all(self, commands: list[str]) -> list[list[str]]:
        """The values of each one's reply, with NULL for a missing one."""
        client: list[str | int] = ["redis-cli", "-h", "127.0.0.1", "-p", self.port, "--csv"]
        replies = list(csv.reader(output_of(client, 600, given="\n".join(commands) + "\n").splitlines()))
        for command, reply in zip(commands, replies, strict=True):
            if reply[0] == "ERROR":
                raise VoidRun(f"Redis answered {command} with {reply[1]}")
        return replies

    def benchmark(self, *arguments: str | int) -> float:
        """The requests a second that redis-benchmark gets."""
        table = self._run("benchmark", "--csv", *arguments, timeout=120)
        return float(next(csv.DictReader(table.splitlines()))["rps"])

    def _run(self, tool: str, *arguments: str | int, timeout: float) -> str:
        return output_of([redis_program(tool), "-h", "127.0.0.1", "-p", self.port, *arguments], timeout)


def version() -> str:
    words = output_of([redis_program("server"), "--version"], timeout=10).split()
    return next(word.removeprefix("v=") for word in words if word.startswith("v="))


@contextmanager
def serving_redis(folder: Path) -> Iterator[Redis]:
    port = free_port()
    settings = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--appendonly", "no"]
    with running([redis_program("server"), *settings], folder / "redis.log") as process:
        wait_for_port(process, port, timeout=10)
        yield Redis(port)
