"""What was acknowledged stays: through a crash and a stop."""

import concurrent.futures
import contextlib
import http.client
import itertools
import json
import os
import signal

import pytest

import store_choice
from harness import eventually, read_reply
from samples import ago, ahead, assert_holds, assert_problem, enter, event, leave, visit

pytestmark = pytest.mark.stores("embedded", "shared")


def write_until_stopped(site, stop):
    """Sends entries from several threads, calls `stop` in their midst, and returns who was acknowledged."""
    acknowledged, numbers = [], itertools.count()

    def write():
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                person_id = f"p{next(numbers)}"
                site.send(enter(person_id, "gym"))
                acknowledged.append(person_id)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write) for _ in range(8)]
        try:
            eventually(lambda: len(acknowledged) >= 200)
        finally:
            stop()
    for writer in writers:
        writer.result()
    return set(acknowledged)


def test_a_crash_under_load_loses_nothing_that_was_acknowledged(server, site):
    acknowledged = write_until_stopped(site, server.kill)
    server.start()
    assert acknowledged <= set(site.people())
    assert site.post("reconcile", full="true")["difference"] == 0


def test_sigterm_under_load_answers_every_event_that_it_stores(server, site):
    acknowledged = write_until_stopped(site, server.terminate)
    assert server.wait() == 0
    server.start()
    assert set(site.people()) == acknowledged


def test_sigterm_waits_for_a_request_that_has_begun_but_not_for_an_idle_connection(server, site):
    body = json.dumps(enter("ann", "gym"))
    head = f"POST {site.path}/events HTTP/1.1\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
    with server.connect() as idle, server.connect() as busy:
        busy.sendall(head.encode())
        assert b"100 Continue" in busy.recv(100)
        os.kill(server.pid, signal.SIGTERM)
        assert idle.recv(1) == b""
        busy.sendall(body.encode())
        assert read_reply(busy).body["accepted"] == 1
    assert server.wait() == 0
    assert server.start().site(site.id).people() == {"ann": "gym"}


def test_a_start_joins_the_checkpoint_with_the_journals_tail(server, site):
    site.send([enter("ann", "lab"), enter("bob", "lab"), leave("cat", "lab"), event("gym", count=5)])
    server.restart()
    site.send([leave("bob", "lab"), enter("cat", "lab", ago(minutes=5)), event("gym", out=2)])
    before = site.get("occupancy")
    server.restart(crash=True)
    assert_holds(site.get("occupancy"), zones=before["zones"], version=before["version"], count=4)
    assert site.people() == {"ann": "lab"}


def test_a_stay_that_ran_out_while_the_server_was_down_is_over_at_the_start(stores, server, site):
    deadline = ahead(seconds=1)
    site.send([enter("ann", "gym", ago(seconds=1), expires_at=deadline), enter("bob", "gym")])
    server.kill()
    eventually(lambda: ago() > deadline)
    server.start()
    if stores in store_choice.WITH_POSTGRES:
        # That is for the leader, once the dead one's lease has run out.
        eventually(lambda: "ann" not in site.people())
    assert site.people() == {"bob": "gym"}


@pytest.mark.sqlite_file
@pytest.mark.parametrize("damage", [
    "UPDATE checkpoints SET bytes = zeroblob(length(bytes))",
    "UPDATE checkpoints SET bytes = substr(bytes, 1, 3)",
    "DELETE FROM checkpoints",
])
def test_a_damaged_checkpoint_is_recounted_from_the_journal(server, site, damage):
    site.send([enter("ann", "gym", ago(days=30), expires_at=ahead(days=1)), event("lab", count=2)])
    server.terminate()
    assert server.sql(damage + " RETURNING site")
    server.start()
    assert site.counts() == {"gym": 1, "building": 2, "floor": 2, "lab": 2}


@pytest.mark.sqlite_file
def test_a_damaged_block_is_an_error_and_never_a_wrong_figure(server, site):
    site.send(visit("ann", "gym", "08:00", "09:00"))
    server.terminate()
    server.sql("UPDATE blocks SET bytes = CAST(replace(bytes, 'ann', 'bob') AS BLOB)")
    server.start()
    assert_problem(site.request("GET", "events"), 500, "checksum")
    assert site.send(enter("cat", "gym"))["count"] == 1
