"""redkit against plain hiredis and redis-benchmark, all on one Redis, and its round trips."""

from collections.abc import Callable, Iterator
from statistics import median

from figures import Figure
from processes import built, output_of
from redis_server import serving_redis, version
from trial import Trial, progress

SECONDS = 2
PIPELINED_CALLS = 2_000_000
ROUND_TRIPS = {"limiter": ("a limiter decision", 1), "bloom": ("a Bloom lookup", 1),
               "lock": ("a lock and its unlock", 2), "local": ("a local cache hit", 0)}


def measure(trial: Trial) -> Iterator[Figure]:
    program = built("redkit_load")
    with serving_redis(trial.folder) as redis:

        def load(kind: str, threads: int) -> tuple[float, float]:
            """Operations a second, and round trips for each."""
            rate, trips = output_of([program, kind, redis.port, threads, SECONDS], timeout=120).split()
            return float(rate), float(trips)

        def compare(name: str, kind: str, threads: int, baseline_name: str, baseline: Callable[[], float],
                    target: float, unit: str = "INCR/s") -> Iterator[Figure]:
            # In turns, so that a machine whose speed drifts does so for both sides.
            rounds = [(baseline(), load(kind, threads)[0]) for _ in range(trial.rounds)]
            progress(f"redkit, {name}: " + ", ".join(f"{own / other:.2f}x" for other, own in rounds))
            other, own = (median(rates) for rates in zip(*rounds))
            yield Figure(f"{name}: {baseline_name}", other, unit)
            yield Figure(f"{name}: redkit", own, unit)
            yield Figure(f"{name}: ratio", own / other, "x", at_least=target)

        def pipelined(clients: int) -> Callable[[], float]:
            return lambda: redis.benchmark("-c", clients, "-P", 64, "-n", PIPELINED_CALLS, "INCR", "counter")

        progress(f"redkit: on Redis {version()}")
        yield from compare("one caller", "calls", 1, "hiredis", lambda: load("hiredis", 1)[0], 0.8)
        yield from compare("64 threads", "calls", 64, "hiredis", lambda: load("hiredis", 64)[0], 1.5)
        for name, callers in (("pipelines of 64, one caller", 1), ("pipelines of 64, 50 callers", 50)):
            yield from compare(name, "pipelines", callers, "redis-benchmark", pipelined(callers), 0.6)
        yield from compare("10,000 coroutines on one thread", "coroutines", 1, "64 blocking threads",
                           lambda: load("limiter", 64)[0], 2, "decisions/s")
        for kind, (name, most_trips) in ROUND_TRIPS.items():
            rate, trips = load(kind, 1)
            yield Figure(name, 1e6 / rate, "µs", at_most=1 if kind == "local" else None)
            yield Figure(f"{name}: round trips", round(trips, 2), "", at_most=most_trips)
