"""The baseline: recipe.lua, called once per event on a Redis with no HTTP in front and no disk behind."""

from pathlib import Path

import campus
from redis_server import serving_redis
from trial import BENCH, VoidRun

CALLS = 200_000
CONNECTIONS = 50
MARKER_SECONDS = 18 * 3600


def events_a_second(folder: Path) -> float:
    """One run, on a Redis of its own."""
    with serving_redis(folder) as redis:
        script = redis.ask("SCRIPT", "LOAD", (BENCH / "recipe.lua").read_text())
        call = ["EVALSHA", script, "2", "person:__rand_int__", "count", str(MARKER_SECONDS)]
        rate = redis.benchmark("-c", CONNECTIONS, "-n", CALLS, "-r", campus.PEOPLE, *call)
        count, keys = redis.ask("GET", "count"), int(redis.ask("DBSIZE"))
        if count != str(keys - 1):
            raise VoidRun(f"the recipe's counter is {count or 'missing'} beside {keys} keys")
    return rate
