"""A large roster is stored in many transactions, and yet a kill leaves all of it or none."""

import concurrent.futures
import contextlib
import http.client
import sqlite3
import time

import pytest

MEMBERS = 40_000


def roster(name):
    return [{"person_id": f"p{number}", "name": name} for number in range(MEMBERS)]


def send_until_broken(site, members):
    with contextlib.suppress(OSError, http.client.HTTPException):
        site.post("roster", members)


def finds(server, query):
    with contextlib.closing(sqlite3.connect(f"file:{server.db}?mode=ro", uri=True)) as database:
        return bool(database.execute(query + " LIMIT 1").fetchall())


@pytest.mark.parametrize("has_begun", [
    pytest.param("SELECT 1 FROM staged_writes", id="while it is staged"),
    pytest.param("SELECT 1 FROM roster WHERE person_id = 'p0' AND member LIKE '%After%'", id="half applied"),
])
def test_a_kill_during_an_upload_leaves_the_old_roster_or_the_new(serve, has_begun):
    server = serve()
    site = server.site()
    site.post("roster", roster("Before"))
    with concurrent.futures.ThreadPoolExecutor() as pool:
        upload = pool.submit(send_until_broken, site, roster("After"))
        while not upload.done() and not finds(server, has_begun):
            time.sleep(0.005)
        server.kill()
    was_committed = finds(server, "SELECT 1 FROM roster WHERE member LIKE '%After%'")
    server.start()

    names = [member["name"] for member in site.get("roster")["people"]]
    assert names in ([["After"] * MEMBERS] if was_committed else [["Before"] * MEMBERS, ["After"] * MEMBERS])
    assert not finds(server, "SELECT 1 FROM staged_writes")
