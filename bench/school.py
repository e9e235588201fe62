"""A simulated school week: where its pupils really were, and what of that reached a counter, and when.

Times are seconds since the Monday's midnight.
"""

import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

DAYS = 5
PUPILS = 1_500
BUILDING = "school"
ROOMS = [f"room-{number:02d}" for number in range(50)]
ZONES = [BUILDING, *ROOMS]

LESSON = 45 * MINUTE
MORNING = [8 * HOUR + number * 55 * MINUTE for number in range(4)]
AFTERNOON = [13 * HOUR + number * 55 * MINUTE for number in range(3)]

ABSENT, LUNCH_OUTSIDE, GO_HOME_AT_NOON, STAY_ON = 0.05, 0.2, 0.03, 0.25
FAULT_RATE = 0.01


class Pass(NamedTuple):
    time: int
    person_id: str
    zone_id: str
    direction: str


class Arrival(NamedTuple):
    time: int
    event: Pass


def day_of(pupil: int, midnight: int, timetable: dict[int, list[str]], chance: random.Random) -> list[Pass]:
    """In order of time. `timetable` has each class's room, by the lesson's start."""
    passes: list[Pass] = []

    def cross(zone: str, direction: str, after: int, soonest: int, latest: int) -> None:
        time = midnight + after + chance.randrange(soonest * MINUTE, latest * MINUTE)
        # Midway between tens of seconds, so that no deadline is so near a reading as to race with it.
        passes.append(Pass(time // 10 * 10 + 5, f"pupil-{pupil:04d}", zone, direction))

    def attend(lessons: list[int]) -> int:
        """Returns when the last of them ends."""
        for start in lessons:
            room = timetable[start][pupil % len(ROOMS)]
            cross(room, "in", start, -5, 1)
            cross(room, "out", start + LESSON, 0, 3)
        return lessons[-1] + LESSON

    cross(BUILDING, "in", MORNING[0], -45, -6)
    end = attend(MORNING)
    if chance.random() >= GO_HOME_AT_NOON:
        if chance.random() < LUNCH_OUTSIDE:
            cross(BUILDING, "out", end, 4, 20)
            cross(BUILDING, "in", AFTERNOON[0], -30, -6)
        end = attend(AFTERNOON)
    cross(BUILDING, "out", end, 4, 110 if chance.random() < STAY_ON else 25)
    return passes


def week(pupils: int, chance: random.Random) -> list[Pass]:
    """Every crossing of a door, in order of time."""
    passes = []
    for day in range(DAYS):
        timetable = {start: chance.sample(ROOMS, len(ROOMS)) for start in MORNING + AFTERNOON}
        for pupil in range(pupils):
            if chance.random() >= ABSENT:
                passes += day_of(pupil, day * DAY, timetable, chance)
    return sorted(passes)


def arrivals(passes: list[Pass], faults: set[str], chance: random.Random) -> list[Arrival]:
    """In order of arrival. Each of `faults` ("repeated", "late", "lost") befalls its own share of passes."""
    result = []
    for one in passes:
        fault = {0: "repeated", 1: "late", 2: "lost"}.get(int(chance.random() / FAULT_RATE), "none")
        # Drawn for every pass, so that leaving out one kind of fault changes none of the others.
        retry, delay = chance.randrange(1, 10 * MINUTE), chance.randrange(MINUTE, 2 * HOUR)
        delays: dict[str, list[int]] = {"repeated": [0, retry], "late": [delay], "lost": []}
        result += [Arrival(one.time + each, one) for each in (delays[fault] if fault in faults else [0])]
    return sorted(result)


def between(moments: list[int], arrived: list[Arrival]) -> Iterator[tuple[int, list[Pass]]]:
    """Each moment, with what has arrived since the one before."""
    taken = 0
    for moment in moments:
        first = taken
        while taken < len(arrived) and arrived[taken].time <= moment:
            taken += 1
        yield moment, [arrival.event for arrival in arrived[first:taken]]


def truth(moments: list[int], passes: list[Pass]) -> dict[int, list[int]]:
    """How many were in each of ZONES."""
    inside: Counter[str] = Counter()
    counts = {}
    for moment, crossings in between(moments, [Arrival(one.time, one) for one in passes]):
        for one in crossings:
            inside[one.zone_id] += 1 if one.direction == "in" else -1
        counts[moment] = [inside[zone] for zone in ZONES]
    return counts
