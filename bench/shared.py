"""Shared mode: ingest beside the recipe, and what a deployment is sized by."""

import json
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from statistics import median

import campus
import ingest
import recipe
from engines import Postgres
from figures import Figure
from processes import output_of, wait_until
from redis_server import Redis, serving_redis
from server import SITE, Server, serving
from trial import BENCH, Trial, VoidRun, progress

CROWD = 1_000_000
NODES = 3
SITES = 200


@dataclass(frozen=True)
class Deployment:
    nodes: list[Server]
    redis: Redis
    postgres: Postgres
    database: str

    def journal_bytes(self) -> int:
        ((size,),) = self.postgres.sql("SELECT pg_total_relation_size('headcount.blocks')", self.database)
        return int(size)


@contextmanager
def deployed(trial: Trial, nodes: int) -> Iterator[Deployment]:
    """PostgreSQL has its default settings, so each commit is synced."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=trial.folder)))
        postgres = stack.enter_context(Postgres())
        if output_of(["df", "--output=fstype", postgres.folder], timeout=10).split()[-1] == "tmpfs":
            raise VoidRun("PostgreSQL's files would be in memory; set TMPDIR to a folder on a disk")
        redis = stack.enter_context(serving_redis(folder))
        database = postgres.new_database()
        stores = ["--db", database, "--redis", f"redis://127.0.0.1:{redis.port}"]
        servers = [stack.enter_context(serving(trial.binary, folder / str(n), stores)) for n in range(nodes)]
        servers[0].create_site(campus.settings("UTC"))
        yield Deployment(servers, redis, postgres, database)


def load(trial: Trial, nodes: int, batch: int) -> tuple[float, float, float]:
    """Events a second, the p99 in ms, and the journal's bytes an event. The nodes all write to one site."""
    crowds = [ingest.Crowd(f"S{node}%08d", campus.PEOPLE // nodes) for node in range(nodes)]
    with deployed(trial, nodes) as deployment, ThreadPoolExecutor(nodes) as pool:
        first = deployment.nodes[0]
        before = sum(ingest.let_everyone_in(first, crowd) for crowd in crowds)
        first.settle()
        size = deployment.journal_bytes()
        connections = ingest.CONNECTIONS // nodes
        results = list(pool.map(
            lambda node, crowd: ingest.run_wrk(node, batch, trial.seconds, crowd, connections),
            deployment.nodes, crowds,
        ))
        first.settle()
        stored = ingest.check_journal(first, before, results)
        if first.request("POST", f"{SITE}/reconcile")["difference"] or first.get("alerts")["alerts"]:
            raise VoidRun(f"live state did not keep up: {first.get('alerts')}")
        rate = sum(result["accepted"] / result["seconds"] for result in results)
        return rate, max(result["p99_ms"] for result in results), (deployment.journal_bytes() - size) / stored


def measure_ingest(trial: Trial) -> Iterator[Figure]:
    recipe_rates = []
    loads: dict[tuple[int, int], list[tuple[float, float, float]]] = {
        (nodes, batch): [] for nodes in (1, NODES) for batch in (1, 500)
    }
    for number in range(1, trial.rounds + 1):
        recipe_rates.append(recipe.events_a_second(trial.folder))
        for (nodes, batch), rounds in loads.items():
            rounds.append(load(trial, nodes, batch))
            progress(f"shared, round {number}: {batch} a request to {nodes}, {rounds[-1][0]:,.0f} events/s")

    baseline = median(recipe_rates)
    yield Figure("the recipe", baseline, "events/s")
    for (nodes, batch), rounds in loads.items():
        name = f"{batch} a request, {'one node' if nodes == 1 else f'{nodes} nodes on one site'}"
        rate, p99, size = (median(each[column] for each in rounds) for column in range(3))
        yield Figure(name, rate, "events/s", at_least=10_000 if (nodes, batch) == (1, 1) else None)
        yield Figure(f"{name}: ratio", rate / baseline, "x the recipe",
                     at_least=1 if (nodes, batch) == (1, 500) else None)
        yield Figure(f"{name}: p99", p99, "ms")
        yield Figure(f"{name}: journal", size, "bytes an event")


def requests_a_second(trial: Trial, *arguments: str | int | Path) -> float:
    flags = ["--threads", "1", "--connections", str(ingest.CONNECTIONS), "--duration", str(trial.seconds)]
    output = output_of(["wrk", *flags, *arguments], timeout=trial.seconds + 60)
    rate = re.search(r"^Requests/sec:\s+([\d.]+)$", output, re.MULTILINE)
    if not rate or "Non-2xx" in output or "Socket errors" in output:
        raise VoidRun(f"not every request was answered with 200:\n{output}")
    return float(rate[1])


def measure_many_sites(trial: Trial) -> Iterator[Figure]:
    with deployed(trial, 1) as deployment:
        (node,) = deployment.nodes
        for site in range(SITES):
            node.request("PUT", f"/v1/sites/school-{site}", "{}")
        name = f"1 a request, one node, {SITES} sites"
        rate = requests_a_second(trial, "--script", BENCH / "many_sites.lua", node.url, "--", SITES)
        yield Figure(name, rate, "events/s")
        query = "SELECT sum(events) FROM headcount.blocks"
        ((stored,),) = deployment.postgres.sql(query, deployment.database)
        yield Figure(f"{name}: journal", deployment.journal_bytes() / int(stored), "bytes an event")


def used_memory(redis: Redis) -> int:
    """Without the buffers of connections, which come and go."""
    info = dict(line.split(":", 1) for line in redis.ask("INFO", "memory").splitlines() if ":" in line)
    return int(info["used_memory"]) - int(info["mem_clients_normal"])


def peak_megabytes(node: Server) -> float:
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure_crowd(trial: Trial) -> Iterator[Figure]:
    people = int(CROWD * trial.scale)
    with deployed(trial, 1) as deployment:
        (node,) = deployment.nodes
        empty = used_memory(deployment.redis)
        now = datetime.now(timezone.utc).isoformat()
        rooms = [zone for zone, parent in campus.parents().items() if parent]
        places = ((campus.PERSON_ID % number, rooms[number % len(rooms)]) for number in range(people))
        node.send(campus.as_json(now, person, room, "in") for person, room in places)
        node.settle()
        name = f"{people:,} people inside"
        used = used_memory(deployment.redis) - empty
        yield Figure(f"{name}: Redis", used / people, "bytes each", at_most=115)

        target = f"{node.url}{SITE}/occupancy?zone_id={rooms[0]}"
        yield Figure(f"{name}: one zone's count", requests_a_second(trial, target), "reads/s")
        node.get("people")
        yield Figure(f"{name}: a page of people", node.reply_seconds, "s")
        node.request("POST", f"{SITE}/events", json.dumps({"zone_id": "empty", "present": []}))
        yield Figure(f"{name}: a roll call", node.reply_seconds, "s")

        def repaired() -> bool:
            alerts, occupancy = node.get("alerts")["alerts"], node.get("occupancy")
            return bool(alerts) and not occupancy["stale"] and occupancy["count"] == people

        started = time.perf_counter()
        deployment.redis.ask("FLUSHALL")
        wait_until(repaired, "the repair", 120, interval=0.05)
        yield Figure(f"{name}: from a flush to its repair", time.perf_counter() - started, "s")
        yield Figure(f"{name}: the node's peak memory", peak_megabytes(node), "MiB")


def measure(trial: Trial) -> Iterator[Figure]:
    yield from measure_ingest(trial)
    yield from measure_many_sites(trial)
    yield from measure_crowd(trial)
