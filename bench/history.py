"""Start-up and questions about the past, on a journal of thirty days and ten million events.

A journal holds whole days at a constant rate, and then today so far. The files are in the page
cache throughout, as they are when a service restarts.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from statistics import median
from zoneinfo import ZoneInfo

import campus
from figures import Figure
from server import Server, serving
from trial import Trial, VoidRun, progress

DAYS = 30
LOCAL_HOUR = 14
CHART_REPEATS = 11


def afternoon_zone() -> ZoneInfo:
    """A zone where it is early afternoon, so that every run finds the campus busy and midnight far."""
    ahead = (LOCAL_HOUR - datetime.now(timezone.utc).hour + 12) % 24 - 12
    # These names have their sign the other way round.
    return ZoneInfo(f"Etc/GMT{-ahead:+d}")


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=zone)


@dataclass(frozen=True)
class PersonDay:
    person_id: str
    day: date
    events: int


@dataclass
class Journal:
    """A database, and what we have put in it."""

    folder: Path
    zone: ZoneInfo
    passes_a_day: int
    events: int = 0
    person_days: list[PersonDay] = field(default_factory=list)

    def send(self, server: Server, day: date, passes: Iterable[campus.Pass]) -> None:
        day_text, offset = midnight(day, self.zone).isoformat().split("T00:00:00")
        self.events += server.send(
            campus.as_json(f"{day_text}T{campus.clock(at)}.{at % 1000:03d}{offset}", person, zone, direction)
            for at, person, zone, direction in passes
        )

    def check(self, server: Server) -> None:
        if (found := server.journal_size()) != self.events:
            raise VoidRun(f"the journal holds {found} events after {self.events} were accepted")


def load_days(trial: Trial, journal: Journal, days: int) -> float:
    """Fills a new journal up to last midnight. Returns for how many seconds history then lagged."""
    today = datetime.now(journal.zone).date()
    with serving(trial.binary, journal.folder) as server:
        server.create_site(campus.settings(journal.zone.key))
        for age in range(days, 0, -1):
            day = today - timedelta(days=age)
            passes = campus.passes_of(day, journal.passes_a_day)
            journal.send(server, day, passes)
            [(busiest, events)] = Counter(one.person_id for one in passes).most_common(1)
            journal.person_days.append(PersonDay(busiest, day, events))
            if age % 5 == 1:
                progress(f"history: {journal.events:,} events loaded into a journal of {days} days")
        pending_seconds = server.settle()
        journal.check(server)
        server.terminate()
    return pending_seconds


def time_startups(trial: Trial, journal: Journal) -> dict[str, float]:
    """The slowest start after each way of stopping.

    Today's events are sent in portions, each cut off by a kill, so that there is a tail to recover.
    """
    now = datetime.now(journal.zone)
    today = campus.passes_of(now.date(), journal.passes_a_day)
    so_far = [one for one in today if one.time < LOCAL_HOUR * campus.HOUR]
    after_term, after_kill = [], []
    for number in range(trial.rounds):
        portion = so_far[len(so_far) * number // trial.rounds:len(so_far) * (number + 1) // trial.rounds]
        with serving(trial.binary, journal.folder) as server:
            after_term.append(server.startup_seconds)
            journal.send(server, now.date(), portion)
            server.kill()
        with serving(trial.binary, journal.folder) as server:
            after_kill.append(server.startup_seconds)
            journal.check(server)
            server.settle()
            server.terminate()
    return {"SIGTERM": max(after_term), "kill -9": max(after_kill)}


def first_and_median(name: str, seconds: list[float], at_most_ms: float) -> Iterator[Figure]:
    yield Figure(f"{name}: first", seconds[0] * 1000, "ms", at_most=at_most_ms)
    yield Figure(f"{name}: median", median(seconds) * 1000, "ms", at_most=at_most_ms)


def time_chart(server: Server, scope: dict[str, str], end: datetime) -> float:
    window = {"from": (end - timedelta(days=DAYS)).isoformat(), "to": end.isoformat()}
    chart = server.get("stats", scope | window | {"by": "hour"})
    buckets = chart["buckets"]
    if chart["pending"] or len(buckets) < DAYS * 24 or not any(bucket["entries"] for bucket in buckets):
        raise VoidRun(f"the chart for {scope | window} is not whole: {str(chart)[:500]}")
    return server.reply_seconds


def time_person_day(server: Server, wanted: PersonDay, zone: ZoneInfo) -> float:
    start = midnight(wanted.day, zone)
    window = {"from": start.isoformat(), "to": (start + timedelta(days=1)).isoformat()}
    query = window | {"person_id": wanted.person_id}
    page = server.get("events", query)
    found, seconds = len(page["events"]), server.reply_seconds
    while page.get("next_cursor") and seconds < 60:
        page = server.get("events", query | {"cursor": page["next_cursor"]})
        found, seconds = found + len(page["events"]), seconds + server.reply_seconds
    if found != wanted.events:
        raise VoidRun(f"found {found} events for {wanted}")
    return seconds


def time_questions(trial: Trial, journal: Journal) -> Iterator[Figure]:
    """Each kind of question goes to a newly started server, so its first finds nothing remembered."""
    scopes: dict[str, dict[str, str]] = {"site": {}, "building": {"zone_id": campus.BUILDING_ID % 0}}
    ends: dict[str, Callable[[], datetime]] = {
        "whole days": lambda: midnight(datetime.now(journal.zone).date(), journal.zone),
        "ending now": lambda: datetime.now(journal.zone),
    }
    for scope_name, scope in scopes.items():
        for end_name, end in ends.items():
            with serving(trial.binary, journal.folder) as server:
                server.settle()
                seconds = [time_chart(server, scope, end()) for _ in range(CHART_REPEATS)]
            yield from first_and_median(f"{DAYS} days by hour, {scope_name}, {end_name}", seconds, 100)

    with serving(trial.binary, journal.folder) as server:
        server.settle()
        seconds = [time_person_day(server, wanted, journal.zone) for wanted in journal.person_days[1::3]]
    yield from first_and_median("one person's day", seconds, 1000)


def measure(trial: Trial) -> Iterator[Figure]:
    zone, passes_a_day = afternoon_zone(), round(campus.PASSES_A_DAY * trial.scale)
    young = Journal(trial.folder / "young", zone, passes_a_day)
    old = Journal(trial.folder / "old", zone, passes_a_day)

    load_days(trial, young, DAYS // 10)
    young_startups = time_startups(trial, young)
    started = time.perf_counter()
    pending_seconds = load_days(trial, old, DAYS)
    progress(f"history: generated, loaded and rolled up in {time.perf_counter() - started:.0f} s")
    old_startups = time_startups(trial, old)

    size = sum(file.stat().st_size for file in old.folder.glob("headcount.db*"))
    yield Figure(f"the journal of {DAYS} days and today", old.events, "events")
    yield Figure("its size on disk", size / old.events, "bytes an event")
    yield Figure("pending after loading it", pending_seconds, "s")
    for stop, seconds in old_startups.items():
        name = f"start-up after {stop}"
        yield Figure(f"{name}, slowest of {trial.rounds}", seconds, "s", at_most=3)
        yield Figure(f"{name}, a tenth the age", young_startups[stop], "s")
        yield Figure(f"{name}: ratio", seconds / young_startups[stop], "x")
    yield from time_questions(trial, old)
