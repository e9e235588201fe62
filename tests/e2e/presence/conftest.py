"""Fixtures for presence. On the shared stores, a test's two servers are two nodes."""

import concurrent.futures
import functools

import pytest

pytest.register_assert_rewrite("consumers", "online", "presence_model", "tabs")

import engines  # noqa: E402 (see the conftest.py above this one)
import samples  # noqa: E402
from online import ZONES  # noqa: E402
from tabs import Tab  # noqa: E402


@pytest.fixture
def make_pair(make_server, stores):
    """make_pair(*flags, **settings) gives a new deployment's site through each of two nodes.

    On stores that allow only one node, both are the same server.
    """

    def make(*flags, **settings):
        first = make_server(*flags)
        second = make_server(*flags, db=first.db) if stores == "shared" else first
        site = first.new_site(samples.mid_period(**{"zones": ZONES} | settings))
        return site, site.on(second)

    return make


@pytest.fixture
def big_postgres():
    """With room for the connections of some twenty nodes."""
    with engines.Postgres(fsync="off", max_connections=400) as server:
        yield server


@pytest.fixture
def staged(big_postgres, redis, serve):
    """staged(stores, scenarios, *arguments) starts a deployment for each scenario, for side_by_side().

    A scenario is called with the two sites that make_pair() would give, and then the arguments.
    """

    def deploy(stores):
        urls = {"db": big_postgres.new_database(), "redis": redis.url} if stores == "shared" else {}
        first = serve(**urls)
        site = first.new_site(samples.mid_period(zones=ZONES))
        return site, site.on(serve(**urls) if urls else first)

    def stage(stores, scenarios, *arguments):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            return {
                f"{scenario.__name__}[{stores}]": functools.partial(scenario, sites, *arguments)
                for scenario, sites in zip(scenarios, pool.map(deploy, [stores] * len(scenarios)))
            }

    return stage


@pytest.fixture
def sites(make_pair):
    return make_pair()


@pytest.fixture
def site(server):
    """A site with the zones of online.ZONES, half way through its period."""
    return server.new_site(samples.mid_period(zones=ZONES))


@pytest.fixture
def as_role(server, site):
    """as_role(role) gives the site with a new key that is named after that role. It locks the server."""
    return lambda role: site.on(server.with_key(server.add_key(role, role)))


@pytest.fixture
def connect():
    """Opens a Tab, which does not outlive the test."""
    opened = []

    def open_tab(*arguments, **options):
        opened.append(tab := Tab(*arguments, **options))
        return tab

    yield open_tab
    for tab in opened:
        tab.cut()
