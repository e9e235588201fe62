"""Presence for apps, games and fleets: a case for each thing that it must do cheaply."""

from collections.abc import Callable, Iterator

import presence_disk
import presence_renewals
import presence_rooms
import presence_sockets
from figures import Figure
from trial import Trial

CASES: dict[str, Callable[[Trial], Iterator[Figure]]] = {
    "sockets": presence_sockets.measure_memory,
    "joins": presence_sockets.measure_joins,
    "renewals": presence_renewals.measure,
    "disk": presence_disk.measure,
    "rooms": presence_rooms.measure_named,
    "counted-rooms": presence_rooms.measure_counted,
}


def measure(trial: Trial) -> Iterator[Figure]:
    for name in trial.cases:
        yield from CASES[name](trial)
