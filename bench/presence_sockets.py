"""The memory of presence sockets, and the time from a join to the others in its room.

members.cpp holds the sockets, keeps each one's list of members, and does the timing.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from crowd import IDLE_SECONDS, check_count
from figures import MIB, Figure
from processes import Command, built, running, wait_until
from server import PATIENCE_SECONDS, Server, serving
from trial import Trial, VoidRun, progress

ROOMS = 1_000
MEMBERS_A_ROOM = 15
JOINS_A_SECOND = 2_000
MOST_BYTES_EACH = 12_000
LONGEST_P99 = 100

SETTINGS = {"zones": {"chat": {}, "room-*": {"parent_id": "chat"}}}
FLAGS = ["--max-connections", str(ROOMS * MEMBERS_A_ROOM + 1_000)]


def token_for(server: Server, person: int) -> str:
    data = {"name": f"Member {person}", "avatar": f"/avatars/{person}.png", "status": "available"}
    claims = {"person_id": f"user-{person}", "zones": ["room-*"], "members": True, "data": data}
    return str(server.request("POST", f"{server.site}/tokens", json.dumps(claims))["token"])


class Chat:
    """The sockets and their joins, at the trial's scale."""

    def __init__(self, trial: Trial) -> None:
        self.program = built("members")
        self.rooms, self.rate = round(ROOMS * trial.scale), round(JOINS_A_SECOND * trial.scale)
        self.sockets = self.rooms * MEMBERS_A_ROOM

    @contextmanager
    def connected(self, server: Server, folder: Path, seconds: int) -> Iterator[dict[str, float]]:
        """Gives what members.cpp prints after so many seconds of joins, while its sockets are still open."""
        tokens, log = folder / "tokens", folder / "members.log"
        tokens.write_text("\n".join(token_for(server, person) for person in range(self.sockets)))
        command: Command = [self.program, server.port, server.site, tokens, self.rooms, self.rate, seconds]
        with running(command, log) as process:
            wait_until(lambda: process.poll() is not None or log.read_text().endswith("}\n"),
                       "the lists of members", seconds + 2 * PATIENCE_SECONDS, interval=0.1)
            if process.poll() is None:
                yield json.loads(log.read_text())
            if process.poll() is not None:
                raise VoidRun("the sockets did not stay open")
            check_count(server, self.sockets)
            if (stored := server.journal_size()) != (wanted := self.sockets + 2 * self.rate * seconds):
                raise VoidRun(f"the journal has {stored} events after {wanted} joins and leaves")


def measure_memory(trial: Trial) -> Iterator[Figure]:
    chat, folder = Chat(trial), trial.folder / "sockets"
    with serving(trial.binary, folder, FLAGS) as server:
        server.create_site(SETTINGS)
        before = server.memory()
        with chat.connected(server, folder, seconds=0):
            time.sleep(IDLE_SECONDS)
            after = server.memory()
    name = f"{chat.sockets:,} sockets in {chat.rooms:,} rooms"
    yield Figure(f"{name}: resident memory", after / MIB, "MiB")
    yield Figure(f"{name}: growth", (after - before) / chat.sockets, "bytes each", at_most=MOST_BYTES_EACH)


def measure_joins(trial: Trial) -> Iterator[Figure]:
    chat, seconds = Chat(trial), trial.long_seconds
    rounds: list[dict[str, float]] = []
    for number in range(1, trial.rounds + 1):
        folder = trial.folder / f"joins-{number}"
        with serving(trial.binary, folder, FLAGS) as server:
            server.create_site(SETTINGS)
            with chat.connected(server, folder, seconds) as tally:
                rounds.append(tally)
        progress(f"presence, round {number}: joins have a p99 of {tally['p99_ms']:.0f} ms")

    typical = {field: median(each[field] for each in rounds) for field in rounds[0]}
    name = f"{chat.rate:,} joins/s among {chat.sockets:,} sockets"
    yield Figure(name, typical["messages"] / seconds, "messages/s")
    yield Figure(f"{name}: timed", typical["told"], "arrivals")
    yield Figure(f"{name}: never told", sum(each["untold"] for each in rounds), "arrivals", at_most=0)
    yield Figure(f"{name}: median", typical["median_ms"], "ms")
    yield Figure(f"{name}: p99", typical["p99_ms"], "ms", at_most=LONGEST_P99)
    yield Figure(f"{name}: worst", max(each["worst_ms"] for each in rounds), "ms")
