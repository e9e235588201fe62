"""How far the recipe and headcount are from the truth, in a school whose events are repeated, late and lost.

Both get the same events in the same order, and are read at the same moments, knowing only what has arrived.
"""

import random
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from statistics import mean
from typing import Any

import campus
import recipe
import school
from clock import Clock
from figures import Figure
from redis_server import serving_redis
from school import DAY, HOUR, MINUTE, Arrival
from server import serving
from trial import BENCH, Trial, VoidRun, progress

SEED = 1
MONDAY = datetime(2024, 3, 4, tzinfo=timezone.utc)
OPEN_HOURS = range(7 * HOUR, 18 * HOUR + 1, 5 * MINUTE)
A_WEEK_ON = 7 * DAY + OPEN_HOURS[0]
MOMENTS = [day * DAY + time for day in range(school.DAYS) for time in OPEN_HOURS] + [A_WEEK_ON]
SHOWN_TIMES = [8 * HOUR + 30 * MINUTE + hours * HOUR for hours in (0, 2, 4, 6, 8)] + [OPEN_HOURS[-1]]

DEFAULTS = {
    "timezone": "UTC",
    "zones": {zone: {"parent_id": school.BUILDING} if zone in school.ROOMS else {}
              for zone in school.ZONES},
}
# What a school knows without a look at its events: its hours, and the length of a lesson.
FITTED = {
    "timezone": "UTC",
    "carry_over": False,
    "safety_factor": 1.25,
    "zones": {
        school.BUILDING: {"max_stay": "10h"},
        **{room: {"parent_id": school.BUILDING, "max_stay": "48m"} for room in school.ROOMS},
    },
}

# The count of each of school.ZONES, by moment.
Readings = dict[int, list[int]]


def read_recipe(trial: Trial, arrived: list[Arrival], wiped_nightly: bool) -> Readings:
    """Each zone has its own markers and counter, so that rooms are told apart."""
    with serving_redis(trial.folder) as redis:
        enter, leave, pass_time = (
            redis.ask("SCRIPT", "LOAD", (BENCH / f"{name}.lua").read_text())
            for name in ("recipe", "recipe_out", "pass_time")
        )
        read = "MGET " + " ".join(f"count:{zone}" for zone in school.ZONES)
        commands, before = [], 0
        for moment, passes in school.between(MOMENTS, arrived):
            if wiped_nightly and moment // DAY != before // DAY:
                commands.append("FLUSHALL")
            commands.append(f"EVALSHA {pass_time} 0 {(moment - before) * 1000}")
            for _, person, zone, direction in passes:
                script = enter if direction == "in" else leave
                commands.append(f"EVALSHA {script} 2 {zone}:{person} count:{zone} {recipe.MARKER_SECONDS}")
            commands.append(read)
            before = moment
        replies = [reply for command, reply in zip(commands, redis.ask_all(commands)) if command == read]
    counts = ([0 if count == "NULL" else int(count) for count in reply] for reply in replies)
    return dict(zip(MOMENTS, counts, strict=True))


def instant(time: int) -> datetime:
    return MONDAY + timedelta(seconds=time)


def counts_in(occupancy: dict[str, Any]) -> list[int]:
    counts = {zone["zone_id"]: zone["count"] for zone in occupancy["zones"]}
    return [counts[zone] for zone in school.ZONES]


def read_headcount(
    trial: Trial, arrived: list[Arrival], settings: dict[str, Any]
) -> tuple[Readings, Readings]:
    """The live counts, and what history says of the same moments once the week is over."""
    with tempfile.TemporaryDirectory(dir=trial.folder) as name:
        clock = Clock(Path(name), MONDAY)
        with serving(trial.binary, Path(name), variables=clock.variables) as server:
            server.create_site(settings)
            live = {}
            for moment, passes in school.between(MOMENTS, arrived):
                clock.set(instant(moment))
                events = [campus.as_json(instant(time).isoformat(), *fields) for time, *fields in passes]
                server.offer(events)
                live[moment] = counts_in(server.fresh_occupancy())
            if (stored := server.journal_size()) != (distinct := len({one.event for one in arrived})):
                raise VoidRun(f"the journal holds {stored} of {distinct} different events")
            server.settle()
            past = {at: counts_in(server.get("occupancy", {"at": instant(at).isoformat()})) for at in MOMENTS}
    return live, past


def errors(name: str, readings: Readings, truth: Readings) -> Iterator[Figure]:
    """The building's error has a sign. That of the rooms is the sum of each one's, whichever way it is."""
    building = {at: readings[at][0] - truth[at][0] for at in MOMENTS}
    rooms = {at: sum(abs(a - b) for a, b in zip(readings[at][1:], truth[at][1:])) for at in MOMENTS}
    for scope, error in (("building", building), ("rooms", rooms)):
        for time in SHOWN_TIMES:
            yield Figure(f"{name}, {scope}: {instant(time):%A %H:%M}", error[time], "people")
        for midnight in (0, (school.DAYS - 1) * DAY):
            typical = mean(abs(error[midnight + time]) for time in OPEN_HOURS)
            yield Figure(f"{name}, {scope}: mean of {instant(midnight):%A}", typical, "people")
        yield Figure(f"{name}, {scope}: a week on, empty", error[A_WEEK_ON], "people")


def worst(readings: Readings, truth: Readings) -> int:
    return max(abs(a - b) for at in MOMENTS for a, b in zip(readings[at], truth[at]))


def measure(trial: Trial) -> Iterator[Figure]:
    passes = school.week(round(school.PUPILS * trial.scale), random.Random(SEED))
    truth = school.truth(MOMENTS, passes)

    def with_faults(*faults: str) -> list[Arrival]:
        return school.arrivals(passes, set(faults), random.Random(SEED + 1))

    if worst(read_recipe(trial, with_faults(), wiped_nightly=False), truth):
        raise VoidRun("the recipe is wrong on a week without faults, so the comparison would be unfair")
    yield Figure("the week", len(passes), "passes")
    for time in SHOWN_TIMES:
        yield Figure(f"the truth, building: {instant(time):%A %H:%M}", truth[time][0], "people")
        yield Figure(f"the truth, rooms: {instant(time):%A %H:%M}", sum(truth[time][1:]), "people")

    arrived = with_faults("repeated", "late", "lost")
    for name, wiped_nightly in (("the recipe", False), ("the recipe, wiped nightly", True)):
        progress(f"accuracy: {name}")
        yield from errors(name, read_recipe(trial, arrived, wiped_nightly), truth)
    progress("accuracy: headcount")
    live, past = read_headcount(trial, arrived, DEFAULTS)
    yield from errors("headcount", live, truth)
    yield from errors("headcount in hindsight", past, truth)
    live, _ = read_headcount(trial, arrived, FITTED)
    yield from errors("headcount, fitted", live, truth)

    progress("accuracy: with nothing lost")
    _, past = read_headcount(trial, with_faults("repeated", "late"), DEFAULTS)
    yield Figure("headcount in hindsight, with nothing lost: worst", worst(past, truth), "people", at_most=0)
