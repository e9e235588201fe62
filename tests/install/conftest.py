"""Fixtures for scripts/test-install and scripts/test-debian. One build from source serves every test."""

import contextlib
import os
import pathlib
import shutil
import tempfile

import pytest

pytest.register_assert_rewrite("demo", "machine")

from demo import check_demo  # noqa: E402
from machine import Machine, bootstrap, output_of, remove  # noqa: E402

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD_SECONDS = 2 * 3600


def pytest_addoption(parser):
    parser.addoption("--release", default="bookworm", help="the code name of the Debian to try")
    parser.addoption("--mirror", help="the URL of a Debian mirror; by default, one that apt uses here")
    parser.addoption("--folder", help="where the systems are kept for the next run")


@pytest.fixture(scope="session")
def bare(pytestconfig):
    """Never changed: tests work on copies beside it."""
    options = pytestconfig.option
    with contextlib.ExitStack() as stack:
        # Not /tmp, which may be small or refuse devices.
        folder = options.folder or stack.enter_context(
            tempfile.TemporaryDirectory(prefix="headcount-machines-", dir="/var/tmp"))
        folder = pathlib.Path(folder).resolve() / options.release
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield bootstrap(folder / "bare", options.release, options.mirror)


@pytest.fixture(scope="session")
def builder(bare):
    """A bare machine that was given a clone in /root/headcount, and then ran the demo with scripts/run.

    One that is there from an earlier run keeps its packages and its build.
    """
    machine = Machine(bare.root.with_name("builder"), bare.variables)
    clone = machine.path("/root/headcount")
    if clone.exists():
        output_of("git", "-C", clone, "fetch", ROOT.as_uri(), "HEAD")
        output_of("git", "-C", clone, "reset", "--hard", "FETCH_HEAD")
    else:
        bare.copy(machine.root)
        assert machine.run("type -p git cmake g++ node python3 sudo || true") == ""
        output_of("git", "clone", ROOT.as_uri(), clone)
    if jobs := os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL"):
        machine.variables = machine.variables | {"CMAKE_BUILD_PARALLEL_LEVEL": jobs}
    if cache := os.environ.get("HEADCOUNT_CCACHE"):
        os.makedirs(cache, exist_ok=True)
        machine.flags.append(f"--bind={os.path.abspath(cache)}:/root/.cache/ccache")
    check_demo(machine, "/root/headcount/scripts/run", patience=BUILD_SECONDS)
    return machine


@pytest.fixture(scope="session")
def packaged(builder):
    """{suffix: path} of the files that scripts/package makes on the builder."""
    made = [builder.path(line) for line in builder.run("/root/headcount/scripts/package").splitlines()]
    return {file.suffix: shutil.copy(file, builder.root.parent) for file in made}


@pytest.fixture(scope="session")
def deb(request):
    return os.environ.get("HEADCOUNT_DEB") or request.getfixturevalue("packaged")[".deb"]


@pytest.fixture(scope="session")
def archive(request):
    return os.environ.get("HEADCOUNT_ARCHIVE") or request.getfixturevalue("packaged")[".gz"]


@pytest.fixture
def target(bare):
    """A bare machine for one test."""
    machine = bare.copy(bare.root.with_name("target"))
    yield machine
    remove(machine.root)


@pytest.fixture
def machine(deb, target):
    """A bare machine with the package's file, not yet installed, as /root/headcount.deb."""
    target.put(deb, "/root/headcount.deb")
    target.run("apt-get update")
    return target
