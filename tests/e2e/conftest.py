"""Fixtures for tests of the built binary. No server outlives its test."""

import os
import pathlib
import signal
import subprocess
import tempfile

import pytest

import engines
import store_choice
from clocks import build_library

pytest.register_assert_rewrite("harness", "receiver", "samples", "upkeep.remains")

import harness  # noqa: E402 (its assertions show their operands only if it is registered first)
import samples  # noqa: E402
from receiver import Receiver  # noqa: E402

ROOT = pathlib.Path(__file__).resolve().parents[2]


def pytest_configure(config):
    config.pluginmanager.register(store_choice)
    # With either set, pytest explains each failed comparison by a full diff. That can take an hour for a long
    # list, and comparisons fail all the time while `eventually` polls.
    for name in ("CI", "BUILD_NUMBER"):
        os.environ.pop(name, None)
    # A shell's background job ignores SIGINT, and the programs that the tests interrupt would inherit that.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def binary():
    """The binary under test: $HEADCOUNT_BINARY, or the release build."""
    path = pathlib.Path(os.environ.get("HEADCOUNT_BINARY", ROOT / "build/release/headcount")).resolve()
    if not (path.is_file() and os.access(path, os.X_OK)):
        pytest.fail(f"{path} is not a program: run scripts/test, or set HEADCOUNT_BINARY", pytrace=False)
    return path


@pytest.fixture
def headcount(binary, tmp_path):
    """headcount(*arguments, stdin="", env=None) runs a command in tmp_path, to its end."""

    def run(*arguments, stdin="", env=None):
        return subprocess.run(
            [binary, *arguments],
            cwd=tmp_path,
            env=harness.environment(env),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run


@pytest.fixture(scope="session")
def shifting_library():
    """In a folder that PostgreSQL's user can read."""
    with tempfile.TemporaryDirectory(prefix="headcount-") as name:
        folder = pathlib.Path(name)
        folder.chmod(0o755)
        yield build_library(folder)


@pytest.fixture
def redis():
    with engines.Redis() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_of_the_run():
    # Syncing guards against a crash of the machine, which no test causes.
    with engines.Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def postgres(postgres_of_the_run):
    """A test may stop or freeze it. The next one finds it running, without this one's databases."""
    yield postgres_of_the_run
    postgres_of_the_run.reset()


@pytest.fixture
def serve(binary, tmp_path_factory):
    """serve(*flags, env=None, db=None, redis=None, start=True) gives another server each time."""
    servers = []

    def make(*flags, env=None, db=None, redis=None, start=True):
        server = harness.Server(binary, tmp_path_factory.mktemp("server"), flags, env, db, redis)
        servers.append(server)
        return server.start() if start else server

    yield make
    for server in servers:
        server.kill()
        # pytest shows this only beside a failure.
        print(f"--- end of {server.log_path}\n{server.log[-4000:]}")
    assert not [server.log_path for server in servers if server.crashed], "a server crashed"


@pytest.fixture
def start_nodes(postgres, redis, serve):
    """start_nodes(number, *flags) starts so many servers, all on one database and one Redis."""
    db = postgres.new_database()

    def start(number, *flags):
        launched = [serve(*flags, db=db, redis=redis.url, start=False).launch() for _ in range(number)]
        return [node.await_ready() for node in launched]

    return start


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture
def make_server(request, stores):
    """Like serve(), but each server gets an empty database of its own on the test's stores."""
    postgres = request.getfixturevalue("postgres") if stores in store_choice.WITH_POSTGRES else None
    redis = request.getfixturevalue("redis").url if stores in store_choice.WITH_REDIS else None
    # Last, so that the servers end before their stores.
    serve = request.getfixturevalue("serve")

    def make(*flags, db=None, **options):
        return serve(*flags, db=db or postgres and postgres.new_database(), redis=redis, **options)

    return make


@pytest.fixture
def server(make_server):
    """A running server with an empty database."""
    return make_server()


@pytest.fixture
def site(server):
    """A site with the zones of samples.CAMPUS, half way through its period."""
    return server.new_site(samples.mid_period(zones=samples.CAMPUS))
