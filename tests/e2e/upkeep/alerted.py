"""Ways to cause a site's alerts, and to wait for them."""

import uuid

from harness import eventually
from samples import event, mid_period

OPEN, OVER = "open", "over"


def camera(zone_id, count):
    """A count that is no correction."""
    return event(zone_id, count=count, device_id="camera")


def hall_site(server, capacity=10, site_id=None, **settings):
    return server.new_site(mid_period(zones={"hall": {"capacity": capacity}}, **settings), site_id)


def states(site):
    """(kind, subject, OPEN or OVER) of each alert, oldest first."""
    alerts = site.listing("alerts")[::-1]
    return [(alert["kind"], alert["subject"], OVER if alert["resolved_at"] else OPEN) for alert in alerts]


def await_states(site, *expected):
    def agree():
        assert states(site) == list(expected)

    eventually(agree)


def await_review(server):
    """Returns once the server has raised and resolved whatever it is going to, as a new site shows."""
    witness = hall_site(server, site_id=f"witness-{uuid.uuid4()}", alerts={"rejects_per_minute": 1})
    witness.post("events", [event("hall", count=11), {}])
    eventually(lambda: len(states(witness)) == 3)
    witness.send(camera("hall", 0))
    eventually(lambda: ("over_capacity", "hall", OVER) in states(witness))
