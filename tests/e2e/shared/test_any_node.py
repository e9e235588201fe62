"""Any node serves any request: what one has acknowledged, the others show at once."""

import concurrent.futures
import contextlib
import itertools

import pytest
import websocket

from harness import eventually
from samples import (
    DAY, ago, ahead, assert_holds, assert_problem, at, column, enter, event, leave, mid_period, swipe, visit,
)

on_every_redis = pytest.mark.parametrize("redis", ["single", "sentinel", "cluster"], indirect=True)


def turns(sites, rounds=20):
    """(number, writer, reader), with the nodes changing places each time."""
    return [(number, sites[number % 2], sites[1 - number % 2]) for number in range(rounds)]


def racing(sites, act, times):
    """The results of act(site, number), run at once through all the nodes."""
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        return list(pool.map(act, itertools.cycle(sites), range(times)))


@on_every_redis
def test_the_next_read_on_another_node_shows_an_event(sites):
    for number, writer, reader in turns(sites):
        reply = writer.send(enter(f"p{number}", "lab"))
        assert_holds(reply, count=number + 1, stale=False)
        assert_holds(reader.get("occupancy"), count=number + 1, version=reply["version"], stale=False)
        assert reader.people(person_id=f"p{number}") == {f"p{number}": "lab"}
        assert_holds(reader.get("status"), events=number + 1, version=reply["version"])
        assert reader.unique()["unique"] == len(reader.listing("events")) == number + 1
        assert reader.server.request("GET", "/v1/sites").body["count"] == number + 1
    assert sites[0].listing("alerts") == []


def test_events_without_a_time_keep_their_order_across_nodes(sites):
    for _, writer, reader in turns(sites):
        assert writer.send(enter("ann", "gym"))["count"] == 1
        assert reader.send(leave("ann", "gym"))["count"] == 0


def test_stats_on_another_node_have_a_late_event_or_say_pending(sites):
    for number, writer, reader in turns(sites, 6):
        writer.send(visit(f"p{number}", "lab", "08:00", "09:00"))
        assert reader.figures(**DAY)["entries"] == number + 1
        assert len(reader.people(at=at("08:30"))) == number + 1


def test_the_next_request_on_another_node_goes_by_new_settings(sites):
    for number, writer, reader in turns(sites):
        settings = writer.change({"devices": {"gate": {"zone_id": f"z{number}"}}})
        reader.send(enter("ann", "gym", device_id="gate"))
        assert writer.people() == {"ann": f"z{number}"}
        assert reader.get() == settings
        writer.change({"zones": {"lab": {"capacity": number}}})
        assert column(reader.get("occupancy", zone_id="lab")["zones"], "capacity") == [number]


def test_a_recount_on_one_node_shows_on_the_other(sites):
    sites[0].send(enter("ann", "lab", ago(hours=2)))
    for number, writer, reader in turns(sites, 6):
        parent = ("gym", "building")[number % 2]
        writer.change({"zones": {"lab": {"parent_id": parent}}})
        assert reader.counts() == {parent: 1, "lab": 1}
    sites[0].change({"max_stay": "1h"})
    assert sites[1].people() == {}
    assert sites[1].figures()["expired"] == 1


def test_the_next_read_on_another_node_shows_the_roster(sites):
    sites[0].send(swipe("7001", "gym"))
    for number, writer, reader in turns(sites, 6):
        assert reader.request("GET", "roster/ann").status == 404
        writer.post("roster", [{"person_id": "ann", "cards": ["7001"]}])
        assert reader.get("roster/ann")["cards"] == [{"card_id": "7001"}]
        writer.post("roster", [{"person_id": "ann", "name": f"Ann {number}", "cards": ["7001"]}])
        assert reader.get("roster/ann")["name"] == f"Ann {number}"
        assert column(reader.listing("people"), "person_id", "name") == [("ann", f"Ann {number}")]
        assert writer.request("DELETE", "roster/ann?from=always").status == 200
        assert reader.people() == {"7001": "gym"}


def test_a_site_is_made_and_deleted_for_all_nodes_at_once(deployment):
    nodes, version = deployment.start(2), -1
    for _, writer, reader in turns([node.site("school") for node in nodes], 6):
        writer.server.new_site(site_id="school")
        assert "school" in column(reader.server.request("GET", "/v1/sites").body["sites"], "site_id")
        assert reader.get("occupancy")["version"] > version
        reply = reader.send(enter("ann", "gym", event_id="e1"))
        assert_holds(reply, accepted=1, count=1)
        version = reply["version"]
        assert writer.request("DELETE").status == 204
        assert_problem(reader.request("GET", "occupancy"), 404, "school")
        assert_problem(reader.request("POST", "events", enter("bob", "gym")), 404, "school")


def test_of_the_nodes_that_race_to_create_a_site_one_does(deployment):
    sites = [node.site("school") for node in deployment.start(2)]
    statuses = racing(sites, lambda site, _: site.request("PUT", "", mid_period()).status, 8)
    assert sorted(statuses) == [200] * 7 + [201]


def test_excuses_sketches_rejections_and_reconciliations_are_common_to_all_nodes(sites):
    one, other = sites
    one.post("roster", [{"person_id": "ann"}])
    excuse = one.post("excuses", {"person_id": "ann", "from": ago(hours=1), "to": ahead(hours=1)})
    assert other.get("excuses")["excuses"] == [excuse]
    run = one.post("reconcile")
    assert other.listing("reconciliations") == [run]
    one.request("POST", "events", {"colour": "red"})
    eventually(lambda: column(other.listing("rejected"), "code") == ["unknown_field"])
    racing(sites, lambda site, number: site.post("sketches/wifi", {"ids": [f"id-{number}"]}), 40)
    whole = one.post("sketches/whole", {"ids": [f"id-{number}" for number in range(40)]})
    assert column(other.get("sketches/wifi")["buckets"], "unique") == [whole["unique"]]


@pytest.mark.parametrize("identity", [
    lambda: {"timestamp": ago(minutes=1)}, lambda: {"event_id": "e1"},
    lambda: {"timestamp": "2001-01-01", "device_id": "old"},
], ids=["timestamp", "event_id", "device on the server's clock"])
def test_a_retry_on_another_node_is_a_duplicate_even_in_a_race(sites, identity):
    sites[0].change({"devices": {"old": {"clock": "server"}}})
    fields = identity() | {"in": 1}
    batches = [[event("gym", seq=10 * batch + n, **fields) for n in range(10)] for batch in range(10)]
    sites[0].send(batches[0])
    assert_holds(sites[1].send(batches[0]), accepted=0, duplicates=10)
    replies = racing(sites, lambda site, number: site.send(batches[number // 4]), 40)
    assert sum(column(replies, "accepted")) == 90
    assert [site.counts() for site in sites] == [{"gym": 100}] * 2


@on_every_redis
def test_callers_that_race_through_different_nodes_get_exactly_the_places_there_are(sites):
    def admit(site, number):
        return site.request("POST", "admit", enter(f"p{number}", ("lab", "office")[number // 2 % 2])).status

    sites[0].change({"zones": {"building": {"capacity": 30}, "lab": {"capacity": 10}}})
    statuses = racing(sites, admit, 96)
    assert sorted(statuses) == [200] * 30 + [409] * 66
    assert set(sites[1].people()) == {f"p{n}" for n, status in enumerate(statuses) if status == 200}
    assert sites[1].counts()["lab"] <= 10


def test_changes_that_race_through_different_nodes_all_hold(sites):
    def change(site, number):
        site.change({"zones": {f"z{number}": {"parent_id": "gym", "capacity": number}}})
        site.post("roster", [{"person_id": f"p{number}"}])
        site.send(enter(f"p{number}", f"z{number}"))

    racing(sites, change, 24)
    for site in sites:
        zones = site.get()["zones"]
        assert [zones[f"z{number}"]["capacity"] for number in range(24)] == list(range(24))
        assert len(site.get("roster")["people"]) == site.counts()["gym"] == 24


def test_of_those_who_race_for_one_card_one_gets_it(sites):
    def claim(site, number):
        return site.request("PUT", f"roster/p{number}", {"cards": ["7001"]}).status

    assert sorted(racing(sites, claim, 8)) == [200] + [409] * 7


def test_versions_rise_with_each_change_whichever_node_is_asked(sites):
    def write_and_read(site, number):
        versions = []
        for _, writer, reader in turns(sites, 10):
            versions += column([writer.send(enter(f"p{number}", "gym")), reader.get("occupancy")], "version")
        return versions

    for versions in racing(sites, write_and_read, 8):
        assert versions == sorted(versions)
        assert len(set(versions[::2])) == 10


@on_every_redis
def test_websockets_on_all_nodes_hear_of_events_settings_and_expiry(sites):
    with contextlib.ExitStack() as stack:
        feeds = [stack.enter_context(site.live(zone_id="gym")) for site in sites]

        def all_hear(count, capacity):
            gym = [(count, capacity)]
            for feed in feeds:
                feed.receive_until(lambda document: column(document["zones"], "count", "capacity") == gym)

        all_hear(0, None)
        sites[0].send(enter("ann", "gym"))
        all_hear(1, None)
        sites[1].change({"zones": {"gym": {"capacity": 4}}})
        all_hear(1, 4)
        sites[1].send(enter("ann", "gym", expires_at=ahead(seconds=1)))
        all_hear(0, 4)
    assert [site.people() for site in sites] == [{}, {}]


def test_deleting_a_site_closes_its_websockets_on_other_nodes_and_removes_its_live_keys(deployment, sites):
    sites[0].send([enter(f"p{n}", "gym") for n in range(1000)] + [event("lab", **{"in": 1})])
    assert deployment.live_keys(sites[0])
    with sites[1].live() as feed:
        feed.receive()
        assert sites[0].request("DELETE").status == 204
        eventually(lambda: feed.socket.recv_data()[0] == websocket.ABNF.OPCODE_CLOSE)
    eventually(lambda: deployment.live_keys(sites[0]) == {})


def test_a_devices_tallies_are_summed_over_the_nodes(sites):
    events = [enter(f"p{n}", "gym", ago(minutes=1), device_id="east") for n in range(10)]
    sites[0].send(events[:6])
    sites[1].post("events", [*events, enter("ann", "gym", ahead(hours=1), device_id="east")])
    tallies = ("accepted", "duplicates", "rejected")
    for site in sites:
        eventually(lambda: column(site.listing("devices"), *tallies) == [(10, 6, 1)])
