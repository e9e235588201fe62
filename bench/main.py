"""The command line of the benchmarks. Exits 1 when a target is missed, and 2 when a run is void."""

import argparse
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import accuracy
import cold_build
import crowd
import district
import estimates
import history
import ingest
import isolation
import machine
import muster
import presence
import read
import readers
import redkit_speed
import register
import report
import screen
import shared
import sizing
import soak
import sources
import triggers
from engines import EngineError
from figures import Figure, table
from trial import ROOT, Trial, VoidRun

PARTS: dict[str, Callable[[Trial], Iterator[Figure]]] = {
    "ingest": ingest.measure,
    "read": read.measure,
    "screen": screen.measure,
    "crowd": crowd.measure,
    "shared": shared.measure_one_node,
    "nodes": shared.measure_many_nodes,
    "sizing": sizing.measure,
    "district": district.measure,
    "isolation": isolation.measure_embedded,
    "isolation-shared": isolation.measure_shared,
    "readers": readers.measure,
    "presence": presence.measure,
    "sources": sources.measure,
    "history": history.measure,
    "muster": muster.measure,
    "register": register.measure,
    "report": report.measure,
    "redkit": redkit_speed.measure,
    "accuracy": accuracy.measure,
    "estimates": estimates.measure,
    "soak": soak.measure,
    "soak-day": soak.measure_first_day,
    "build": cold_build.measure,
}
ONLY_WHEN_NAMED = {"isolation-shared", "soak", "soak-day", "build"}
CASES = {
    "district": tuple(district.COMPARISONS),
    "estimates": estimates.CASES,
    "isolation": tuple(triggers.TRIGGERS),
    "isolation-shared": tuple(triggers.TRIGGERS),
    "presence": tuple(presence.CASES),
    "readers": tuple(readers.CASES),
}


def part_and_cases(text: str) -> tuple[str, tuple[str, ...]]:
    """Reads PART or PART:CASE,CASE. The cases keep the part's own order."""
    name, colon, listed = text.partition(":")
    if name not in PARTS:
        raise argparse.ArgumentTypeError(f"there is no part named {name}")
    known = CASES.get(name, ())
    wanted = listed.split(",") if colon else known
    if unknown := [case for case in wanted if case not in known]:
        raise argparse.ArgumentTypeError(
            f"{name} has no case named {unknown[0]!r}; it has {', '.join(known) or 'none'}")
    return name, tuple(case for case in known if case in wanted)


def parse_arguments() -> argparse.Namespace:
    usual = [name for name in PARTS if name not in ONLY_WHEN_NAMED]
    cases = "; ".join(f"for {name}, {' '.join(known)}" for name, known in CASES.items())
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Measures headcount and holds each figure to its target.",
        epilog="Exits 1 when a target is missed, and 2 when something could not be measured.",
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", type=part_and_cases, default=[*map(part_and_cases, usual)],
        help=f"any of {', '.join(PARTS)} (default: {' '.join(usual)}). "
             f"PART:CASE,CASE runs only some of a part's cases, which are {cases}")
    add("--binary", type=Path, required=True, help=argparse.SUPPRESS)
    add("--before", type=Path, help="an earlier release's binary, as the baseline of estimates:cost")
    add("--rounds", type=int, default=3, help="how often to repeat a measurement (default: %(default)s)")
    add("--seconds", type=int, default=5,
        help="the length of one load; a long one is four times that, and a day of the soak 72 times "
             "(default: %(default)s)")
    add("--batch", type=int, choices=ingest.BATCHES,
        help="only the loads with so many events a request, in ingest, shared and nodes")
    add("--scale", type=float, default=1.0,
        help="shrinks crowds, journals, files and the soak for a quick try; the targets are meant for 1")
    add("--scratch", type=Path, default=ROOT / "build",
        help="a folder on the disk to measure (default: build/, since /tmp may be memory)")
    arguments = parser.parse_args()

    if not (1 <= arguments.rounds <= 20 and 1 <= arguments.seconds <= 60 and 0.01 <= arguments.scale <= 1):
        parser.error("--rounds goes from 1 to 20, --seconds from 1 to 60, and --scale from 0.01 to 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    # As an exception, so that servers are stopped and files removed on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # A thousand WebSockets take more files than the usual soft limit.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    scratch = arguments.scratch.resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    hardware = machine.describe(scratch)

    figures: dict[str, list[Figure]] = {}
    faults = []
    for name, cases in arguments.parts:
        figures.setdefault(name, [])
        with tempfile.TemporaryDirectory(prefix="bench-", dir=scratch) as folder:
            trial = Trial(
                binary=arguments.binary.resolve(),
                folder=Path(folder),
                rounds=arguments.rounds,
                seconds=arguments.seconds,
                scale=arguments.scale,
                batches=(arguments.batch,) if arguments.batch else ingest.BATCHES,
                cases=cases,
                before=arguments.before and arguments.before.resolve(),
            )
            try:
                for figure in PARTS[name](trial):
                    figures[name].append(figure)
            except (VoidRun, EngineError, OSError, subprocess.TimeoutExpired) as fault:
                faults.append(f"{name} could not be measured: {fault}")

    print(hardware, table(figures), *faults, sep="\n\n")
    if faults:
        return 2
    return 1 if any(figure.missed for part in figures.values() for figure in part) else 0


if __name__ == "__main__":
    sys.exit(main())
