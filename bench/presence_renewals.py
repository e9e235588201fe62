"""Heartbeats of devices that are online already, as a ratio to the Redis recipe in the same rounds."""

import random
import tempfile
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from statistics import median

import campus
import heartbeats
import loads
import recipe
import shared
from crowd import check_count
from figures import Figure
from server import Server, serving
from trial import BENCH, Trial, VoidRun, progress

BATCH = 500
TTL_SECONDS = 600
LEAST_RATIO = 25


def renewals_a_second(trial: Trial, server: Server) -> float:
    size = BATCH * round(campus.PEOPLE * trial.scale / BATCH)
    ids = heartbeats.device_ids(size)
    server.create_site(heartbeats.SETTINGS)
    for first in range(0, size, BATCH):
        heartbeats.post(server, heartbeats.body(ids[first:first + BATCH], TTL_SECONDS), arrived=BATCH)
    server.settle()

    # In another order than they arrived in, so that a batch's devices are not neighbours in memory.
    random.Random(0).shuffle(ids)
    bodies = [heartbeats.body(ids[first:first + BATCH], TTL_SECONDS) for first in range(0, size, BATCH)]
    for each in bodies:
        heartbeats.post(server, each, renewed=BATCH)
    (file := trial.folder / "renewals").write_text("\n".join(bodies))
    target = ["--script", str(BENCH / "bodies.lua"), f"{server.url}{server.site}/heartbeats", "--", str(file)]
    began = datetime.now(timezone.utc)
    requests = loads.requests_a_second(server.key, trial.seconds, *target)

    check_count(server, size)
    if (stored := server.journal_size()) != size:
        raise VoidRun(f"the journal has {stored} events after {size} arrivals")
    for device in ids[BATCH - 1::BATCH]:
        people = server.get("people", {"person_id": device})["people"]
        if not people or datetime.fromisoformat(people[0]["last_seen"]) < began:
            raise VoidRun(f"{device} was renewed after {began}, but the server has {people}")
    return requests * BATCH


def embedded_rate(trial: Trial) -> float:
    with (
        tempfile.TemporaryDirectory(dir=trial.folder) as folder,
        serving(trial.binary, Path(folder)) as server,
    ):
        return renewals_a_second(trial, server)


def shared_rate(trial: Trial) -> float:
    with shared.deployed(trial, nodes=1) as deployment:
        return renewals_a_second(trial, deployment.nodes[0])


def measure(trial: Trial) -> Iterator[Figure]:
    rounds = []
    for number in range(1, trial.rounds + 1):
        rounds.append((recipe.events_a_second(trial.folder), embedded_rate(trial), shared_rate(trial)))
        rates = ", ".join(f"{rate:,.0f}" for rate in rounds[-1])
        progress(f"presence, round {number}: the recipe, embedded and shared renewals a second: {rates}")

    baseline, embedded, on_redis = (median(each[side] for each in rounds) for side in range(3))
    yield Figure("the recipe", baseline, "events/s")
    for mode, rate, target in (("embedded", embedded, LEAST_RATIO), ("shared", on_redis, None)):
        name = f"renewals, {BATCH} a request, {mode}"
        yield Figure(name, rate, "renewals/s")
        yield Figure(f"{name}: ratio", rate / baseline, "x the recipe", at_least=target)
