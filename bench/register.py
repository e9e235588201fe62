"""The time to add up the term of a school of 1,200, with readers and with only the teachers' marks."""

import json
from collections.abc import Iterator
from statistics import median

from figures import Figure
from school_term import Term
from server import Server, serving
from trial import Trial

FORMS = 40


def seconds_for(server: Server, trial: Trial, route: str, query: dict[str, str]) -> float:
    def once() -> float:
        server.get(route, query)
        return server.reply_seconds

    return median(once() for _ in range(trial.rounds))


def measure_school(trial: Trial, name: str, readers: bool) -> Iterator[Figure]:
    with serving(trial.binary, trial.folder / name) as server:
        server.create_site({})

        def call(method: str, route: str, body: object) -> None:
            server.request(method, server.site + route, None if body is None else json.dumps(body))

        term = Term(call, forms=max(2, round(FORMS * trial.scale)), readers=readers)
        term.run()
        server.settle()
        totals = server.get("attendance/totals", term.window)
        yield Figure(f"{name}: events", term.events_sent, "")
        yield Figure(f"{name}: marks", term.marks_sent, "")
        yield Figure(f"{name}: attendance", 100 * totals["rate"], "%")
        yield Figure(f"{name}: pupils with a wrong figure", len(term.misjudged(totals)), "", at_most=0)
        whole = seconds_for(server, trial, "attendance/totals", term.window)
        yield Figure(f"{name}: the term's totals", whole, "s", at_most=2)
        calendar = seconds_for(server, trial, "attendance", term.window | {"person_id": "p00000"})
        yield Figure(f"{name}: one pupil's term", calendar, "s")
        one = seconds_for(server, trial, "attendance", {"class": "f0-mon-0", "date": str(term.days[-5])})
        yield Figure(f"{name}: one register", one * 1000, "ms")


def measure(trial: Trial) -> Iterator[Figure]:
    yield from measure_school(trial, "readers", True)
    yield from measure_school(trial, "marks", False)
