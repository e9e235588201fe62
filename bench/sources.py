"""How fast each source drains a backlog, beside a consumer that only acknowledges."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path
from statistics import median
from typing import Any

import backlogs
import campus
from figures import Figure
from processes import built, output_of, wait_until
from server import serving
from trial import Trial, VoidRun, progress

MESSAGES = 200_000
BROKERS = {
    "Kafka's mock": backlogs.kafka,
    "RabbitMQ": backlogs.amqp,
    "Mosquitto": backlogs.mqtt,
    "a Redis stream": backlogs.redis_stream,
    "a Redis list": backlogs.redis_list,
}
# Either will do.
LEAST_RATIO = 0.5
AMPLE_RATE = 100_000


def entries(number: int) -> list[str]:
    """Of the last minutes, and one to a message, which costs a source the most."""
    rooms = campus.rooms()
    began = datetime.now(timezone.utc) - timedelta(milliseconds=number)
    times = ((began + timedelta(milliseconds=n)).isoformat(timespec="milliseconds") for n in range(number))
    return [
        campus.as_json(time, campus.PERSON_ID % (n % campus.PEOPLE), rooms[n % len(rooms)], "in")
        for n, time in enumerate(times)
    ]


def drain(trial: Trial, folder: Path, url: str, size: int) -> float:
    """Events a second, by the server's own clock from the first batch that is seen to the last."""
    with serving(trial.binary, folder) as server:
        server.create_site(campus.settings("UTC"))
    with serving(trial.binary, folder, ["--source", f"{url}&site=campus"]) as server:
        seen: list[dict[str, Any]] = []

        def drained() -> bool:
            (source,) = server.request("GET", "/v1/sources")["sources"]
            if source["messages"]:
                seen.append(source)
            return bool(source["messages"] >= size)

        wait_until(drained, f"the backlog of {url}", backlogs.PATIENCE_SECONDS, interval=0.02)
        if server.journal_size() != size:
            raise VoidRun(f"the journal has {server.journal_size()} of {size} events: {seen[-1]}")
    first, last = (datetime.fromisoformat(each["last_message_at"]) for each in (seen[0], seen[-1]))
    if first == last:
        raise VoidRun("the backlog was gone too soon to be timed; raise --scale")
    return float((size - seen[0]["messages"]) / (last - first).total_seconds())


def measure(trial: Trial) -> Iterator[Figure]:
    acknowledger, size = built("acknowledger"), round(MESSAGES * trial.scale)
    for kind, (name, fill) in enumerate(BROKERS.items()):
        progress(f"sources: filling {name}")
        rounds = []
        with ExitStack() as stack:
            urls = iter(fill(stack, entries(size), [f"reader-{n}" for n in range(2 * trial.rounds)]))
            # In turns, so that a machine whose speed drifts does so for both sides.
            for number in range(1, trial.rounds + 1):
                bare = size / float(output_of([acknowledger, next(urls), size], backlogs.PATIENCE_SECONDS))
                own = drain(trial, trial.folder / f"{kind}-{number}", next(urls), size)
                progress(f"sources, round {number}: {name}, {own:,.0f} events/s beside {bare:,.0f}")
                rounds.append((bare, own))
        bare, own = (median(rates) for rates in zip(*rounds))
        ample = own >= AMPLE_RATE
        yield Figure(f"{name}: only acknowledging", bare, "messages/s")
        yield Figure(f"{name}: a source", own, "events/s", at_least=AMPLE_RATE if ample else None)
        yield Figure(f"{name}: ratio", own / bare, "x", at_least=None if ample else LEAST_RATIO)
