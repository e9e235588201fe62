"""The WebSocket."""

import pytest
import websocket

from samples import CAMPUS, ahead, assert_holds, column, enter, event, leave

pytestmark = pytest.mark.stores("embedded", "shared")

GOING_AWAY = 1001


def counts_in(document):
    return dict(column(document["zones"], "zone_id", "count"))


def close_code(feed):
    opcode, payload = feed.socket.recv_data()
    assert opcode == websocket.ABNF.OPCODE_CLOSE
    return int.from_bytes(payload[:2], "big")


def test_the_whole_document_comes_first_and_then_only_the_zones_that_changed(site):
    site.send(enter("ann", "lab"))
    with site.live() as feed:
        assert counts_in(feed.receive()) == {"building": 1, "floor": 1, "lab": 1, "office": 0, "gym": 0}
        version = site.send(enter("ann", "office"))["version"]
        update = feed.receive()
    assert counts_in(update) == {"lab": 0, "office": 1}
    assert_holds(update, site_id=site.id, count=1, version=version)


def test_a_reader_of_one_zone_hears_nothing_of_the_others(site):
    with site.live(zone_id="floor") as feed:
        assert set(counts_in(feed.receive())) == {"floor", "lab", "office"}
        site.send([enter("ann", "gym"), enter("bob", "building")])
        site.send(enter("cat", "lab"))
        update = feed.receive()
    assert (update["count"], counts_in(update)) == (1, {"floor": 1, "lab": 1})


def test_a_reader_may_wait_for_a_zone_that_no_event_has_named_yet(site):
    with site.live(zone_id="shed") as feed:
        assert feed.receive()["count"] == 0
        site.send(enter("ann", "shed"))
        assert counts_in(feed.receive()) == {"shed": 1}


def test_an_expiry_is_pushed_under_a_new_version(site):
    with site.live() as feed:
        feed.receive()
        site.send(enter("ann", "gym", expires_at=ahead(seconds=1.5)))
        arrival, expiry = feed.receive(), feed.receive()
    assert (counts_in(arrival), counts_in(expiry)) == ({"gym": 1}, {"gym": 0})
    assert expiry["version"] > arrival["version"]


def test_a_change_of_settings_is_pushed(site):
    with site.live() as feed:
        assert set(counts_in(feed.receive())) == set(CAMPUS)
        site.change({"zones": {"lab": {"capacity": 4}, "office": None}})
        update = feed.receive()
    assert column(update["zones"], "zone_id", "capacity") == [("lab", 4)]
    assert update["removed"] == ["office"]


def test_a_reader_that_stops_reading_gets_the_newest_state_and_no_backlog(site):
    rounds, zones = 60, [f"{n:0200}" for n in range(300)]
    with site.live() as stalled, site.live() as attentive:
        for count in range(1, rounds + 1):
            version = site.send([event(zone_id, count=count) for zone_id in zones])["version"]
            # So each round is a message of its own for a reader that keeps up.
            attentive.receive_until(lambda document: document["version"] >= version)
        documents = [stalled.receive()]
        while documents[-1]["version"] < version:
            documents.append(stalled.receive())
    assert counts_in(documents[-1]) == dict.fromkeys(zones, rounds)
    assert len(documents) < rounds / 2


def test_a_reader_that_vanishes_disturbs_no_other(site):
    with site.live() as staying, site.live() as vanishing:
        vanishing.socket.shutdown()
        site.send(enter("ann", "gym"))
        staying.receive_until(lambda document: document["count"] == 1)
        site.send(leave("ann", "gym"))
        assert staying.receive()["count"] == 0


def test_sigterm_closes_the_socket(server, site):
    with site.live() as feed:
        feed.receive()
        assert server.terminate() == 0
        assert close_code(feed) == GOING_AWAY


def test_deleting_the_site_closes_the_socket(site):
    with site.live() as feed:
        feed.receive()
        site.request("DELETE")
        assert close_code(feed) == GOING_AWAY


def test_an_unknown_site_refuses_the_upgrade(server):
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        server.site("nowhere").live()
    assert refusal.value.status_code == 404
