"""Ten million people inside one embedded server: its memory, its ingest and its restart."""

import time
from collections.abc import Iterator
from statistics import mean

import campus
import ingest
import loads
from figures import MIB, Figure
from server import Server, serving
from trial import Trial, VoidRun, progress

PEOPLE = 10_000_000
BATCH = 500
# The duplicate filter lets go after 10 seconds.
IDLE_SECONDS = 12
BUSY_CORES = 0.5
LONGEST_WAIT_SECONDS = 120
MOST_BYTES_EACH = 100
LEAST_RATIO = 0.5


def check_count(server: Server, inside: int) -> None:
    occupancy = server.get("occupancy")
    if occupancy["count"] != inside or occupancy["stale"]:
        raise VoidRun(f"{inside} people are inside, but the server says {str(occupancy)[:300]}")


def memory_at_rest(server: Server) -> int:
    """History stores a slice of so many events once its minute is over, and a checkpoint follows."""
    time.sleep(60 - time.time() % 60)
    server.settle()
    quiet = 0
    for _ in range(LONGEST_WAIT_SECONDS):
        before = server.cpu_seconds()
        time.sleep(1)
        quiet = quiet + 1 if server.cpu_seconds() - before < BUSY_CORES else 0
        if quiet == IDLE_SECONDS:
            break
    return server.memory()


def usual_rate(trial: Trial) -> float:
    rate = ingest.load_fresh_server(trial, BATCH, trial.long_seconds).events_a_second
    progress(f"crowd: {rate:,.0f} events/s with {campus.PEOPLE:,} people")
    return rate


def measure(trial: Trial) -> Iterator[Figure]:
    crowd, folder = loads.Crowd(people=round(PEOPLE * trial.scale)), trial.folder / "crowd"
    name = f"{crowd.people:,} people"
    # Before and after, since the machine's speed may drift meanwhile.
    usual_rates = [usual_rate(trial)]

    with serving(trial.binary, folder) as server:
        server.create_site(campus.settings("UTC"))
        started = time.perf_counter()
        loads.let_everyone_in(server, crowd)
        progress(f"crowd: {name} went in within {time.perf_counter() - started:.0f} s")
        each = memory_at_rest(server) / crowd.people
        check_count(server, crowd.people)
        progress(f"crowd: {each:.0f} bytes each")
        yield Figure(f"{name} inside: resident memory", each, "bytes each", at_most=MOST_BYTES_EACH)
        yield Figure(f"{name} inside: peak memory", server.memory("VmHWM") / MIB, "MiB")

        load = ingest.load_server(server, crowd, BATCH, trial.long_seconds)
        progress(f"crowd: {load.events_a_second:,.0f} events/s with {name}")
        yield Figure(f"{name}, {BATCH} a request", load.events_a_second, "events/s")
        yield Figure(f"{name}, {BATCH} a request: p99", load.p99_ms, "ms")
        yield Figure(f"{name}, {BATCH} a request: pending after", load.pending_seconds, "s")
        yield Figure("after that load: resident memory", memory_at_rest(server) / crowd.people, "bytes each")
        yield Figure("after that load: peak memory", server.memory("VmHWM") / MIB, "MiB")
        inside = server.get("occupancy")["count"]
        server.kill()

    usual_rates.append(usual_rate(trial))
    yield Figure(f"{campus.PEOPLE:,} people, {BATCH} a request", mean(usual_rates), "events/s")
    yield Figure(f"{name}: ratio", load.events_a_second / mean(usual_rates), "x", at_least=LEAST_RATIO)

    for stop in ("kill -9", "SIGTERM"):
        with serving(trial.binary, folder) as server:
            check_count(server, inside)
            yield Figure(f"start-up after {stop}", server.startup_seconds, "s")
            server.terminate()
