"""A full disk refuses writes and nothing else, and the server recovers by itself.

A limit on the size of the server's files stands in for it. With HEADCOUNT_FULL_DISK=tmpfs a small file system
really fills up. That takes no privileges, but a user namespace, which containers often forbid.
"""

import concurrent.futures
import contextlib
import errno
import itertools
import os
import pathlib
import resource
import shlex
import subprocess
import threading

import pytest

from harness import eventually
from samples import DAY, ago, ahead, assert_holds, assert_problem, enter, visit

pytestmark = pytest.mark.sqlite_file


class Tmpfs:
    """Holds the database of a server that is yet to start. `keeper` is a process that has it at `folder`."""

    def __init__(self, server, folder, keeper):
        enter_namespace = ["nsenter", f"--target={keeper.pid}", "--user", "--mount", "--preserve-credentials"]
        wrapper = server.folder / "on-tmpfs"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*enter_namespace, str(server.binary)])} "$@"\n')
        wrapper.chmod(0o700)
        server.binary, server.db = wrapper, folder / "headcount.db"
        self._ballast = pathlib.Path(f"/proc/{keeper.pid}/root{folder}/ballast")

    @contextlib.contextmanager
    def full(self):
        with self._ballast.open("wb", buffering=0) as ballast, pytest.raises(OSError) as refusal:
            while True:
                ballast.write(bytes(1 << 20))
        assert refusal.value.errno == errno.ENOSPC
        yield
        self._ballast.unlink()


class SizeLimit:
    def __init__(self, server):
        self._server = server

    @contextlib.contextmanager
    def full(self):
        """No file may grow past the present size of the write-ahead log, where every commit goes."""
        server, limit = self._server, resource.RLIMIT_FSIZE
        usual = resource.prlimit(server.pid, limit)
        resource.prlimit(server.pid, limit, (os.path.getsize(f"{server.db}-wal"), usual[1]))
        yield
        if server.running:
            resource.prlimit(server.pid, limit, usual)


@pytest.fixture
def server(make_server):
    return make_server(start=False)


@pytest.fixture(autouse=True)
def disk(server, tmp_path):
    if os.environ.get("HEADCOUNT_FULL_DISK") != "tmpfs":
        yield SizeLimit(server.start())
        return
    script = 'mount -t tmpfs -o size=24m none "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout.readline(), "no tmpfs can be mounted here"
        tmpfs = Tmpfs(server, tmp_path, keeper)
        server.start()
        yield tmpfs


def test_writes_are_refused_and_the_same_events_are_accepted_once_there_is_room(disk, server, site):
    site.send(enter("ann", "gym"))
    events = [enter("bob", "gym", ago(seconds=1)), enter("cat", "gym", event_id="e1")]
    with disk.full():
        for _ in range(2):
            reply = site.request("POST", "events", events)
            assert_problem(reply, 503, "nothing was stored")
            assert int(reply.headers["Retry-After"]) >= 1
        assert server.request("GET", "/readyz").status == 503
        assert server.request("GET", "/healthz").status == 200
        assert site.people() == {"ann": "gym"}
    eventually(lambda: server.request("GET", "/readyz").status == 200)
    assert_holds(site.send(events), accepted=2, duplicates=0)
    assert server.restart(crash=True).site(site.id).counts() == {"gym": 3}


def test_reads_and_expiry_go_on_while_the_disk_is_full(disk, server, site):
    site.send([*visit("ann", "gym", "08:00", "09:00"), enter("bob", "gym", expires_at=ahead(seconds=1.5))])
    with disk.full(), site.live() as feed:
        feed.receive_until(lambda document: document["count"] == 0)
        assert site.counts() == {}
        assert site.figures(**DAY)["entries"] == 1
        assert len(site.listing("events")) == 3


@pytest.mark.parametrize("method, route, body", [
    ("POST", "admit", enter("bob", "gym")),
    ("PATCH", "", {"max_stay": "1s"}),
    ("DELETE", "", None),
    ("PUT", "roster", []),
    ("POST", "sketches/wifi", {"ids": ["a"]}),
    ("POST", "excuses", {"person_id": "ann", "from": "2024-03-14", "to": "2024-03-15"}),
])
def test_no_other_write_claims_success_on_a_full_disk(disk, server, site, method, route, body):
    def everything():
        return [site.people()] + [site.get(part) for part in ("", "roster", "sketches", "excuses")]

    site.post("roster", [{"person_id": "ann"}])
    site.send(enter("ann", "gym", ago(minutes=1)))
    before = everything()
    with disk.full():
        assert site.request(method, route, body).status == 503
        assert everything() == before
        server.kill()
    server.start()
    assert everything() == before


def test_a_disk_that_fills_under_load_again_and_again_keeps_just_what_was_acknowledged(disk, server, site):
    batches, numbers, over = {200: [], 503: []}, itertools.count(), threading.Event()

    def send():
        while not over.wait(0.005):
            people = [f"p{next(numbers)}" for _ in range(20)]
            reply = site.request("POST", "events", [enter(person_id, "gym") for person_id in people])
            batches[reply.status].append(people)

    def await_more(status):
        goal = len(batches[status]) + 20
        eventually(lambda: len(batches[status]) >= goal)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        senders = [pool.submit(send) for _ in range(4)]
        try:
            for _ in range(3):
                with disk.full():
                    await_more(503)
                await_more(200)
        finally:
            over.set()
    for sender in senders:
        sender.result()
    acknowledged = set(itertools.chain(*batches[200]))
    assert site.counts() == {"gym": len(acknowledged)}
    with disk.full():
        assert server.terminate() == 0
    server.start()
    assert set(site.people(limit=10_000)) == acknowledged
    assert site.figures()["entries"] == len(acknowledged)
