"""Fixtures for servers that have keys."""

import pytest

pytest.register_assert_rewrite("launching", "signing_in", "wire")

from launching import Bare  # noqa: E402 (see the conftest.py above this one)


@pytest.fixture
def locked(make_server):
    """locked(*flags) starts a server that has the key "admin". Its `key` goes with every request."""

    def make(*flags, **options):
        server = make_server(*flags, start=False, **options)
        server.key = server.add_key("admin", "admin")
        server.headers = server.with_key(server.key).headers
        return server.start()

    return make


@pytest.fixture
def keys(headcount):
    """keys(server, *arguments) is what `headcount keys` prints for its database."""

    def run(server, *arguments):
        result = headcount("keys", *arguments, "--db", server.db)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def bare(binary, tmp_path):
    with Bare(binary, tmp_path) as server:
        server.place = f"127.0.0.1:{server.port}"
        yield server
