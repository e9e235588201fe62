"""Simulated lecture halls and an all-night library, as they really are and as door counters see them.

Times are seconds since the midnight that starts the first Monday.
"""

import json
import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from school import DAY, HOUR, MINUTE

MONDAY = datetime(2023, 1, 9, tzinfo=timezone.utc)
WEEK = 7 * DAY


class Visit(NamedTuple):
    start: float
    end: float


class Truth:
    def __init__(self, visits: list[Visit]) -> None:
        self._starts = sorted(visit.start for visit in visits)
        self._ends = sorted(visit.end for visit in visits)

    def inside(self, time: float) -> int:
        return bisect_right(self._starts, time) - bisect_right(self._ends, time)


def timestamp(time: float) -> str:
    return (MONDAY + timedelta(seconds=time)).isoformat()


def crossing(time: float, zone_id: str, device_id: str, came: int, went: int) -> str:
    fields = {"timestamp": timestamp(time), "zone_id": zone_id, "device_id": device_id}
    return json.dumps({**fields, "in": came, "out": went})


LECTURE_STARTS = [hour * HOUR + 15 * MINUTE for hour in (8, 10, 12, 14, 16)]
LECTURE = 90 * MINUTE


def lectures(weeks: int, seats: int, dice: random.Random) -> tuple[list[Visit], list[int]]:
    """A hall's visits under a weekly timetable, and a moment within each lecture."""
    timetable = {
        day * DAY + start: dice.uniform(0.25, 0.9) * seats
        for day in range(5) for start in LECTURE_STARTS if dice.random() < 0.65
    }
    visits, moments = [], []
    for week in range(weeks):
        for offset, enrolled in timetable.items():
            start = week * WEEK + offset
            moments.append(start + dice.randrange(10 * MINUTE, LECTURE - 10 * MINUTE))
            for _ in range(round(enrolled * dice.uniform(0.7, 1.1))):
                came = start + dice.gauss(-5, 4) * MINUTE
                went = start + LECTURE + dice.expovariate(1 / 2) * MINUTE
                # One in five steps out in the break.
                pause = start + dice.uniform(44, 46) * MINUTE
                back = pause + dice.uniform(3, 10) * MINUTE
                stays = dice.random() >= 0.2
                visits += [Visit(came, went)] if stays else [Visit(came, pause), Visit(back, went)]
    return visits, moments


def through_two_doors(visits: list[Visit], zone_id: str, dice: random.Random) -> Iterator[str]:
    """One crossing in ten is missed or doubled. Each day, each door leans its own way in each direction."""
    leanings: dict[tuple[int, str, bool], float] = {}
    for time, inward in sorted([(one.start, True) for one in visits] + [(one.end, False) for one in visits]):
        door = f"{zone_id}-{'front' if dice.random() < 0.7 else 'back'}"
        missed = 0.05 + leanings.setdefault((int(time // DAY), door, inward), dice.gauss(0, 0.015))
        luck = dice.random()
        if seen := 1 if luck >= 0.1 else 0 if luck < missed else 2:
            yield crossing(time, zone_id, door, seen * inward, seen * (not inward))


class Season(NamedTuple):
    weeks: int
    # Against an ordinary week of term: the visits of its first and last weeks, those at night, and a stay.
    first: float
    last: float
    nights: float = 1
    stays: float = 1


HALF_YEAR = [
    Season(10, 0.8, 1.1),  # A term.
    Season(3, 0.35, 0.45, nights=0.6),  # A break.
    Season(5, 1.0, 1.25, nights=1.3),  # A term.
    Season(4, 1.5, 1.2, nights=2, stays=1.25),  # Exams.
    Season(4, 0.25, 0.2, nights=0.4),  # A vacation.
]
VISITS_A_DAY = 4000
BY_WEEKDAY = [1, 1, 0.97, 0.95, 0.78, 0.5, 0.62]
# Arrivals in each hour of the day, in percent. Weekends start later.
ON_WEEKDAYS = [0.9, 0.5, 0.25, 0.12, 0.08, 0.1, 0.3, 1, 4, 7.5, 8.5, 9, 9.5, 10.5, 9.5, 8, 6.5, 5.5, 5, 4.5,
               3.6, 2.6, 1.8, 1.3]
AT_WEEKENDS = [1.1, 0.6, 0.3, 0.15, 0.1, 0.1, 0.2, 0.5, 1.5, 4, 7, 9, 10, 10.5, 10, 9, 8, 7, 6, 5, 4, 3,
               2, 1.4]


def library(half_years: int, scale: float, dice: random.Random) -> list[Visit]:
    """Beside its seasons, its level wanders by 8% from week to week and 10% from day to day.

    Each quarter of a day differs by a further 8%. Three visits in ten are errands of a quarter of an hour,
    and the others last about two and a half hours.
    """
    visits: list[Visit] = []
    day, of_week, of_day = 0, 0.0, 0.0
    for season in HALF_YEAR * half_years:
        for week in range(season.weeks):
            of_week = 0.6 * of_week + dice.gauss(0, 0.08)
            level = season.first + (season.last - season.first) * week / (season.weeks - 1)
            for weekday, share in enumerate(BY_WEEKDAY):
                of_day = 0.3 * of_day + dice.gauss(0, 0.1)
                of_quarter = [dice.gauss(0, 0.08) for _ in range(4)]
                for hour, percent in enumerate(ON_WEEKDAYS if weekday < 5 else AT_WEEKENDS):
                    rate = VISITS_A_DAY * scale * level * share * percent / 100
                    rate *= math.exp(of_week + of_day + of_quarter[hour // 6])
                    rate *= season.nights if hour >= 20 or hour < 6 else 1
                    visits += arrivals(day * DAY + hour * HOUR, rate, season.stays, dice)
                day += 1
    return visits


def arrivals(hour: int, rate: float, stays: float, dice: random.Random) -> Iterator[Visit]:
    time = float(hour)
    while (time := time + dice.expovariate(rate / HOUR)) < hour + HOUR:
        errand = dice.random() < 0.3
        hours = dice.expovariate(4) if errand else min(14, 2.5 * stays * dice.lognormvariate(0, 0.6))
        yield Visit(time, time + hours * HOUR)


def through_gates(visits: list[Visit], missed_in: float, missed_out: float, dice: random.Random) -> list[str]:
    """The gates of the zone `library` report every five minutes."""
    def seen(times: Iterable[float], missed: float) -> Counter[int]:
        return Counter(math.ceil(time / (5 * MINUTE)) for time in times if dice.random() >= missed)

    came, went = seen((one.start for one in visits), missed_in), seen((one.end for one in visits), missed_out)
    return [crossing(n * 5 * MINUTE, "library", "gates", came[n], went[n]) for n in sorted({*came, *went})]
