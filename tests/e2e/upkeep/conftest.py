"""Fixtures for alerts, backups and privacy."""

import pytest

pytest.register_assert_rewrite("alerted", "receiver", "remains", "steady_load")

from receiver import Receiver  # noqa: E402 (see the conftest.py above this one)


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture
def nodes(postgres, redis, serve):
    """nodes(number, *flags) starts so many servers, all on one database and one Redis."""
    db = postgres.new_database()

    def start(number, *flags):
        launched = [serve(*flags, db=db, redis=redis.url, start=False).launch() for _ in range(number)]
        return [node.await_ready() for node in launched]

    return start
