"""What estimating costs: the speed of `reset = "auto"` as a ratio to that of `reset = true`, in turns.

With --before, `reset = true` runs on that binary.
"""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path
from statistics import median

import gates
import loads
from figures import Figure
from gates import WEEK, timestamp
from history import afternoon_zone
from school import DAY, HOUR
from server import Server, serving
from trial import BENCH, Trial, VoidRun, progress

RESETS: tuple[str | bool, ...] = ("auto", True)
LEAST_RATIO = 0.9
SEED = 1
ROOMS = [f"room-{number}" for number in range(50)]
DAYS_LEARNED = 14
QUERIES_A_ROUND = 11
YEAR = {"from": timestamp(0), "to": timestamp(52 * WEEK)}


def ratio(name: str, unit: str, medians: list[float], speed: float) -> Iterator[Figure]:
    for reset, value in zip(RESETS, medians, strict=True):
        yield Figure(f"{name}, reset = {json.dumps(reset)}", value, unit)
    yield Figure(f"{name}: speed", speed, "x", at_least=LEAST_RATIO)


def binary_for(trial: Trial, reset: str | bool) -> Path:
    return trial.before if trial.before and reset is True else trial.binary


def past_days() -> Iterator[str]:
    """Enough for each room to have learned its drift, so that the load meets a whole estimator."""
    now = datetime.now(timezone.utc)
    for hours in range(DAYS_LEARNED * 24, 0, -1):
        then = (now - timedelta(hours=hours)).isoformat()
        for room in ROOMS:
            yield json.dumps({"timestamp": then, "zone_id": room, "device_id": room, "in": 20, "out": 19})


def write_bodies(path: Path, batch: int) -> None:
    """The crossings have no time, so each gets the server's and none is a duplicate."""
    dice = random.Random(SEED)
    with path.open("w") as file:
        for _ in range(max(20, 1000 // batch)):
            rooms = dice.choices(ROOMS, k=batch)
            events = [{"zone_id": room, "device_id": room, dice.choice(["in", "out"]): 1} for room in rooms]
            print(json.dumps(events if batch > 1 else events[0]), file=file)


def ingest(trial: Trial, reset: str | bool, batch: int) -> tuple[float, float]:
    """Events a second on a new server, and its processor's microseconds for each, with history's share."""
    binary = binary_for(trial, reset)
    with tempfile.TemporaryDirectory(dir=trial.folder) as name, serving(binary, Path(name)) as server:
        server.create_site({"timezone": afternoon_zone().key, "reset": reset})
        before = server.send(past_days())
        server.settle()
        write_bodies(bodies := Path(name) / "bodies", batch)
        url = f"{server.url}{server.site}/events"
        script = ["--script", str(BENCH / "bodies.lua"), url, "--", str(bodies)]
        used, started = server.cpu_seconds(), time.perf_counter()
        rate = batch * loads.requests_a_second(server.key, trial.seconds, *script)
        seconds = time.perf_counter() - started
        server.settle()
        stored = server.journal_size() - before
        if not 0.95 * rate * trial.seconds <= stored <= rate * seconds + 2 * batch * loads.CONNECTIONS:
            raise VoidRun(f"the journal grew by {stored} events in {seconds:.1f} s at {rate:.0f} a second")
        return rate, (server.cpu_seconds() - used) / stored * 1e6


def measure_ingest(trial: Trial) -> Iterator[Figure]:
    for batch in trial.batches:
        progress(f"estimates: crossings, {batch} a request")
        rounds = [[ingest(trial, reset, batch) for reset in RESETS] for _ in range(trial.rounds)]
        rates = [median(rate for rate, _ in side) for side in zip(*rounds)]
        costs = [median(cost for _, cost in side) for side in zip(*rounds)]
        name = f"crossings, {batch} a request"
        yield from ratio(name, "events/s", rates, rates[0] / rates[1])
        yield Figure(f"{name}: processor time, history included", costs[0] / costs[1], "x")


def milliseconds(site: Server, route: str, query: dict[str, str]) -> float:
    reply = site.get(route, query)
    if reply.get("pending") or route == "stats" and not any(one["sensor_in"] for one in reply["buckets"]):
        raise VoidRun(f"the reply to {route} {query} is not whole: {str(reply)[:500]}")
    return site.reply_seconds * 1000


def measure_history(trial: Trial) -> Iterator[Figure]:
    progress("estimates: a year of history")
    dice = random.Random(SEED)
    events = gates.through_gates(gates.library(2, trial.scale, dice), 0.02, 0.07, dice)
    days = [dice.randrange(330) * DAY for _ in range(trial.rounds * QUERIES_A_ROUND)]
    months = [{"from": timestamp(day), "to": timestamp(day + 30 * DAY)} for day in days]
    questions = {
        "a year by hour": ("stats", [YEAR | {"by": "hour"}] * len(days)),
        "a year by day": ("stats", [YEAR | {"by": "day"}] * len(days)),
        "a month by 15m": ("stats", [month | {"by": "15m"} for month in months]),
        "a past moment": ("occupancy", [{"at": timestamp(day + dice.randrange(24) * HOUR)} for day in days]),
    }
    with ExitStack() as stack:
        sites = [
            stack.enter_context(serving(binary_for(trial, reset), trial.folder / f"history-{reset}"))
            for reset in RESETS
        ]
        for site, reset in zip(sites, RESETS):
            site.create_site({"timezone": "UTC", "reset": reset})
            site.send(events)
            site.settle()
        for name, (route, queries) in questions.items():
            turns = [[milliseconds(site, route, query) for site in sites] for query in queries]
            times = [median(side) for side in zip(*turns)]
            yield from ratio(name, "ms", times, times[1] / times[0])


def measure(trial: Trial) -> Iterator[Figure]:
    yield from measure_ingest(trial)
    yield from measure_history(trial)
