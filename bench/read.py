"""Reading one zone's count, as a ratio to a Beast server that does nothing."""

from collections.abc import Iterator
from statistics import median

import campus
import loads
from cohort import Cohort
from figures import Figure
from processes import built, free_port, running, wait_for_port
from server import SITE, serving
from trial import Trial, VoidRun, progress

LEAST_RATIO = 0.8


def measure(trial: Trial) -> Iterator[Figure]:
    program, port, rooms = built("idle_server"), free_port(), campus.rooms()
    path = f"{SITE}/occupancy?zone_id={rooms[0]}"
    with (
        serving(trial.binary, trial.folder) as server,
        running([program, port], trial.folder / "idle.log") as idle,
    ):
        wait_for_port(idle, port, timeout=10)
        server.create_site(campus.settings("UTC"))
        loads.let_everyone_in(server, loads.Crowd(), rooms)
        server.settle()
        inside = sum(person % Cohort.SIZE % len(rooms) == 0 for person in range(campus.PEOPLE))

        rounds = []
        # In turns, so that a machine whose speed drifts does so for both sides.
        for number in range(1, trial.rounds + 1):
            bare = loads.requests_a_second(server.key, trial.seconds, f"http://127.0.0.1:{port}{path}")
            own = loads.requests_a_second(server.key, trial.seconds, server.url + path)
            if (reply := server.request("GET", path))["count"] != inside or reply["stale"]:
                raise VoidRun(f"{inside} people are in {rooms[0]}, but the server says {reply}")
            progress(f"read, round {number}: {own:,.0f} requests/s beside {bare:,.0f}")
            rounds.append((bare, own))

    bare, own = (median(rates) for rates in zip(*rounds))
    name = f"one room's count, {loads.CONNECTIONS} connections"
    yield Figure("a Beast server that does nothing", bare, "requests/s")
    yield Figure(name, own, "requests/s")
    yield Figure(f"{name}: ratio", own / bare, "x", at_least=LEAST_RATIO)
