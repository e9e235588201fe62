"""One Redis server."""

import os
import signal
import socket
from typing import Any, BinaryIO

from .processes import PATIENCE_SECONDS, Daemon, EngineError

Word = str | bytes | int


class RedisError(EngineError):
    """An error reply."""


def redis_program(tool: str) -> str:
    """The "server" that $REDKIT_REDIS_SERVER names, or the "cli" or "benchmark" that came with it."""
    server = os.environ.get("REDKIT_REDIS_SERVER") or "redis-server"
    folder, name = os.path.split(server)
    return os.path.join(os.path.abspath(folder) if folder else "", name.replace("server", tool))


def _encoded(word: Word) -> bytes:
    data = word if isinstance(word, bytes) else str(word).encode(errors="surrogateescape")
    return b"$%d\r\n%s\r\n" % (len(data), data)


def _read_reply(stream: BinaryIO) -> Any:
    line = stream.readline()
    kind, rest = line[:1], line[1:-2].decode(errors="replace")
    match kind:
        case b"+":
            return rest
        case b"-":
            raise RedisError(rest)
        case b":":
            return int(rest)
        case b"$" | b"*" if rest == "-1":
            return None
        case b"$":
            return stream.read(int(rest) + 2)[:-2].decode(errors="surrogateescape")
        case b"*":
            return [_read_reply(stream) for _ in range(int(rest))]
    raise ConnectionResetError(f"Redis sent {line!r}")


class Redis(Daemon):
    """It saves nothing, so every start is empty. `settings` are lines of redis.conf."""

    def __init__(self, *settings: str, sentinel: bool = False) -> None:
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.settings = list(settings)
        self._sentinel = sentinel
        self._cleanup.callback(self.kill)
        with self._starting():
            self.start()

    def start(self, from_snapshot: bool = False) -> None:
        lines = ["bind 127.0.0.1", f"port {self.port}"]
        if not self._sentinel:
            lines += ['save ""', "repl-diskless-sync-delay 0"]
        configuration = self.folder / "redis.conf"
        configuration.write_text("\n".join([*lines, *self.settings, ""]))
        if not from_snapshot:
            # Replication leaves one behind.
            (self.folder / "dump.rdb").unlink(missing_ok=True)
        self._launch([redis_program("server"), configuration, *["--sentinel"] * self._sentinel], self._ready)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def restart(self) -> None:
        self.kill()
        self.start()

    def call(self, *words: Word) -> Any:
        """One command on a connection of its own. The reply is a str, an int, None or a list of such.

        Bytes that are not UTF-8 come back as surrogates, and are sent again as they were.
        """
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS) as connection:
            connection.sendall(b"*%d\r\n" % len(words) + b"".join(map(_encoded, words)))
            with connection.makefile("rb") as stream:
                return _read_reply(stream)

    def info(self) -> dict[str, str]:
        return dict(line.split(":", 1) for line in self.call("INFO").splitlines() if ":" in line)

    def keys(self, pattern: str = "*") -> list[str]:
        return sorted(self.call("KEYS", pattern))

    def flush(self) -> None:
        self.call("FLUSHALL")

    def _ready(self) -> bool:
        try:
            return bool(self.call("PING") == "PONG")
        except (ConnectionError, RedisError):
            return False
