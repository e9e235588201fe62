"""Fixtures for the commands that talk to a running server."""

import json

import pytest

pytest.register_assert_rewrite("printed")


@pytest.fixture
def ask(headcount, site):
    """ask(command, *arguments, status=0, on=site) runs it against that site, and insists on the status."""

    def run(command, *arguments, status=0, on=site, stdin=""):
        done = headcount(command, "--url", on.server.url, "--site", on.id, *arguments, stdin=stdin)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def ask_json(ask):
    """The same with --format json, which gives the document."""
    return lambda *arguments, **options: json.loads(ask(*arguments, "--format", "json", **options).stdout)
