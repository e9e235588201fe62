"""Fixtures for several nodes on one PostgreSQL database and one Redis."""

import pytest

pytest.register_assert_rewrite("nodes", "probes", "replay", "traffic")

import engines  # noqa: E402 (see the conftest.py above this one)
import samples  # noqa: E402
from nodes import Deployment  # noqa: E402


@pytest.fixture
def redis(request):
    """A single server, or with an indirect parameter a "sentinel" group or a "cluster"."""
    kinds = {"single": engines.Redis, "sentinel": engines.SentinelGroup, "cluster": engines.Cluster}
    with kinds[getattr(request, "param", "single")]() as engine:
        yield engine


@pytest.fixture
def deployment(postgres, redis, serve):
    """With no node yet."""
    return Deployment(serve, postgres, redis)


@pytest.fixture
def sites(deployment):
    """One site through each of two nodes. It has the zones of samples.CAMPUS, and is mid-period."""
    deployment.start(2)
    return deployment.new_site(samples.mid_period(zones=samples.CAMPUS))
