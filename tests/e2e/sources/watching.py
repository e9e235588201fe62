"""Waits for what a server's sources and devices have done."""

from harness import eventually
from samples import assert_holds, column


def sources_of(server):
    reply = server.request("GET", "/v1/sources")
    assert reply.status == 200, reply.body
    return reply.body["sources"]


def await_source(server, name=None, **expected):
    """The status of the source of that name, or of the only one, once it has these values."""

    def reached():
        (source,) = (each for each in sources_of(server) if name in (None, each["name"]))
        assert {key: source[key] for key in expected} == expected, source
        return source

    return eventually(reached)


def await_error(server, naming, name=None, state="retrying"):
    """Waits for a source to be in that state with those words in its error, in any letter case."""

    def reached():
        assert naming.lower() in await_source(server, name, state=state)["error"].lower()

    eventually(reached)


def await_counts(site, **expected):
    def reached():
        assert site.counts() == expected

    eventually(reached)


def await_rejected(site, number):
    """The rejected list, oldest first, once it is just so long."""

    def reached():
        rows = site.listing("rejected", limit=1000)
        assert len(rows) == number, column(rows, "payload")
        return rows[::-1]

    return eventually(reached)


def open_alerts(site):
    """(kind, subject) of each open alert."""
    return {(row["kind"], row["subject"]) for row in site.listing("alerts") if not row["resolved_at"]}


def await_device(site, device_id, **expected):
    """The device's row, once it has these values."""

    def reached():
        devices = {row["device_id"]: row for row in site.listing("devices")}
        assert device_id in devices
        assert_holds(devices[device_id], **expected)
        return devices[device_id]

    return eventually(reached)
