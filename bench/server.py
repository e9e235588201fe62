"""A headcount server with one site, and the few requests that the benchmarks make of it."""

import http.client
import json
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from processes import free_port, running, wait_for_port, wait_until
from trial import VoidRun

SITE = "/v1/sites/campus"
EVENTS_A_REQUEST = 2_000
PATIENCE_SECONDS = 120


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self.process = process
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.startup_seconds = 0.0
        # From connecting to the last byte of the latest reply, without our parsing of it.
        self.reply_seconds = 0.0

    def exchange(self, method: str, path: str, body: str | None = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        headers = {"Content-Type": "application/json"} if body else {}
        started = time.perf_counter()
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            content = response.read()
        except http.client.HTTPException as error:
            raise VoidRun(f"{method} {path}: {error!r}") from error
        finally:
            connection.close()
        self.reply_seconds = time.perf_counter() - started
        return response.status, content

    def request(self, method: str, path: str, body: str | None = None) -> Any:
        status, content = self.exchange(method, path, body)
        if status not in (200, 201):
            raise VoidRun(f"{method} {path} gave {status}: {content[:500].decode(errors='replace')}")
        return json.loads(content)

    def get(self, route: str, query: dict[str, str] | None = None) -> Any:
        return self.request("GET", f"{SITE}/{route}" + (f"?{urlencode(query)}" if query else ""))

    def create_site(self, settings: dict[str, Any]) -> None:
        self.request("PUT", SITE, json.dumps(settings))

    def send(self, events: Iterable[str]) -> int:
        """Posts events, given as JSON, that must all be accepted. Returns how many there were."""
        remaining = iter(events)
        sent = 0
        while batch := list(islice(remaining, EVENTS_A_REQUEST)):
            reply = self.request("POST", f"{SITE}/events", f"[{','.join(batch)}]")
            if reply["accepted"] != len(batch):
                raise VoidRun(f"not all of {len(batch)} events were accepted: {str(reply)[:500]}")
            sent += len(batch)
        return sent

    def journal_size(self) -> int:
        return int(self.get("status")["events"])

    def settle(self) -> float:
        """Waits until history has taken in every event, and returns how many seconds that took."""
        started = time.perf_counter()
        wait_until(lambda: not self.get("status")["pending"], "history to catch up", 900, interval=0.02)
        return time.perf_counter() - started

    def terminate(self) -> None:
        self.process.terminate()
        if status := self.process.wait(PATIENCE_SECONDS):
            raise VoidRun(f"the server exited with status {status} after SIGTERM")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def serving(binary: Path, folder: Path, stores: Sequence[str] = ()) -> Iterator[Server]:
    """A ready server with default settings, on `stores` or the database in `folder`, which may be new."""
    folder.mkdir(exist_ok=True)
    port = free_port()
    command = [str(binary), "serve", "--listen", f"127.0.0.1:{port}"]
    command += stores or ["--db", str(folder / "headcount.db")]
    started = time.perf_counter()
    with running(command, folder / "server.log") as process:
        server = Server(process, port)
        wait_for_port(process, port, PATIENCE_SECONDS)
        wait_until(lambda: server.exchange("GET", "/readyz")[0] == 200, "/readyz", PATIENCE_SECONDS, 0.002)
        server.startup_seconds = time.perf_counter() - started
        yield server
