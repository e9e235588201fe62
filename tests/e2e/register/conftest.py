"""A small school whose server lives at a fixed date."""

import pytest

from clocks import Clock

pytest.register_assert_rewrite("small_school")

from small_school import found, moment  # noqa: E402 (see the conftest.py above this one)


@pytest.fixture
def clock(shifting_library, tmp_path):
    """It starts on Thursday 14 March 2024, at 06:00."""
    clock = Clock(shifting_library, tmp_path / "clock")
    clock.set_to(moment("06:00"))
    return clock


@pytest.fixture
def today(serve, clock):
    """The school on that morning."""
    return found(serve(env=clock.env))


@pytest.fixture
def school(server):
    """The school long after March 2024."""
    return found(server)
