"""Short ways to write the events, times and settings that the server's tests send and expect."""

import csv
import datetime
import io

# A Thursday, long past, with no clock change near it in Europe or Asia.
DAY = {"from_": "2024-03-14", "to": "2024-03-15"}

# building > floor > lab and office; the gym stands alone.
CAMPUS = {
    "building": {},
    "floor": {"parent_id": "building"},
    "lab": {"parent_id": "floor"},
    "office": {"parent_id": "floor"},
    "gym": {},
}


def at(clock, day=14):
    """A time in March 2024, in the site's own time zone."""
    return f"2024-03-{day:02}T{clock}"


def utc(clock, day=14):
    """The same, to the minute, as a site in UTC writes it."""
    return f"{at(clock, day)}:00Z"


def ago(**length):
    return datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(**length)


def ahead(**length):
    return datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(**length)


def mid_period(**settings):
    """Settings for a site in UTC whose period began 12 hours ago, so that none starts during a test.

    Nor does a sensor count settle: the site is closed for one hour a day, which ended then too.
    """
    start = ago(hours=12)
    hours = f"{start:%H}:00-{(start.hour - 1) % 24:02}:00"
    return {"periods": [f"{start:%H:%M}"], "hours": hours, "reconcile_at": []} | settings


def event(zone_id, timestamp=None, **fields):
    return {"zone_id": zone_id} | ({"timestamp": timestamp} if timestamp else {}) | fields


def enter(person_id, zone_id, timestamp=None, **fields):
    return event(zone_id, timestamp, person_id=person_id, direction="in", **fields)


def leave(person_id, zone_id, timestamp=None, **fields):
    return event(zone_id, timestamp, person_id=person_id, direction="out", **fields)


def visit(person_id, zone_id, start, end, day=14):
    return [enter(person_id, zone_id, at(start, day)), leave(person_id, zone_id, at(end, day))]


def swipe(card_id, zone_id, timestamp=None):
    return event(zone_id, timestamp, card_id=card_id, direction="in")


def column(rows, *keys):
    """One value of each row, or with several keys a tuple of them."""
    return [row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in rows]


def assert_holds(document, **expected):
    assert {key: document[key] for key in expected} == expected


def assert_problem(reply, status, naming):
    assert reply.status == status, reply.body
    assert reply.headers.get_content_type() == "application/problem+json"
    assert reply.body["status"] == status
    assert naming in reply.body["detail"]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))
