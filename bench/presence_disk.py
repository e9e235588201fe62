"""The bytes that a day of a fleet's heartbeats leaves on disk, against the same heartbeats as passes.

The server's clock is stepped from one round of heartbeats to the next. `POST heartbeats` gets the whole day,
with every arrival and every last heartbeat before a silence, but only some of the renewals between them.
As passes the heartbeats would take gigabytes, so all of the first are sent, and the rest is extrapolated.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

import heartbeats
from clock import Clock
from figures import MIB, Figure
from heartbeats import ZONE
from processes import wait_until
from server import PATIENCE_SECONDS, Server, serving
from trial import Trial, VoidRun, progress

DEVICES = 100_000
START = datetime(2025, 3, 3, tzinfo=timezone.utc)
STEP = timedelta(seconds=30)
STEPS_AN_HOUR = timedelta(hours=1) // STEP
STEPS_A_DAY = 24 * STEPS_AN_HOUR
STEPS_A_TTL = 3
# One renewal in so many is sent, with a `ttl` so many times as long. All of them would take five minutes.
THINNING = 10
THINNED_TTL_STEPS = THINNING * STEPS_A_TTL
DROPOUTS_AN_HOUR = 0.01
# The passes' database is measured after so many steps. The growth between the two is extrapolated.
EARLY_STEPS, LATE_STEPS = 20, 60
MOST_PERCENT = 1


class Fleet:
    """Its devices drop out one after another, evenly through the day, and each comes back an hour later."""

    def __init__(self, devices: int) -> None:
        self.ids = heartbeats.device_ids(devices)

    def dropped(self, step: int) -> int:
        """How many have missed a heartbeat by this step. They are the first of `ids`."""
        return max(0, step) * round(len(self.ids) * DROPOUTS_AN_HOUR) // STEPS_AN_HOUR

    def returned(self, step: int) -> int:
        return self.dropped(step - STEPS_AN_HOUR)

    def returning(self, step: int) -> list[str]:
        return self.ids[self.returned(step - 1):self.returned(step)]

    def sending(self, step: int) -> list[str]:
        return self.ids[:self.returned(step)] + self.ids[self.dropped(step):]

    def thinned_renewals(self, step: int) -> list[str]:
        """Those whose turn it is, and those that fall silent after this step."""
        staying = self.dropped(step + 1)
        return (self.ids[step % THINNING:self.returned(step - 1):THINNING]
                + self.ids[self.dropped(step):staying]
                + self.ids[staying + (step - staying) % THINNING::THINNING])

    def lapsed(self, step: int, ttl_steps: int) -> int:
        """How many have expired by just after this step."""
        return self.dropped(step + 1 - ttl_steps)

    def online(self, step: int, ttl_steps: int) -> list[str]:
        return self.ids[:self.returned(step)] + self.ids[self.lapsed(step, ttl_steps):]


class Consumer:
    """Keeps the list of who is online from the feed of changes. Its first request starts the site's feed."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.query = {"zone_id": ZONE}
        self.online: set[str] = set()
        self.changes: Counter[str] = Counter()
        self.catch_up()

    def catch_up(self) -> set[str]:
        more = True
        while more:
            reply = self.server.get("changes", self.query)
            self.query["after"], more = reply["cursor"], reply["more"]
            for change in reply["changes"]:
                self.changes[change["change"]] += 1
                if change["change"] == "joined":
                    self.online.add(change["person_id"])
                elif "person_id" in change:
                    self.online.discard(change["person_id"])
        return self.online

    def await_offline(self, ids: list[str]) -> None:
        if not self.online.isdisjoint(ids):
            wait_until(lambda: self.catch_up().isdisjoint(ids), f"{ids} to expire", PATIENCE_SECONDS, 0.02)


def stopped_size(server: Server, folder: Path) -> int:
    """Of all the database's files, with history up to date, and after the last checkpoints."""
    server.settle()
    server.terminate()
    return sum(file.stat().st_size for file in folder.glob("headcount.db*"))


def send_day(server: Server, clock: Clock, fleet: Fleet, consumer: Consumer) -> int:
    """Returns the number of heartbeats."""
    ttl, sent = (THINNED_TTL_STEPS * STEP).seconds, len(fleet.ids)
    heartbeats.post(server, heartbeats.body(fleet.ids, ttl), arrived=len(fleet.ids))
    consumer.catch_up()
    for step in range(1, STEPS_A_DAY + 1):
        clock.set(START + step * STEP)
        renewing, returning = fleet.thinned_renewals(step), fleet.returning(step)
        heartbeats.post(server, heartbeats.body(renewing, ttl), renewed=len(renewing))
        consumer.await_offline(returning)
        # A request each, since in real time they would seldom share a row of the journal.
        for device in returning:
            heartbeats.post(server, heartbeats.body([device], ttl), arrived=1)
        sent += len(renewing) + len(returning)
        if step % (4 * STEPS_AN_HOUR) == 0:
            progress(f"presence: {step // STEPS_AN_HOUR} hours of heartbeats")
    clock.set(START + (STEPS_A_DAY + 0.5) * STEP)
    return sent


def check_day(server: Server, fleet: Fleet, consumer: Consumer) -> None:
    online = set(fleet.online(STEPS_A_DAY, THINNED_TTL_STEPS))
    wait_until(lambda: consumer.catch_up() == online, "the feed to show who is online", 10, interval=0.1)
    joined = len(fleet.ids) + fleet.returned(STEPS_A_DAY)
    expired = fleet.lapsed(STEPS_A_DAY, THINNED_TTL_STEPS)
    if (stored := server.journal_size()) != joined + expired:
        raise VoidRun(f"{joined} joined and {expired} expired, but the journal has {stored} events")
    if consumer.changes != Counter(occupied=1, joined=joined, expired=expired):
        raise VoidRun(f"{joined} joined and {expired} expired, but the feed had {consumer.changes}")
    server.settle()
    stats = server.get("stats", {"zone_id": ZONE, "from": START.isoformat()})["buckets"]
    if [sum(bucket[name] for bucket in stats) for name in ("entries", "expired")] != [joined, expired]:
        raise VoidRun(f"{joined} joined and {expired} expired, but history has {str(stats)[:500]}")


def size_as_passes(trial: Trial, clock: Clock, fleet: Fleet, steps: range) -> int:
    """Adds these steps to the passes' database, which has no feed."""
    folder = trial.folder / "passes"
    clock.set(START + steps.start * STEP)
    with serving(trial.binary, folder, variables=clock.variables) as server:
        if steps.start == 0:
            server.create_site(heartbeats.SETTINGS)
        for step in steps:
            now = START + step * STEP
            times = f'"timestamp":"{now.isoformat()}","expires_at":"{(now + STEPS_A_TTL * STEP).isoformat()}"'
            server.send(f'{{{times},"zone_id":"{ZONE}","direction":"in","person_id":"{device}"}}'
                        for device in fleet.sending(step))
            clock.set(now + STEP / 2)
            online = len(fleet.online(step, STEPS_A_TTL))
            if (count := server.fresh_occupancy()["count"]) != online:
                raise VoidRun(f"{online} devices are online at {now}, but the count is {count}")
        return stopped_size(server, folder)


def measure(trial: Trial) -> Iterator[Figure]:
    fleet, folder = Fleet(round(DEVICES * trial.scale)), trial.folder / "heartbeats"
    clock = Clock(trial.folder, START)
    with serving(trial.binary, folder, variables=clock.variables) as server:
        server.create_site(heartbeats.SETTINGS)
        consumer = Consumer(server)
        sent = send_day(server, clock, fleet, consumer)
        check_day(server, fleet, consumer)
        stored, log = server.journal_size(), (folder / "headcount.db-wal").stat().st_size
        size = stopped_size(server, folder)
    name = f"a day of {len(fleet.ids):,} devices"
    yield Figure(f"{name}: sent", sent, "heartbeats")
    yield Figure(f"{name}: the journal", stored, "events")
    yield Figure(f"{name}: the database", size / MIB, "MiB")
    yield Figure(f"{name}: the write-ahead log before the stop", log / MIB, "MiB")

    early = size_as_passes(trial, clock, fleet, range(EARLY_STEPS))
    late = size_as_passes(trial, clock, fleet, range(EARLY_STEPS, LATE_STEPS))
    day = late + (late - early) / (LATE_STEPS - EARLY_STEPS) * (STEPS_A_DAY - LATE_STEPS)
    for steps, measured in ((EARLY_STEPS, early), (LATE_STEPS, late)):
        yield Figure(f"as passes: after {(steps * STEP).seconds // 60} minutes", measured / MIB, "MiB")
    yield Figure("as passes: extrapolated to a day", day / MIB, "MiB")
    yield Figure(f"{name}: ratio", 100 * size / day, "% of the passes", at_most=MOST_PERCENT)
