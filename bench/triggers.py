"""The long jobs that one site can bring about, and the checks that each was really done.

A trigger is a function that prepares its site and returns the Work, so that only the job itself is probed.
"""

import http.client
import json
import random
import select
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from urllib.parse import urlencode

import school_year
from cohort import Cohort
from history import afternoon_zone
from school_year import UNBOUND_PUPIL, SchoolYear, card_id, person_id
from server import NDJSON, PATIENCE_SECONDS, Server
from trial import VoidRun

LEAVER, ERASED_PUPIL = 1, 2
ABANDONED_QUERIES = 16
SESSIONS = 1_000
SESSION_EVENTS = 50_000
ROLL_CALLS = 500
ROLL_CALL_CROWD = 100_000
LARGE_ROSTER = 200_000
UPLOADED_ROSTER = 140_000  # Nearly the 16 MiB that a request may have.
REMEMBERED_IDS = 10_000_000
IDS_A_REQUEST = 20_000


class Subject:
    """The server that the triggers act on. `start` starts it, each time on the same database."""

    def __init__(self, start: Callable[[], AbstractContextManager[Server]], stack: ExitStack, scale: float):
        self.start = start
        self.stack = stack
        self.scale = scale
        self.server = stack.enter_context(start())
        self.year = SchoolYear(scale)
        self.year_is_loaded = False

    def restart(self) -> None:
        self.server.terminate()
        self.stack.close()
        self.server = self.stack.enter_context(self.start())

    def school(self) -> Server:
        """The year is loaded when a trigger first needs it."""
        site = self.server.at("school")
        if not self.year_is_loaded:
            self.year.load(site)
            self.year_is_loaded = True
        return site

    def new_site(self, site_id: str) -> Server:
        site = self.server.at(site_id)
        site.create_site({"timezone": afternoon_zone().key})
        return site

    def scaled(self, number: int) -> int:
        return round(number * self.scale)


@dataclass(frozen=True)
class Work:
    # The site whose history has to catch up before the work is over.
    site: Server | None
    act: Callable[[], object]
    # Asked once the work is over.
    is_done: Callable[[], bool]


def counted(site: Server, year: SchoolYear, person: str) -> list[bool]:
    """Whether someone was inside at noon on the year's first day, and whether they are now."""
    queries: list[dict[str, str]] = [{"at": (year.start + timedelta(hours=12)).isoformat()}, {}]
    return [bool(site.get("people", query | {"person_id": person})["people"]) for query in queries]


def renaming(subject: Subject, before: str, after: str, act: Callable[[Server], object]) -> Work:
    """Work on the school that takes a year's swipes from one id and gives them to another."""
    site, year = subject.school(), subject.year
    if not all(counted(site, year, before)) or any(counted(site, year, after)):
        raise VoidRun(f"{before} should be in the school, and {after} not yet")
    return Work(
        site,
        lambda: act(site),
        lambda: all(counted(site, year, after)) and not any(counted(site, year, before)),
    )


def bind_card(subject: Subject) -> Work:
    card, holder = card_id(UNBOUND_PUPIL), person_id(UNBOUND_PUPIL)

    def act(site: Server) -> None:
        site.request("POST", f"{site.site}/roster/{holder}/cards", json.dumps({"card_id": card}))

    return renaming(subject, card, holder, act)


def remove_leaver(subject: Subject) -> Work:
    def act(site: Server) -> None:
        site.request("DELETE", f"{site.site}/roster/{person_id(LEAVER)}?from=always")

    return renaming(subject, person_id(LEAVER), card_id(LEAVER), act)


def erase_person(subject: Subject) -> Work:
    site, year, person = subject.school(), subject.year, person_id(ERASED_PUPIL)

    def act() -> None:
        reply = site.request("POST", f"{site.site}/erase", json.dumps({"person_id": person}))
        if reply["events"] != year.swipes_each():
            raise VoidRun(f"{person} has {year.swipes_each()} events, but the erasure says {reply}")

    def is_done() -> bool:
        named = any(counted(site, year, person) + counted(site, year, card_id(ERASED_PUPIL)))
        return not named and site.get("occupancy")["count"] == year.pupils

    return Work(site, act, is_done)


def back_date(subject: Subject) -> Work:
    """One room's stays get shorter than its lessons, so they all expire, on every day of the year."""
    site, year, room = subject.school(), subject.year, school_year.ROOMS[0]
    path = f"{site.site}?{urlencode({'from': year.start.isoformat()})}"

    def days_with_expiries() -> int:
        buckets = site.get("stats", year.window | {"zone_id": room, "by": "day"})["buckets"]
        return sum(bucket["expired"] > 0 for bucket in buckets)

    if days_with_expiries():
        raise VoidRun(f"stays in {room} expire before the change")
    return Work(
        site,
        lambda: site.request("PATCH", path, json.dumps({"zones": {room: {"max_stay": "10m"}}})),
        lambda: days_with_expiries() == school_year.DAYS,
    )


def abandon_queries(subject: Subject) -> Work:
    site, year = subject.school(), subject.year
    query = year.window | {"by": "15m"}

    def act() -> None:
        with ExitStack() as stack:
            connections = []
            for _ in range(ABANDONED_QUERIES):
                connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE_SECONDS)
                connections.append(stack.enter_context(closing(connection)))
                headers = {"Authorization": f"Bearer {site.key}"}
                connection.request("GET", f"{site.site}/stats?{urlencode(query)}", headers=headers)
            time.sleep(max(0.2, subject.scale))
            answered = [each for each in connections if select.select([each.sock], [], [], 0)[0]]
            statuses = [each.getresponse().status for each in answered]
        # A server may turn some away as too many.
        if len(answered) == len(connections) or not set(statuses) <= {200, 429, 503}:
            raise VoidRun(f"the queries were to be abandoned, but were answered with {statuses}")

    def is_answered_with_patience() -> bool:
        buckets = site.get("stats", query)["buckets"]
        return bool(sum(bucket["entries"] for bucket in buckets) == year.pupils * school_year.DAYS)

    return Work(site, act, is_answered_with_patience)


def flood_one_person(subject: Subject) -> Work:
    site, number = subject.new_site("sessions"), max(SESSIONS, subject.scaled(SESSION_EVENTS))
    start = datetime.now(timezone.utc) - timedelta(minutes=1)

    def heartbeat(index: int, session: int) -> str:
        moment = (start + timedelta(milliseconds=index)).isoformat()
        fields = {"person_id": "bot", "session_id": f"tab-{session}", "zone_id": "lobby", "direction": "in"}
        return json.dumps({"timestamp": moment, **fields})

    def has_every_session() -> bool:
        _, refusal = site.exchange("POST", f"{site.site}/events", heartbeat(number, SESSIONS))
        return b"too_many_sessions" in refusal and site.fresh_occupancy()["count"] == 1

    events = "\n".join(heartbeat(index, index % SESSIONS) for index in range(number))
    return Work(site, lambda: site.post(events, number, NDJSON), has_every_session)


def call_rolls_late(subject: Subject) -> Work:
    """Each is from before the crowd came, and finds one visitor. So only the last visitor stays."""
    site, cohort = subject.new_site("arena"), Cohort("A-", ["hall"])
    cohorts, now = subject.scaled(ROLL_CALL_CROWD) // Cohort.SIZE, datetime.now(timezone.utc)
    for number in range(cohorts):
        site.post(cohort.entries(number, now - timedelta(minutes=5)), Cohort.SIZE)
    site.settle()
    times = [now - timedelta(minutes=20) + timedelta(seconds=number) for number in range(ROLL_CALLS)]
    calls = "\n".join(
        json.dumps({"timestamp": moment.isoformat(), "zone_id": "hall", "present": [f"visitor-{number}"]})
        for number, moment in enumerate(times)
    )
    return Work(
        site,
        lambda: site.post(calls, ROLL_CALLS, NDJSON),
        lambda: bool(site.fresh_occupancy()["count"] == cohorts * Cohort.SIZE + 1),
    )


def add_to_roster(subject: Subject) -> Work:
    site, members = subject.new_site("university"), subject.scaled(LARGE_ROSTER)
    school_year.enrol(site, members)
    site.settle()

    def has_both() -> bool:
        names = [site.get(f"roster/{person}")["name"] for person in ("newcomer", person_id(members - 1))]
        return names == ["Newcomer", school_year.member(members - 1)["name"]]

    newcomer = json.dumps([{"person_id": "newcomer", "name": "Newcomer"}])
    return Work(site, lambda: site.request("POST", f"{site.site}/roster", newcomer), has_both)


def upload_roster(subject: Subject) -> Work:
    site, members = subject.new_site("college"), subject.scaled(UPLOADED_ROSTER)
    pupils = random.Random(1).sample(range(members), members)
    body = json.dumps([school_year.member(pupil) for pupil in pupils])

    def has_last() -> bool:
        stored: str = site.get(f"roster/{person_id(pupils[-1])}")["name"]
        return stored == school_year.member(pupils[-1])["name"]

    return Work(site, lambda: site.request("POST", f"{site.site}/roster", body), has_last)


def delete_site(subject: Subject) -> Work:
    site = subject.school()
    path = site.site
    return Work(None, lambda: site.request("DELETE", path), lambda: site.exchange("GET", path)[0] == 404)


def write_after_restart(subject: Subject) -> Work:
    """Events with an id and no time are remembered for a day, so the first write needs them all."""
    site, requests = subject.new_site("fleet"), subject.scaled(REMEMBERED_IDS) // IDS_A_REQUEST
    lines = [
        f'{{"event_id":"<N>-{device}","person_id":"d{device}","zone_id":"online","direction":"in"}}\n'
        for device in range(IDS_A_REQUEST)
    ]
    text = "".join(lines)
    for number in range(requests):
        site.post(text.replace("<N>", str(number)), IDS_A_REQUEST, NDJSON)
    subject.restart()
    site = subject.server.at("fleet")
    # The oldest id and the newest must be known as duplicates, and only the third is new.
    events = "".join(lines[0].replace("<N>", str(number)) for number in (0, requests - 1, requests))
    return Work(
        site,
        lambda: site.request("POST", f"{site.site}/events", events, NDJSON),
        lambda: site.journal_size() == requests * IDS_A_REQUEST + 1,
    )


# In the order in which they run. The last leaves work on history for minutes, which would disturb the others.
TRIGGERS: dict[str, tuple[str, Callable[[Subject], Work]]] = {
    "bind": ("binding a card", bind_card),
    "leaver": ("removing a leaver", remove_leaver),
    "erase": ("erasing a person", erase_person),
    "backdate": ("back-dating a setting", back_date),
    "abandon": ("abandoned queries", abandon_queries),
    "sessions": ("one id with many sessions", flood_one_person),
    "rollcalls": ("late roll calls", call_rolls_late),
    "roster": ("one more name on a large roster", add_to_roster),
    "upload": ("uploading a large roster", upload_roster),
    "delete": ("deleting the school", delete_site),
    "restart": ("the first write after a restart", write_after_restart),
}
