"""Ann, Bob and Cat of 3b have maths at 09:00 on weekdays. Dan is in 3c. Each room has one reader."""

import datetime

from samples import at, column, enter

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"]
MATHS = {"group": "3b", "zone_id": "room", "days": WEEKDAYS, "start": "09:00", "end": "09:45"}
MARCH = {"from_": "2024-03-01", "to": "2024-04-01"}
PUPILS = {"ann": "3b", "bob": "3b", "cat": "3b", "dan": "3c"}


def moment(clock, day=14):
    return datetime.datetime.fromisoformat(at(clock, day)).replace(tzinfo=datetime.timezone.utc)


def date(day):
    return f"2024-03-{day:02}"


def found(server, **settings):
    zones = {"room": {}, "lab": {}}
    site = server.new_site({"zones": zones, "classes": {"maths": MATHS}, "reconcile_at": []} | settings)
    site.post("roster", [
        {"person_id": name, "name": name.title(), "groups": [group], "cards": [f"card-{name}"]}
        for name, group in PUPILS.items()
    ])
    return site


def come(site, names, day=14, clock="08:57", zone_id="room"):
    site.send([enter(name, zone_id, at(clock, day)) for name in names.split()])


def rows(site, day=14, lesson="maths", keys=("status",)):
    found = site.get("attendance", date=date(day), **{"class": lesson})["attendance"]
    return dict(zip(column(found, "person_id"), column(found, *keys)))


def mark_of(person_id, status, day=14, **fields):
    return {"class": "maths", "date": date(day), "person_id": person_id, "status": status} | fields


def mark(site, *arguments, **fields):
    reply = site.request("PUT", "marks", mark_of(*arguments, **fields))
    assert reply.status == 200, reply.body
    return reply.body


def rates(site, **query):
    return dict(column(site.get("attendance/totals", **MARCH | query)["people"], "person_id", "rate"))


def lessons(site, *keys, **query):
    return column(site.get("lessons", **MARCH | query)["lessons"], *keys)
