"""A server after a day of a million short matches, against one with the same settings that had none."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta, timezone
from statistics import median

import campus
from clock import Clock
from figures import MIB, Figure
from server import Server, serving
from trial import Trial, VoidRun, progress

ROOMS = 1_000_000
PLAYERS = 3
# Both servers have so many rooms in play at the end, so that `occupancy` has something to list.
LIVE_ROOMS = 100
START = datetime(2025, 3, 3, tzinfo=timezone.utc)
MINUTE = timedelta(minutes=1)
MINUTES = 24 * 60
MATCH_MINUTES = 5
REST_SECONDS = 120
READINGS = 1_000
# An empty std::string takes as much, so a server that keeps even the ids of its finished rooms misses this.
MOST_BYTES_A_ROOM = 32
MOST_TIME_RATIO = 1.25

SETTINGS = {
    "timezone": "UTC",
    "zones": {"matches": {}, "match-*": {"parent_id": "matches", "capacity": 10, "max_stay": "1h"}},
}


Events = Callable[[Iterable[int], datetime, str], Iterator[str]]


def passes(rooms: Iterable[int], moment: datetime, direction: str) -> Iterator[str]:
    """Of all their players, who play in no other room."""
    timestamp = moment.isoformat()
    for room in rooms:
        for player in range(room * PLAYERS, (room + 1) * PLAYERS):
            yield campus.as_json(timestamp, f"player-{player}", f"match-{room}", direction)


def numbers(rooms: Iterable[int], moment: datetime, direction: str) -> Iterator[str]:
    """From a game server that names nobody: counts for half of the rooms, and crossings for the rest."""
    for room in rooms:
        said = {"count": PLAYERS if direction == "in" else 0} if room % 2 else {direction: PLAYERS}
        place = {"zone_id": f"match-{room}", "device_id": "game"}
        yield json.dumps({"timestamp": moment.isoformat()} | place | said)


def play_day(server: Server, clock: Clock, rooms: int, events: Events) -> None:
    """Matches start evenly through the day, and the last ones end in its last minute."""
    def started_before(minute: int) -> int:
        return min(rooms, max(0, minute) * rooms // (MINUTES - MATCH_MINUTES))

    for minute in range(MINUTES):
        clock.set(now := START + minute * MINUTE)
        for first, direction in ((minute, "in"), (minute - MATCH_MINUTES, "out")):
            server.send(events(range(started_before(first), started_before(first + 1)), now, direction))
    clock.set(START + MINUTES * MINUTE)


def check_live(server: Server, live: range) -> None:
    zones = {zone["zone_id"]: zone["count"] for zone in server.fresh_occupancy()["zones"]}
    if zones != {"matches": PLAYERS * len(live)} | {f"match-{room}": PLAYERS for room in live}:
        raise VoidRun(f"{len(live)} rooms are in play, but {len(zones)} zones are listed: {str(zones)[:500]}")


def occupancy_seconds(server: Server) -> float:
    server.get("occupancy")
    return server.reply_seconds


def stats_seconds(server: Server, expected: dict[str, int]) -> float:
    window = {"from": START.isoformat(), "to": (START + MINUTES * MINUTE).isoformat()}
    stats = server.get("stats", {"zone_id": "matches", **window})
    found = [{name: bucket[name] for name in expected} for bucket in stats["buckets"]]
    if stats["pending"] or found != [expected]:
        raise VoidRun(f"the parent should have {expected}, but has {str(stats)[:500]}")
    return server.reply_seconds


def measure_named(trial: Trial) -> Iterator[Figure]:
    rooms = round(ROOMS * trial.scale)
    return measure(trial, rooms, passes, dict.fromkeys(("entries", "exits", "unique"), rooms * PLAYERS))


def measure_counted(trial: Trial) -> Iterator[Figure]:
    rooms = round(ROOMS * trial.scale)
    return measure(trial, rooms, numbers, {"footfall": (rooms + 1) // 2 * PLAYERS})


def measure(trial: Trial, rooms: int, events: Events, expected: dict[str, int]) -> Iterator[Figure]:
    """`expected` is what the parent's stats must say of the day."""
    folder = trial.folder / events.__name__
    folder.mkdir(exist_ok=True)
    clock = Clock(folder, START)
    name, live = f"{rooms:,} finished rooms, by {events.__name__}", range(rooms, rooms + LIVE_ROOMS)
    with (
        serving(trial.binary, folder / "rooms", variables=clock.variables) as busy,
        serving(trial.binary, folder / "no-rooms", variables=clock.variables) as idle,
    ):
        for server in (busy, idle):
            server.create_site(SETTINGS)
        began = time.monotonic()
        play_day(busy, clock, rooms, events)
        for server in (busy, idle):
            server.send(events(live, START + MINUTES * MINUTE, "in"))
        ended = time.monotonic()
        progress(f"presence: {name} took {ended - began:.0f} s, and history {busy.settle():.0f} s more")
        time.sleep(max(0, ended + REST_SECONDS - time.monotonic()))

        for server in (busy, idle):
            check_live(server, live)
        memory, usual_memory = busy.memory(), idle.memory()
        yield Figure("no finished rooms: resident memory", usual_memory / MIB, "MiB")
        yield Figure(f"{name}: resident memory", memory / MIB, "MiB")
        more = (memory - usual_memory) / rooms
        # Rooms that are counted by numbers linger for some minutes, which that target does not allow for.
        most = MOST_BYTES_A_ROOM if events is passes else None
        yield Figure(f"{name}: more memory", more, "bytes a room", at_most=most)
        yield Figure(f"{name}: peak memory", busy.memory("VmHWM") / MIB, "MiB")

        readings = [(occupancy_seconds(busy), occupancy_seconds(idle)) for _ in range(READINGS)]
        seconds, usual_seconds = (median(each[side] for each in readings) for side in range(2))
        yield Figure("no finished rooms: occupancy", usual_seconds * 1000, "ms")
        yield Figure(f"{name}: occupancy", seconds * 1000, "ms")
        yield Figure(f"{name}: occupancy, ratio", seconds / usual_seconds, "x", at_most=MOST_TIME_RATIO)
        yield Figure(f"{name}: the parent's stats for the day", stats_seconds(busy, expected) * 1000, "ms")
