"""The site that every benchmark counts: 200,000 people, and 10 buildings of 49 rooms each."""

import random
from datetime import date
from typing import Any, NamedTuple

PEOPLE = 200_000
BUILDINGS = 10
ROOMS_A_BUILDING = 49
PERSON_PREFIX = "S2"
PERSON_ID = PERSON_PREFIX + "%08d"
# ingest.lua is handed these formats, so they use only what Python and Lua both understand.
BUILDING_ID = "hall-%02d"
ROOM_ID = "hall-%02d-room-%02d"

# Thirty such days make ten million events.
PASSES_A_DAY = 333_334

MINUTE = 60_000
HOUR = 60 * MINUTE


class Pass(NamedTuple):
    """`time` is in milliseconds since local midnight."""

    time: int
    person_id: str
    zone_id: str
    direction: str


def parents() -> dict[str, str | None]:
    """Every zone, with its parent."""
    zones: dict[str, str | None] = {}
    for building in range(BUILDINGS):
        zones[BUILDING_ID % building] = None
        zones |= {ROOM_ID % (building, room): BUILDING_ID % building for room in range(ROOMS_A_BUILDING)}
    return zones


def buildings() -> list[str]:
    return [zone for zone, parent in parents().items() if not parent]


def rooms() -> list[str]:
    return [zone for zone, parent in parents().items() if parent]


def settings(timezone: str) -> dict[str, Any]:
    zones = {zone: {"parent_id": parent} if parent else {} for zone, parent in parents().items()}
    return {"timezone": timezone, "zones": zones}


def as_json(timestamp: str, person_id: str, zone_id: str, direction: str) -> str:
    return (
        f'{{"timestamp":"{timestamp}","person_id":"{person_id}",'
        f'"zone_id":"{zone_id}","direction":"{direction}"}}'
    )


def clock(time: int) -> str:
    return "%02d:%02d:%02d" % (time // HOUR, time // MINUTE % 60, time // 1000 % 60)


def visit(person: int, chance: random.Random) -> list[Pass]:
    """Someone enters a building, sits in up to three of its rooms, and leaves, all before 23:00.

    One in five leaves a room without a swipe, and 3 in 100 the building, so some stays expire.
    """

    def between(low: int, high: int) -> int:
        return low + int(chance.random() * (high - low))

    person_id = PERSON_ID % person
    building = between(0, BUILDINGS)
    time = int(chance.triangular(7 * HOUR, 17 * HOUR, 9 * HOUR))
    passes = [Pass(time, person_id, BUILDING_ID % building, "in")]
    for _ in range(between(0, 4)):
        room_id = ROOM_ID % (building, between(0, ROOMS_A_BUILDING))
        time += between(MINUTE, 10 * MINUTE)
        passes.append(Pass(time, person_id, room_id, "in"))
        time += between(20 * MINUTE, 100 * MINUTE)
        if chance.random() < 0.8:
            passes.append(Pass(time, person_id, room_id, "out"))
    if chance.random() < 0.97:
        passes.append(Pass(time + between(MINUTE, 15 * MINUTE), person_id, BUILDING_ID % building, "out"))
    return passes


def passes_of(day: date, count: int) -> list[Pass]:
    """A day's `count` passes in time order, all distinct, and the same whenever it is asked."""
    chance = random.Random(day.toordinal())
    passes: list[Pass] = []
    for person in chance.sample(range(PEOPLE), min(PEOPLE, count)):
        passes += visit(person, chance)
        if len(passes) >= count:
            return sorted(passes[:count], key=lambda one: one.time)
    raise ValueError(f"{PEOPLE} people do not make {count} passes in a day")
