"""How long a newcomer waits for the binary: configuring and compiling with no cache."""

import os
import time
from collections.abc import Iterator

from figures import Figure
from processes import output_of
from trial import ROOT, Trial, progress


def measure(trial: Trial) -> Iterator[Figure]:
    # As many jobs as scripts/run would use; bench/run passes the number on.
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))
    no_cache = {"CCACHE_DISABLE": "1"}
    progress("build: compiling everything anew")
    started = time.perf_counter()
    output_of(["cmake", "-S", ROOT, "-B", trial.folder, "--preset", "release"], 300, no_cache)
    output_of(["ninja", "-C", trial.folder, "-j", jobs, "headcount"], 1800, no_cache)
    yield Figure(f"the binary from cold, {jobs} jobs", time.perf_counter() - started, "s", at_most=360)
