"""Programs that follow a site's feed of changes."""

import collections
import http.client
import json

from harness import PATIENCE_SECONDS, eventually, with_query
from online import within


def brief(changes):
    """Each as "joined lab ann" or "vacated lab"."""
    fields = ("change", "zone_id", "person_id")
    return [" ".join(change[field] for field in fields if field in change) for change in changes]


class Lists:
    """Who is within each zone, by the `changes` applied. It fails on a change that changes nothing."""

    def __init__(self):
        self.changes = []
        self.people = collections.defaultdict(set)
        self.occupied = set()

    def apply(self, changes):
        for change in changes:
            zone_id, kind = change["zone_id"], change["change"]
            if kind in ("occupied", "vacated"):
                held, item, fields = self.occupied, zone_id, set()
            else:
                held, item, fields = self.people[zone_id], change["person_id"], {"person_id"}
            # Not an assertion, which a caller that polls would take for "not yet".
            if set(change) != {"timestamp", "zone_id", "change"} | fields or not zone_id:
                raise ValueError(f"{change} has the wrong fields")
            if (item in held) != (kind in ("left", "expired", "vacated")):
                raise ValueError(f"{change} changes nothing after {brief(self.changes[-20:])}")
            held ^= {item}
            self.changes.append(change)

    def story(self, person_id, zone_id):
        about = [change for change in self.changes if change.get("person_id") == person_id]
        return [change["change"] for change in about if change["zone_id"] == zone_id]

    def assert_match(self, site):
        counts = site.counts()
        assert self.occupied == set(counts)
        zones = {*counts, *self.people}
        assert {zone: self.people[zone] for zone in zones} == {zone: within(site, zone) for zone in zones}


class Consumer(Lists):
    """Polls `site`, which may be replaced between calls, and keeps its `cursor`."""

    def __init__(self, site, **query):
        super().__init__()
        self.site = site
        self.query = query
        self.cursor = None
        self._taken = 0
        eventually(self.catch_up)

    def ask(self):
        return self.site.request("GET", "changes", after=self.cursor, **self.query)

    def catch_up(self):
        while True:
            reply = self.ask()
            assert reply.status == 200, reply.body
            self.apply(reply.body["changes"])
            self.cursor = reply.body["cursor"]
            if not reply.body["more"]:
                return self

    def take(self, number):
        """Waits for so many changes after those that were taken before, and returns all of the new ones."""

        def enough():
            fresh = self.catch_up().changes[self._taken:]
            assert len(fresh) >= number, brief(fresh)
            return fresh

        fresh = eventually(enough)
        self._taken += len(fresh)
        return fresh

    def expect(self, *expected):
        """The next changes are these and no others, in any order. Returns them."""
        fresh = self.take(len(expected))
        assert sorted(brief(fresh)) == sorted(expected)
        return fresh

    def await_match(self):
        eventually(lambda: self.catch_up().assert_match(self.site))
        self._taken = len(self.changes)
        return self

    def await_gone(self):
        eventually(lambda: self.ask().status == 410)


class Stream:
    """The feed as server-sent events; use it in a `with`."""

    def __init__(self, site, last_event_id=None, **query):
        headers = {"Accept": "text/event-stream"} | site.server.headers
        headers |= {"Last-Event-ID": last_event_id} if last_event_id else {}
        port = site.server.port
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
        self._connection.request("GET", with_query(f"{site.path}/changes", query), headers=headers)
        self.response = self._connection.getresponse()
        self.ids = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()
        self._connection.close()

    def __iter__(self):
        """The changes, until the stream ends."""
        assert (self.response.status, self.response.headers.get_content_type()) == (200, "text/event-stream")
        fields = {}
        while line := self.response.readline().decode():
            name, _, value = line.rstrip("\r\n").partition(":")
            if line.strip():
                fields[name] = value.removeprefix(" ")
                continue
            if "data" in fields:
                assert fields.get("event", "message") == "message"
                self.ids.append(fields["id"])
                yield json.loads(fields["data"])
            fields = {}

    def take(self, number):
        changes = [change for _, change in zip(range(number), self)]
        assert len(changes) == number, f"the stream ended after {brief(changes)}"
        return changes
