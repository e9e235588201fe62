"""From an event to the screen that shows it, with a thousand screens open. screens.cpp does the timing."""

import json
from collections.abc import Iterator
from statistics import median

from figures import Figure
from processes import built, output_of
from server import PATIENCE_SECONDS, SITE, serving
from trial import Trial, VoidRun, progress

SCREENS = 1_000
EVENTS_A_SECOND = 10_000
LONGEST_P99 = 100


def measure(trial: Trial) -> Iterator[Figure]:
    program, seconds = built("screens"), trial.long_seconds
    screens, rate = round(SCREENS * trial.scale), round(EVENTS_A_SECOND * trial.scale)
    rounds: list[dict[str, float]] = []
    for number in range(1, trial.rounds + 1):
        with serving(trial.binary, trial.folder / str(number)) as server:
            server.create_site({"zones": {f"screen-{zone}": {} for zone in range(screens)}})
            command: list[str | int] = [str(program), server.port, SITE, screens, rate, seconds]
            output = output_of(command, seconds + PATIENCE_SECONDS, {"HEADCOUNT_KEY": server.key})
            if (stored := server.journal_size()) != rate * seconds:
                raise VoidRun(f"the journal has {stored} of {rate * seconds} events")
        rounds.append(json.loads(output))
        progress(f"screen, round {number}: a p99 of {rounds[-1]['p99_ms']:.0f} ms")

    typical = {field: median(each[field] for each in rounds) for field in rounds[0]}
    name = f"{screens:,} WebSockets, {rate:,} events/s"
    yield Figure(name, typical["messages"] / seconds, "messages/s")
    yield Figure(f"{name}: median", typical["median_ms"], "ms")
    yield Figure(f"{name}: p99", typical["p99_ms"], "ms", at_most=LONGEST_P99)
    yield Figure(f"{name}: worst", max(each["worst_ms"] for each in rounds), "ms")
