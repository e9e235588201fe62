"""Writes millions of entries a second from Python, by filling in one text for a thousand people."""

from collections.abc import Sequence
from datetime import datetime, timezone

import campus


class Cohort:
    """A member's id is the prefix, the cohort's number in five digits, and their own in three."""

    SIZE = 1_000

    def __init__(self, prefix: str, zones: Sequence[str]) -> None:
        self.members = [
            campus.as_json(f"<T>{member:03d}Z", f"{prefix}<N>{member:03d}", zones[member % len(zones)], "in")
            for member in range(self.SIZE)
        ]
        self.everyone = ",".join(self.members)

    def entries(self, number: int, time: datetime, size: int = SIZE) -> str:
        """Its first `size` members go in, each at a microsecond of their own in the millisecond of `time`."""
        text = self.everyone if size == self.SIZE else ",".join(self.members[:size])
        millisecond = time.astimezone(timezone.utc).isoformat(timespec="milliseconds").removesuffix("+00:00")
        return text.replace("<N>", f"{number:05d}").replace("<T>", millisecond)
