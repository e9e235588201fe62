"""Questions to a site whose stores are failing or being repaired."""

import collections

from harness import eventually
from samples import DAY, column


def first_current(site, route, **query):
    """The first reply that is not marked stale. It must be right, so do not poll for a better one."""

    def current():
        reply = site.request("GET", route, **query)
        return False if reply.status == 200 and reply.body["stale"] else reply

    reply = eventually(current)
    assert reply.status == 200, reply.body
    return reply.body


def assert_current(sites, people, **sensed):
    """Each node's first current replies have just these {person_id: zone_id}, and these zones' counts."""
    for site in sites:
        listed = first_current(site, "people", limit=10_000)["people"]
        assert dict(column(listed, "person_id", "zone_id")) == people
        occupancy = first_current(site, "occupancy")
        counts = dict(column(occupancy["zones"], "zone_id", "count"))
        expected = collections.Counter(people.values()) | collections.Counter(sensed)
        assert {zone_id: counts.get(zone_id) for zone_id in expected} == expected
        assert occupancy["identified"] == len(people)


def archived_entries(site):
    """The entries of the periods that touch samples.DAY, once those are archived."""
    return sum(column(site.archived(**DAY), "entries"))


def alerts_of(site, kind):
    return [alert for alert in site.listing("alerts") if alert["kind"] == kind]


def await_alert(site, kind, resolved=False):
    """The newest alert of that kind, once there is one, and with `resolved` once none is open."""

    def newest():
        alerts = site.listing("alerts")
        of_kind = [alert for alert in alerts if alert["kind"] == kind]
        assert of_kind, f"no {kind} among {alerts}"
        assert not resolved or all(column(of_kind, "resolved_at")), of_kind
        return of_kind[0]

    return eventually(newest)
