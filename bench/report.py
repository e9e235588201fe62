"""How fast `headcount report` reads a door log, and how its time grows with the log."""

import json
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path
from statistics import median

import campus
from figures import Figure
from processes import output_of
from trial import Trial, VoidRun, progress

SMALL_ROWS = 500_000
# The larger log then runs across a clock change.
FIRST_DAY = date(2024, 3, 25)
TIMEZONE = "Europe/Berlin"


def log_lines(passes_a_day: int) -> Iterator[str]:
    """An endless log in local time and whole seconds, as door controllers export it."""
    for age in count():
        day = FIRST_DAY + timedelta(days=age)
        day_text = day.isoformat()
        for at, person_id, zone_id, direction in campus.passes_of(day, passes_a_day):
            yield f"{day_text} {campus.clock(at)},{person_id},{zone_id},{direction}\n"


def write_log(path: Path, rows: int, passes_a_day: int) -> None:
    with path.open("w") as file:
        file.write("timestamp,person_id,zone_id,direction\n")
        file.writelines(islice(log_lines(passes_a_day), rows))


def write_settings(path: Path) -> None:
    lines = [f'timezone = "{TIMEZONE}"']
    for zone, parent in campus.parents().items():
        lines += [f"[zones.{zone}]", f'parent_id = "{parent}"' if parent else ""]
    path.write_text("\n".join(lines) + "\n")


def time_report(binary: Path, log: Path, settings: Path, rows: int) -> float:
    started = time.perf_counter()
    output = output_of([binary, "report", log, "--settings", settings, "--format", "json"], timeout=300)
    seconds = time.perf_counter() - started
    result = json.loads(output)
    if result["rows"] != rows or result["skipped"] or not any(one["entries"] for one in result["buckets"]):
        raise VoidRun(f"report did not count all {rows} rows: {output[:500]}")
    return seconds


def measure(trial: Trial) -> Iterator[Figure]:
    small = round(SMALL_ROWS * trial.scale)
    logs = {rows: trial.folder / f"{rows}.csv" for rows in (small, 10 * small)}
    settings = trial.folder / "campus.toml"
    write_settings(settings)
    for rows, log in logs.items():
        progress(f"report: writing {rows:,} rows")
        write_log(log, rows, round(campus.PASSES_A_DAY * trial.scale))

    times: dict[int, list[float]] = {rows: [] for rows in logs}
    for number in range(1, trial.rounds + 1):
        for rows, log in logs.items():
            times[rows].append(time_report(trial.binary, log, settings, rows))
            progress(f"report, round {number}: {rows:,} rows in {times[rows][-1]:.2f} s")

    for rows in logs:
        yield Figure(f"a CSV of {rows:,} rows", rows / median(times[rows]), "rows/s", at_least=500_000)
    growth = median(times[10 * small]) / median(times[small])
    yield Figure("ten times the rows", growth, "x the time", at_most=12)
