"""Fixtures for scripts/test-install. One build from source serves every test."""

import os
import pathlib
import shutil
import tempfile

import pytest

pytest.register_assert_rewrite("demo", "machine")

from demo import check_demo  # noqa: E402
from machine import bootstrap, output_of  # noqa: E402

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD_SECONDS = 2 * 3600


@pytest.fixture(scope="session")
def bare():
    """Never changed: tests work on copies beside it."""
    # Not /tmp, which may be small or refuse devices.
    with tempfile.TemporaryDirectory(prefix="headcount-machines-", dir="/var/tmp") as folder:
        yield bootstrap(pathlib.Path(folder) / "bare")


@pytest.fixture(scope="session")
def builder(bare):
    """A bare machine that was given a clone in /root/headcount, and then ran the demo with scripts/run."""
    machine = bare.copy(bare.root.with_name("builder"))
    assert machine.run("type -p git cmake g++ node python3 sudo || true") == ""
    output_of("git", "clone", ROOT.as_uri(), machine.path("/root/headcount"))
    if jobs := os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL"):
        machine.variables = machine.variables | {"CMAKE_BUILD_PARALLEL_LEVEL": jobs}
    if cache := os.environ.get("HEADCOUNT_CCACHE"):
        os.makedirs(cache, exist_ok=True)
        machine.flags.append(f"--bind={os.path.abspath(cache)}:/root/.cache/ccache")
    check_demo(machine, "/root/headcount/scripts/run", patience=BUILD_SECONDS)
    return machine


@pytest.fixture(scope="session")
def deb(request, bare):
    """$HEADCOUNT_DEB, or what scripts/package makes on the builder."""
    if given := os.environ.get("HEADCOUNT_DEB"):
        return given
    builder = request.getfixturevalue("builder")
    return shutil.copy(builder.path(builder.run("/root/headcount/scripts/package")), bare.root.parent)


@pytest.fixture
def machine(bare, deb):
    """A bare machine with the package's file, not yet installed, as /root/headcount.deb."""
    machine = bare.copy(bare.root.with_name("target"))
    machine.put(deb, "/root/headcount.deb")
    machine.run("apt-get update")
    yield machine
    shutil.rmtree(machine.root)
