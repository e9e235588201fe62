"""Servers that live at a fixed date, so that no test depends on the hour or the weekday of its run."""

import json

import pytest

from clocks import Clock

pytest.register_assert_rewrite("crowds", "upkeep.alerted")

from crowds import catch_up  # noqa: E402 (see the conftest.py above this one)


@pytest.fixture
def clock(shifting_library, tmp_path):
    return Clock(shifting_library, tmp_path / "clock")


@pytest.fixture
def site_at(serve, clock):
    """site_at(now, events, *flags, **settings) gives the site `default` of a new server, whose time is `now`.

    Its live counts and its history have taken in the events.
    """

    def make(now, events=(), *flags, **settings):
        clock.set_to(now)
        site = serve(*flags, env=clock.env).new_site({"reconcile_at": []} | settings, "default")
        if events:
            site.send(events)
        return catch_up(site)

    return make


@pytest.fixture
def report(headcount, tmp_path):
    """report(events, *flags, **settings) gives what `headcount report` prints."""

    def run(events, *flags, **settings):
        (tmp_path / "site.json").write_text(json.dumps(settings))
        log = json.dumps(events, default=lambda time: time.isoformat())
        done = headcount("report", "-", "--settings", "site.json", *flags, stdin=log)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
