"""Durable ingest over HTTP, as a ratio to the Redis recipe measured in the same rounds."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from statistics import median

import campus
import recipe
import redis_server
from figures import Figure
from processes import output_of
from server import SITE, Server, serving
from trial import BENCH, Trial, VoidRun, progress

CONNECTIONS = 64
# Events a request, and the least multiple of the recipe's rate.
TARGETS = {1: 0.5, 500: 4.0}
# A bound on the load, far above what a server takes.
MOST_EVENTS_A_SECOND = 5_000_000


@dataclass(frozen=True)
class Load:
    events_a_second: float
    p99_ms: float
    pending_seconds: float


@dataclass(frozen=True)
class Crowd:
    """The people whom one wrk moves about."""

    id_format: str = campus.PERSON_ID
    people: int = campus.PEOPLE


def let_everyone_in(server: Server, crowd: Crowd) -> int:
    """A few seconds of load on an empty site would be nearly all first entries, into a small state."""
    now = datetime.now(timezone.utc).isoformat()
    return server.send(
        campus.as_json(now, crowd.id_format % person, campus.BUILDING_ID % (person % campus.BUILDINGS), "in")
        for person in range(crowd.people)
    )


def run_wrk(server: Server, batch: int, seconds: int, crowd: Crowd, connections: int) -> dict[str, float]:
    flags = ["--threads", "1", "--connections", connections, "--duration", seconds, "--timeout", seconds + 1]
    sizes = [batch, MOST_EVENTS_A_SECOND * seconds, crowd.people, campus.BUILDINGS, campus.ROOMS_A_BUILDING]
    formats = [crowd.id_format, campus.BUILDING_ID, campus.ROOM_ID]
    target = ["--script", str(BENCH / "ingest.lua"), f"{server.url}{SITE}/events"]
    output = output_of(["wrk", *map(str, flags), *target, "--", *sizes, *formats], timeout=seconds + 60)
    last_line = output.splitlines()[-1]
    result: dict[str, float] = json.loads(last_line) if last_line.startswith("{") else {}
    if not result or result["faults"] or not result["accepted"]:
        raise VoidRun(f"not every request was accepted in full:\n{output}")
    return result


def check_journal(server: Server, before: int, results: list[dict[str, float]]) -> int:
    """Returns how many events it has gained."""
    stored = server.journal_size() - before
    # wrk hangs up on its last requests, which the journal may or may not hold.
    if not sum(result["accepted"] for result in results) <= stored <= sum(r["sent"] for r in results):
        raise VoidRun(f"the journal grew by {stored} events, but wrk counted {results}")
    return stored


def load_fresh_server(trial: Trial, batch: int) -> Load:
    with (
        tempfile.TemporaryDirectory(dir=trial.folder) as folder,
        serving(trial.binary, Path(folder)) as server,
    ):
        server.create_site(campus.settings("UTC"))
        before = let_everyone_in(server, Crowd())
        server.settle()
        result = run_wrk(server, batch, trial.seconds, Crowd(), CONNECTIONS)
        pending_seconds = server.settle()
        check_journal(server, before, [result])
    return Load(result["accepted"] / result["seconds"], result["p99_ms"], pending_seconds)


def measure(trial: Trial) -> Iterator[Figure]:
    recipe_rates = []
    loads: dict[int, list[Load]] = {batch: [] for batch in TARGETS}
    # In turns, so that a machine whose speed drifts does so for both sides.
    for number in range(1, trial.rounds + 1):
        recipe_rates.append(recipe.events_a_second(trial.folder))
        progress(f"ingest, round {number}: the recipe, {recipe_rates[-1]:,.0f} events/s")
        for batch in TARGETS:
            loads[batch].append(load := load_fresh_server(trial, batch))
            progress(f"ingest, round {number}: {batch} a request, {load.events_a_second:,.0f} events/s")

    baseline = median(recipe_rates)
    yield Figure(f"the recipe, on Redis {redis_server.version()}", baseline, "events/s")
    for batch, target in TARGETS.items():
        name = f"{batch} a request, {CONNECTIONS} connections"
        rate = median(load.events_a_second for load in loads[batch])
        yield Figure(name, rate, "events/s")
        yield Figure(f"{name}: ratio", rate / baseline, "x the recipe", at_least=target)
        yield Figure(f"{name}: p99", median(load.p99_ms for load in loads[batch]), "ms")
        yield Figure(f"{name}: pending after", median(load.pending_seconds for load in loads[batch]), "s")
