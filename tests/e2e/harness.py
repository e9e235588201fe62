"""Drives the built binary from outside: as a process, over HTTP and over a WebSocket."""

import collections
import contextlib
import copy
import datetime
import http.client
import itertools
import json
import os
import signal
import socket
import sqlite3
import subprocess
import time
import urllib.parse

import websocket

from engines import free_port

# Generous, because it only costs time when a test fails, and sanitizer builds are slow.
PATIENCE_SECONDS = 30

CRASHES = [-signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL, -signal.SIGSEGV]

Reply = collections.namedtuple("Reply", "status headers body")


def eventually(probe, timeout=PATIENCE_SECONDS):
    """Polls `probe` until it holds, and returns its result.

    A probe either asserts or returns whether it holds: any result but False counts as holding.
    Past the deadline, its last failure is the test's failure.
    """
    deadline = time.monotonic() + timeout
    while True:
        try:
            result = probe()
            assert result is not False, f"still false after {timeout} s"
            return result
        except AssertionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.02)


def environment(extra=None):
    """This process's environment, without the variables that would configure the binary."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HEADCOUNT_")}
    return inherited | (extra or {})


def with_query(path, query):
    """Appends the parameters that are not None. `from_` stands for `from`, which Python reserves."""
    pairs = {
        name.rstrip("_"): value.isoformat() if isinstance(value, datetime.date) else value
        for name, value in query.items()
        if value is not None
    }
    return f"{path}?{urllib.parse.urlencode(pairs)}" if pairs else path


def reply_of(response):
    body, kind = response.read(), response.headers.get_content_type()
    if body and kind in ("application/json", "application/problem+json"):
        body = json.loads(body.decode())
    elif kind != "application/octet-stream":
        body = body.decode()
    return Reply(response.status, response.headers, body)


def read_reply(connection):
    """The next reply on a bare connection."""
    response = http.client.HTTPResponse(connection)
    response.begin()
    return reply_of(response)


class Server:
    """`headcount serve` on a free loopback port, with its log and by default its database in `folder`.

    The port and the database outlive the process, so a restart looks like one to clients.
    `flags`, `env`, `db` and the URL `redis` may be changed between runs; None leaves a flag out.
    `headers` go with every request.
    """

    def __init__(self, binary, folder, flags=(), env=None, db=None, redis=None):
        self.binary = binary
        self.folder = folder
        self.flags = list(flags)
        self.env = dict(env or {})
        self.db = db or folder / "headcount.db"
        self.redis = redis
        self.log_path = folder / "server.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.headers = {}
        self._process = None
        self._site_numbers = itertools.count(1)

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def crashed(self):
        """Whether its last run ended by a signal that no test sends."""
        return self._process is not None and self._process.poll() in CRASHES

    @property
    def log(self):
        """Standard output and standard error of every run so far."""
        return self.log_path.read_text(errors="replace") if self.log_path.exists() else ""

    def launch(self):
        """Starts the process without waiting. For a start that must fail, follow it with wait()."""
        assert not self.running, "the server is already running"
        with self.log_path.open("ab") as log:
            self._process = subprocess.Popen(
                [self.binary, "serve", *self._arguments()],
                cwd=self.folder,
                env=environment(self.env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    def start(self):
        """Starts the process and returns once /readyz answers 200."""
        return self.launch().await_ready()

    def await_ready(self):
        eventually(self._ready)
        return self

    def wait(self):
        """The exit status, or minus the signal that ended the process."""
        return self._process.wait(PATIENCE_SECONDS)

    def kill(self):
        """SIGKILL, as a crash. Does nothing to a server that is not running."""
        if self.running:
            self._process.kill()
            self.wait()

    def terminate(self):
        """SIGTERM. Returns the exit status."""
        self._process.terminate()
        return self.wait()

    def restart(self, crash=False):
        """Stops the server if it is running, cleanly unless `crash`, and starts it again."""
        if crash:
            self.kill()
        elif self.running:
            status = self.terminate()
            assert status == 0, f"exit status {status} after SIGTERM"
        return self.start()

    def add_key(self, name, role, site=None):
        """Makes a key, which locks the server, and returns it."""
        command = [self.binary, "keys", "add", name, "--role", role, "--db", self.db]
        command += ["--site", site] if site else []
        return subprocess.check_output(command, env=environment(), text=True).strip()

    def with_key(self, key):
        """The same server for requests alone, which bring this key, or none."""
        view = copy.copy(self)
        view.headers = {"Authorization": f"Bearer {key}"} if key else {}
        return view

    def request(self, method, path, body=None, headers=None):
        """One request on a connection of its own, so threads may share a Server.

        A str or bytes body is sent as it is, anything else as JSON, with datetimes in RFC 3339.
        The reply's body is parsed when its type is JSON, bytes when it is binary, and text otherwise.
        """
        if body is not None:
            headers = {"Content-Type": "application/json"} | (headers or {})
            if not isinstance(body, (str, bytes)):
                body = json.dumps(body, default=datetime.datetime.isoformat)
            if isinstance(body, str):
                body = body.encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body, self.headers | (headers or {}))
            return reply_of(connection.getresponse())
        finally:
            connection.close()

    def connect(self):
        """A bare connection, for what request() cannot say. Use it in a `with`."""
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS)

    def sql(self, statement, *values):
        """Runs one statement on the SQLite file of a stopped server, and returns its rows."""
        assert not self.running, "the database is in use"
        with contextlib.closing(sqlite3.connect(self.db, isolation_level=None)) as database:
            database.execute("PRAGMA foreign_keys = ON")
            return database.execute(statement, values).fetchall()

    def site(self, site_id="default"):
        """A site that exists already."""
        return Site(self, site_id)

    def new_site(self, settings=None, site_id=None):
        """Creates a site, in UTC unless the settings say otherwise."""
        site = Site(self, site_id or f"site-{next(self._site_numbers)}")
        reply = self.request("PUT", site.path, {"timezone": "UTC"} | (settings or {}))
        assert reply.status in (200, 201), reply.body
        return site

    def _arguments(self):
        arguments = ["--listen", f"127.0.0.1:{self.port}", *self.flags]
        arguments += ["--db", self.db] if self.db else []
        return arguments + (["--redis", self.redis] if self.redis else [])

    def _ready(self):
        if not self.running:
            raise RuntimeError(f"the server exited with status {self.wait()}:\n{self.log}")
        try:
            return self.request("GET", "/readyz").status == 200
        except ConnectionError:
            return False


class Site:
    """One site's routes. request() returns any reply; the other methods insist on success."""

    def __init__(self, server, site_id):
        self.server = server
        self.id = site_id
        self.path = f"/v1/sites/{urllib.parse.quote(site_id, safe='')}"

    def on(self, server):
        """The same site, through another server."""
        return Site(server, self.id)

    def request(self, method, route="", body=None, headers=None, **query):
        path = f"{self.path}/{route}" if route else self.path
        return self.server.request(method, with_query(path, query), body, headers)

    def get(self, route="", **query):
        reply = self.request("GET", route, **query)
        assert reply.status == 200, reply.body
        return reply.body

    def send(self, events, headers=None):
        """Posts one event or a list, none of which may be rejected, and returns the reply's body."""
        reply = self.request("POST", "events", events, headers)
        assert reply.status == 200 and not reply.body["rejected"], reply.body
        return reply.body

    def change(self, patch, **query):
        """Merges `patch` into the settings, and returns them."""
        reply = self.request("PATCH", "", patch, **query)
        assert reply.status == 200, reply.body
        return reply.body

    def post(self, route, body=None, **query):
        reply = self.request("POST", route, body, **query)
        assert reply.status in (200, 201), reply.body
        return reply.body

    def counts(self, **query):
        """{zone_id: count} of the zones that are not empty. The whole is get("occupancy")["count"]."""
        zones = self.get("occupancy", **query)["zones"]
        return {zone["zone_id"]: zone["count"] for zone in zones if zone["count"]}

    def listing(self, route, **query):
        """Every item of a paged route, such as "people" or "events", in the order given."""
        page = self.get(route, **query)
        items = page[route]
        while page.get("next_cursor"):
            page = self.get(route, **query, cursor=page["next_cursor"])
            items += page[route]
        return items

    def people(self, **query):
        """{person_id: zone_id} of everyone inside."""
        people = self.listing("people", **query)
        places = {person["person_id"]: person["zone_id"] for person in people}
        assert len(places) == len(people), "someone is listed twice"
        return places

    def stats(self, **query):
        """The buckets, once they take in every acknowledged event."""

        def settled():
            document = self.get("stats", **query)
            assert document["pending"] is False
            return document["buckets"]

        return eventually(settled)

    def figures(self, **query):
        """The one bucket of a whole window."""
        (bucket,) = self.stats(by="all", **query)
        return bucket

    def unique(self):
        """The document of GET unique, once it takes in every acknowledged event."""

        def settled():
            document = self.get("unique")
            assert document["pending"] is False
            return document

        return eventually(settled)

    def archived(self, **query):
        """The periods of a window in the past, once all of them are archived."""

        def all_archived():
            periods = self.get("periods", **query)["periods"]
            assert {period["state"] for period in periods} == {"archived"}
            return periods

        return eventually(all_archived)

    def live(self, **query):
        url = with_query(f"ws://127.0.0.1:{self.server.port}{self.path}/live", query)
        return Feed(url, self.server.headers)


class Feed:
    """An open WebSocket of JSON documents; use it in a `with`. `socket` is the raw client."""

    def __init__(self, url, headers=None):
        self.socket = websocket.create_connection(
            url, PATIENCE_SECONDS, header=headers or {}, http_no_proxy=["127.0.0.1"]
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def receive(self):
        return json.loads(self.socket.recv())

    def receive_until(self, wanted):
        """The first document that `wanted` accepts. The server may merge updates, so wait for a state."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not wanted(document := self.receive()):
            assert time.monotonic() < deadline, f"the last document was {document}"
        return document
