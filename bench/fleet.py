"""Devices that send heartbeats, of which some fall silent for good and are replaced by new ones."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from cohort import Cohort

ZONES = [f"region-{number:02d}" for number in range(50)]
STEP = timedelta(minutes=4)
STEPS_A_HEARTBEAT = 90
TTL = 1.5 * STEPS_A_HEARTBEAT * STEP
# One in so many cohorts is replaced in place of its next heartbeat.
REPLACED = 10


class Fleet:
    """It moves in cohorts, which lie evenly over ZONES, so a few numbers give every count."""

    def __init__(self, devices: int) -> None:
        self.cohort = Cohort("D-", ZONES)
        self.active = list(range(devices // Cohort.SIZE))
        # When each cohort that there has ever been last sent a heartbeat, and when first.
        self.last_heard: dict[int, datetime] = {}
        self.first_heard: dict[int, datetime] = {}

    def heartbeats(self, step: int, now: datetime) -> Iterator[str]:
        """Those of one step, a cohort at a time."""
        # Midway between steps, so that no deadline races with a reading of the count.
        time = now - STEP / 2
        lap, turn = divmod(step, STEPS_A_HEARTBEAT)
        for place in range(turn, len(self.active), STEPS_A_HEARTBEAT):
            if lap and (place // STEPS_A_HEARTBEAT + turn + lap) % REPLACED == 0:
                self.active[place] = len(self.last_heard)
            number = self.active[place]
            self.last_heard[number] = time
            self.first_heard.setdefault(number, time)
            yield self.cohort.entries(number, time)

    def inside(self, now: datetime) -> int:
        return Cohort.SIZE * sum(time + TTL > now for time in self.last_heard.values())

    def figures(self, start: datetime, end: datetime) -> dict[str, int]:
        """Of a window that is over."""
        stays = [(first, self.last_heard[number] + TTL) for number, first in self.first_heard.items()]
        cohorts = {
            "entries": sum(start <= first < end for first, _ in stays),
            "expired": sum(start <= deadline < end for _, deadline in stays),
            "unique": sum(first < end and start < deadline for first, deadline in stays),
        }
        return {name: Cohort.SIZE * number for name, number in cohorts.items()}
