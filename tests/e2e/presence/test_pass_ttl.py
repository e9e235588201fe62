"""A pass's `ttl` is an `expires_at` that counts from the pass's own time."""

import json

import pytest

from online import await_within, seconds, time_of, visits, within
from samples import ago, ahead, assert_holds, at, column, enter, event, leave, mid_period, utc

both_stores = pytest.mark.stores("embedded", "shared")
DERIVED = ("effect", "count_after", "name")


def test_it_counts_from_the_timestamp_and_is_the_same_as_expires_at(site):
    ttls = {"ann": "30m", "bob": 1800}
    site.send([enter(name, "lab", at("08:00"), ttl=ttl) for name, ttl in ttls.items()])
    assert column(site.listing("events"), "expires_at") == [utc("08:30")] * 2
    assert (within(site, at=at("08:29:59")), within(site, at=at("08:30"))) == ({"ann", "bob"}, set())
    for deadline in ({"ttl": "30m"}, {"expires_at": at("08:30")}):
        assert_holds(site.send(enter("ann", "lab", at("08:00"), **deadline)), accepted=0, duplicates=1)


@both_stores
def test_without_a_timestamp_it_counts_from_the_servers_time(sites):
    sites[0].send([enter("ann", "lab", ttl=1), enter("bob", "lab", ttl="2h")])
    sites[1].post("admit", {"person_id": "cat", "zone_id": "lab", "ttl": "1s"})
    await_within(sites[1], "lab", "bob")
    lengths = [time_of(row, "expires_at") - time_of(row) for row in sites[1].listing("events")]
    assert lengths == [seconds(1), seconds(7200), seconds(1)]
    assert visits(sites[1], "lab") == (3, 0, 2)


@both_stores
def test_a_retry_by_event_id_is_a_duplicate_on_any_node_and_after_a_restart(sites):
    events = [enter("ann", "lab", ttl="1h", event_id="e1"), enter("bob", "lab", ttl="forever", event_id="e2")]
    assert_holds(sites[0].send(events), accepted=2)
    stored = sites[0].listing("events")
    assert_holds(sites[1].send(events), accepted=0, duplicates=2)
    for crash in (True, False):
        sites[0].server.restart(crash)
        assert_holds(sites[0].send(events), accepted=0, duplicates=2)
    assert sites[1].listing("events") == stored


def test_it_counts_from_the_servers_time_for_a_device_whose_clock_is_wrong(site):
    site.change({"devices": {"gate": {"clock": "server"}}})
    event = enter("ann", "lab", at("08:00"), ttl="1h", device_id="gate")
    site.send(event)
    (row,) = site.listing("events")
    assert within(site) == {"ann"} and time_of(row, "expires_at") - time_of(row) == seconds(3600)
    assert_holds(site.send(event), duplicates=1)


@both_stores
def test_forever_outlasts_every_deadline_until_an_out(make_pair):
    here, there = make_pair(carry_over=False, max_stay="1h")
    long_ago = ago(days=500)
    here.send([enter("ann", "lab", long_ago, ttl="forever"), enter("bob", "lab", long_ago, ttl="400d")])
    assert within(there) == {"ann"}
    assert there.post("reconcile", full="true")["difference"] == 0
    here.server.restart(crash=True)
    assert within(here) == within(here, at=ago(days=2)) == {"ann"}
    here.send(leave("ann", "lab"))
    assert within(there) == set()
    assert here.figures(zone_id="lab")["dwell_mean"] == pytest.approx(500 * 86_400, abs=600)


def test_a_bad_ttl_is_rejected(site):
    events = [enter("ann", "lab", ttl=ttl) for ttl in (0, -5, "soon", "401d", [1], "nan")]
    events += [leave("ann", "lab", ttl=60), enter("ann", "lab", ttl=60, expires_at=ahead(hours=1))]
    reply = site.request("POST", "events", [*events, event("lab", count=3, ttl=60)])
    assert reply.status == 422
    assert column(reply.body["rejected"], "code") == ["bad_value"] * len(events) + ["mixed_kinds"]
    assert all("ttl" in message for message in column(reply.body["rejected"], "message"))


@pytest.mark.parametrize("file_format", ["ndjson", "csv"])
def test_an_export_keeps_each_deadline_when_it_is_imported(server, site, file_format):
    site.send([
        enter("ann", "lab", ago(days=30), ttl="forever"), enter("bob", "lab", ago(days=2), ttl="3d"),
        enter("cat", "lab", ago(hours=2), ttl="1h"), enter("dan", "lab", ttl=3600),
    ])
    rows = [{name: row[name] for name in row if name not in DERIVED} for row in site.listing("events")]
    export = site.get("events", format="csv") if file_format == "csv" else "\n".join(map(json.dumps, rows))
    copy = server.new_site(mid_period())
    assert_holds(copy.post("import", export), accepted=4, rejected=[])
    assert within(copy) == {"ann", "bob", "dan"}
    assert [(row.get("ttl"), row.get("expires_at")) for row in copy.listing("events")] == [
        (row.get("ttl"), row.get("expires_at")) for row in rows
    ]
    assert_holds(site.post("import", export), accepted=0, duplicates=4)
