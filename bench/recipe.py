"""The baseline: recipe.lua, called once per event on a Redis with no HTTP in front and no disk behind."""

import csv
from pathlib import Path

import campus
from processes import free_port, output_of, running, wait_for_port
from trial import BENCH, VoidRun

CALLS = 200_000
CONNECTIONS = 50
MARKER_SECONDS = 18 * 3600


def version() -> str:
    words = output_of(["redis-server", "--version"], timeout=10).split()
    return next(word.removeprefix("v=") for word in words if word.startswith("v="))


def events_a_second(folder: Path) -> float:
    """One run, on a Redis of its own."""
    port = str(free_port())
    address = ["-h", "127.0.0.1", "-p", port]

    def redis(*command: str) -> str:
        return output_of(["redis-cli", *address, *command], timeout=10).strip()

    serve = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "no"]
    with running(serve, folder / "redis.log") as process:
        wait_for_port(process, int(port), timeout=10)
        script = redis("SCRIPT", "LOAD", (BENCH / "recipe.lua").read_text())
        load = ["-c", str(CONNECTIONS), "-n", str(CALLS), "-r", str(campus.PEOPLE), "--csv"]
        call = ["EVALSHA", script, "2", "person:__rand_int__", "count", str(MARKER_SECONDS)]
        results = output_of(["redis-benchmark", *address, *load, *call], timeout=120)
        count, keys = redis("GET", "count"), int(redis("DBSIZE"))
        if count != str(keys - 1):
            raise VoidRun(f"the recipe's counter is {count or 'missing'} beside {keys} keys")
    return float(next(csv.DictReader(results.splitlines()))["rps"])
