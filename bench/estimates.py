"""How near estimates and forecasts come to the truth of simulations, beside plain arithmetic."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import mean
from typing import Any

import estimates_cost
import gates
from figures import Figure
from gates import WEEK, Truth, Visit, timestamp
from school import DAY, HOUR, MINUTE
from server import Server, serving
from trial import Trial, VoidRun, progress

CASES = ("halls", "library", "forecast", "cost")
SEED = 1
HALL_SEATS = {"small": 60, "middle": 100, "large": 140, "great": 200}
HALL_WEEKS = 8
LIBRARY_END = sum(season.weeks for season in gates.HALF_YEAR) * WEEK
# By hours ahead: the most that a forecast may have of the typical day's error.
FORECAST_TARGETS = {0: None, 1: 0.35, 3: 0.5, 24: 0.7}


def filled(server: Server, site_id: str, reset: str | bool, events: Iterable[str]) -> Server:
    site = server.at(site_id)
    site.create_site({"timezone": "UTC", "reset": reset})
    site.send(events)
    site.settle()
    return site


def read(site: Server, zone_id: str, moments: Iterable[int]) -> list[dict[str, Any]]:
    return [site.get("occupancy", {"zone_id": zone_id, "at": timestamp(moment)}) for moment in moments]


def mean_error(readings: list[dict[str, Any]], form: str, truth: list[int]) -> float:
    return float(mean(abs(reading[form] - real) for reading, real in zip(readings, truth, strict=True)))


def compare(
    name: str, estimated: list[dict[str, Any]], plain: list[dict[str, Any]], truth: list[int],
    live_at_most: float, hindsight_at_most: float | None = None, held_at_least: float | None = None,
) -> Iterator[Figure]:
    baseline = mean_error(plain, "count", truth)
    yield Figure(f"{name}: really inside, mean of {len(truth)} moments", mean(truth), "people")
    yield Figure(f"{name}: error of reset = true", baseline, "people")
    for label, form, most in [("live", "as_shown", live_at_most), ("hindsight", "count", hindsight_at_most)]:
        error = mean_error(estimated, form, truth)
        yield Figure(f"{name}: {label} error", error, "people")
        yield Figure(f"{name}: {label} error, ratio", error / baseline, "x", at_most=most)
    held = mean(reading["low"] <= real <= reading["high"] for reading, real in zip(estimated, truth))
    yield Figure(f"{name}: the truth within hindsight's range", held, "of moments", at_least=held_at_least)
    yield Figure(f"{name}: that range's width", mean(one["high"] - one["low"] for one in estimated), "people")


def measure_halls(server: Server) -> Iterator[Figure]:
    dice = random.Random(SEED)
    estimated, plain, truth = [], [], []
    for hall, seats in HALL_SEATS.items():
        visits, moments = gates.lectures(HALL_WEEKS, seats, dice)
        events = list(gates.through_two_doors(visits, hall, dice))
        truth += list(map(Truth(visits).inside, moments))
        estimated += read(filled(server, hall, "auto", events), hall, moments)
        plain += read(filled(server, f"{hall}-plain", True, events), hall, moments)
    yield from compare("halls", estimated, plain, truth, 1, hindsight_at_most=0.66, held_at_least=0.75)


def leaky_gates(visits: list[Visit]) -> list[str]:
    return gates.through_gates(visits, 0.02, 0.07, random.Random(SEED + 1))


def measure_library(server: Server, visits: list[Visit]) -> Iterator[Figure]:
    # Every five hours, so that each hour of the day has its turn.
    moments, events = range(HOUR, LIBRARY_END, 5 * HOUR), leaky_gates(visits)
    estimated = read(filled(server, "library", "auto", events), "library", moments)
    plain = read(filled(server, "library-plain", True, events), "library", moments)
    yield from compare("library", estimated, plain, list(map(Truth(visits).inside, moments)), 0.25)


def measure_nights(server: Server, visits: list[Visit]) -> Iterator[Figure]:
    """Those who leave after 01:00 are the people who were inside at that time."""
    events, truth = gates.through_gates(visits, 0.02, 0, random.Random(SEED + 2)), Truth(visits)
    late = {midnight: truth.inside(midnight + HOUR) for midnight in range(DAY, LIBRARY_END, DAY)}
    late = {midnight: people for midnight, people in late.items() if people >= 100}
    yield Figure("nights on which 100 or more leave after 01:00", len(late), "nights")
    if not late:
        return
    estimated, plain = filled(server, "nights", "auto", events), filled(server, "nights-plain", True, events)
    for name, site, least in [("reset = true", plain, None), ("live", estimated, 0.75)]:
        readings = read(site, "library", (midnight + 30 * MINUTE for midnight in late))
        shown = mean(2 * reading["as_shown"] >= people for reading, people in zip(readings, late.values()))
        yield Figure(f"nights: half of them shown at 00:30, {name}", shown, "of nights", at_least=least)


def measure_forecast(server: Server, visits: list[Visit]) -> Iterator[Figure]:
    """The outcome is the hour's `average` in stats, and the hour is the one that starts so far ahead."""
    site = filled(server, "forecast", "auto", leaky_gates(visits))
    stats = site.get("stats", {"from": timestamp(0), "to": timestamp(LIBRARY_END), "by": "hour"})
    outcomes = [bucket["average"] for bucket in stats["buckets"]]
    # Every eleven hours, so that each hour of the week has its turn.
    origins = range(4 * WEEK // HOUR, len(outcomes) - 25, 11)
    errors: dict[int, list[tuple[float, float]]] = {ahead: [] for ahead in FORECAST_TARGETS}
    held: Counter[int] = Counter()
    for origin in origins:
        query = {"at": timestamp(origin * HOUR), "to": timestamp((origin + 25) * HOUR)}
        buckets = site.get("forecast", query)["buckets"]
        for ahead, pairs in errors.items():
            bucket, outcome = buckets[ahead], outcomes[origin + ahead]
            if bucket["expected"] is None:
                raise VoidRun(f"there is no forecast for {bucket['from']}")
            typical = mean(outcomes[origin + ahead - weeks * WEEK // HOUR] for weeks in range(1, 5))
            pairs.append((abs(bucket["expected"] - outcome), abs(typical - outcome)))
            held[ahead] += bucket["low"] <= outcome <= bucket["high"]
    for ahead, pairs in errors.items():
        name = f"forecast {ahead} h ahead" if ahead else "forecast of the hour that begins"
        error, baseline = (mean(side) for side in zip(*pairs))
        yield Figure(f"{name}: error of the typical day", baseline, "people")
        yield Figure(f"{name}: error", error, "people")
        yield Figure(f"{name}: ratio", error / baseline, "x", at_most=FORECAST_TARGETS[ahead])
        yield Figure(f"{name}: within the range", held[ahead] / len(origins), f"of {len(origins)} forecasts")


def measure(trial: Trial) -> Iterator[Figure]:
    with serving(trial.binary, trial.folder / "accuracy") as server:
        if "halls" in trial.cases:
            progress("estimates: the lecture halls")
            yield from measure_halls(server)
        if {"library", "forecast"} & set(trial.cases):
            visits = gates.library(1, trial.scale, random.Random(SEED))
        if "library" in trial.cases:
            progress("estimates: the library")
            yield from measure_library(server, visits)
            yield from measure_nights(server, visits)
        if "forecast" in trial.cases:
            progress("estimates: the forecast")
            yield from measure_forecast(server, visits)
    if "cost" in trial.cases:
        yield from estimates_cost.measure(trial)
