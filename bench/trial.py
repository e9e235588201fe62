"""What each part of the benchmark is given, and how it speaks up before its figures are ready."""

import sys
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent


@dataclass(frozen=True)
class Trial:
    """`folder` is empty, belongs to the part, and is removed after it."""

    binary: Path
    folder: Path
    rounds: int
    seconds: int
    scale: float
    # Events a request, for each load that is wanted.
    batches: tuple[int, ...]
    # Those of the part's cases that are wanted, if it has any.
    cases: tuple[str, ...]
    # An earlier release, for a part that compares with one.
    before: Path | None = None

    @property
    def long_seconds(self) -> int:
        """For a load that must meet the server's background work too."""
        return 4 * self.seconds


class VoidRun(Exception):
    """The work was not done as asked, so its time would mean nothing."""


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
