"""A pytest plugin that decides on which stores a test's `server` runs.

    stores      journal       live state
    embedded    SQLite        memory
    shared      PostgreSQL    Redis
    postgres    PostgreSQL    memory
    redis       SQLite        Redis

A test runs once for each that its `stores` mark names, or else on `embedded`. HEADCOUNT_STORES=shared,
or any list with commas, overrides the marks, except for tests that are about the SQLite file itself.
"""

import os

import pytest

ALL = ("embedded", "shared", "postgres", "redis")
WITH_POSTGRES = ("shared", "postgres")
WITH_REDIS = ("shared", "redis")


def chosen():
    names = [name for name in os.environ.get("HEADCOUNT_STORES", "").split(",") if name]
    if not set(names) <= set(ALL):
        raise pytest.UsageError(f"HEADCOUNT_STORES may list only {', '.join(ALL)}")
    return names


def pytest_configure(config):
    chosen()
    config.addinivalue_line("markers", "stores(*names): the stores to run on, without HEADCOUNT_STORES")
    config.addinivalue_line("markers", "sqlite_file: about the embedded stores' file, so run on no others")


def pytest_generate_tests(metafunc):
    if "stores" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("stores")
        metafunc.parametrize("stores", chosen() or (mark.args if mark else ["embedded"]))


def pytest_collection_modifyitems(config, items):
    def fits(item):
        on_others = "stores" in item.fixturenames and item.callspec.params["stores"] != "embedded"
        return not (on_others and item.get_closest_marker("sqlite_file"))

    config.hook.pytest_deselected(items=[item for item in items if not fits(item)])
    items[:] = filter(fits, items)
