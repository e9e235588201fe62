"""The profiles `emqx` and `mqtt-status`. The payloads have the fields that EMQX's own code gives them."""

import contextlib
import itertools
import socket

import paho.mqtt.client
import pytest

import engines
from clocks import Clock
from consumers import Consumer
from harness import eventually
from online import await_within, within
from samples import ago, assert_holds, column, mid_period
from sources.watching import await_source

NODE = "emqx@127.0.0.1"
SYS = f"$SYS/brokers/{NODE}/clients"


def milliseconds_ago(**length):
    return int(ago(**length).timestamp() * 1000)


def system_topic(client_id, since, until=None, reason="tcp_closed"):
    """Each of these gives the (topic, payload) of a connect, or with `until` of its disconnect."""
    payload = {
        "clientid": client_id, "username": "fleet", "ipaddress": "192.0.2.7", "sockport": 1883,
        "protocol": "mqtt", "proto_name": "MQTT", "proto_ver": 5, "connected_at": since, "ts": until or since,
    }
    if until:
        return f"{SYS}/{client_id}/disconnected", payload | {"reason": reason, "disconnected_at": until}
    return f"{SYS}/{client_id}/connected", payload | {"keepalive": 60, "clean_start": True}


def webhook(client_id, since, until=None, reason="tcp_closed"):
    """A rule's output is the same."""
    payload = {
        "clientid": client_id, "username": "fleet", "peername": "192.0.2.7:52918", "node": NODE,
        "proto_name": "MQTT", "proto_ver": 5, "connected_at": since, "timestamp": until or since,
        "metadata": {"rule_id": "presence_WH_D"}, "client_attrs": {},
    }
    if until:
        return None, payload | {"event": "client.disconnected", "reason": reason, "disconnected_at": until}
    return None, payload | {"event": "client.connected", "keepalive": 60, "clean_start": True}


def webhook_before_5_8_6(client_id, since, until=None, reason="tcp_closed"):
    """A disconnect does not say which connection it ends."""
    _, payload = webhook(client_id, since, until, reason)
    return None, {name: value for name, value in payload.items() if not (until and name == "connected_at")}


def web_hook_of_version_4(client_id, since, until=None, reason="tcp_closed"):
    payload = {"clientid": client_id, "username": "fleet", "node": NODE}
    if until:
        reason = reason.replace("takenover", "takeovered")
        return None, payload | {"action": "client_disconnected", "reason": reason, "disconnected_at": until}
    return None, payload | {"action": "client_connected", "keepalive": 60, "connected_at": since}


each_shape = pytest.mark.parametrize(
    "shape", [system_topic, webhook, webhook_before_5_8_6, web_hook_of_version_4]
)


def ingest(site, *messages, profile="emqx", **query):
    for topic, payload in messages:
        reply = site.post(f"ingest/{profile}", payload, topic=topic, **query)
        assert reply["rejected"] == []
    return reply


@each_shape
def test_a_device_is_online_from_its_connect_to_its_disconnect_however_long(site, shape):
    since, until = milliseconds_ago(days=500), milliseconds_ago(seconds=60)
    ingest(site, shape("pump-1", since), shape("pump-2", since))
    assert site.people() == {"pump-1": "online", "pump-2": "online"}
    ingest(site, shape("pump-1", since, until))
    assert_holds(ingest(site, shape("pump-1", since)), accepted=0, duplicates=1)
    assert site.people() == {"pump-2": "online"}
    assert_holds(site.figures(zone_id="online"), exits=1, dwell_mean=pytest.approx((until - since) / 1000))


@each_shape
@pytest.mark.parametrize("reason, lag", [
    ("takenover", 3), ("discarded", 3), ("takenover", -3), ("keepalive_timeout", -2000),
])
def test_a_reconnect_stays_online_in_any_order_of_delivery_and_leaves_no_ghost(site, shape, reason, lag):
    """The old connection ends `lag` milliseconds after the new one begins."""
    first, second, end = (milliseconds_ago(seconds=age) for age in (300, 200, 100))
    orders = {f"pump-{number}": order for number, order in enumerate(itertools.permutations(range(3)))}
    for name, order in orders.items():
        messages = [shape(name, first), shape(name, first, second + lag, reason), shape(name, second)]
        ingest(site, *(messages[place] for place in order))
    assert within(site) == set(orders)
    ingest(site, *(shape(name, second, end) for name in orders))
    assert within(site) == set()


def test_a_subscription_is_passed_over_and_a_strange_payload_is_rejected(site):
    payload = {"clientid": "pump-1", "protocol": "mqtt", "topic": "commands/#", "ts": milliseconds_ago()}
    for kind in ("subscribed", "unsubscribed"):
        assert ingest(site, (f"{SYS}/pump-1/{kind}", payload))["accepted"] == 0
    for profile, body in [("emqx", {"temperature": 21}), ("mqtt-status", "21.5")]:
        reply = site.request("POST", f"ingest/{profile}", body, topic="devices/pump-1/status")
        assert column(reply.body["rejected"], "code") == ["unknown_payload"]
    assert site.listing("events") == []


def test_a_request_may_name_another_zone(site):
    ingest(site, webhook("pump-1", milliseconds_ago()), zone_id="pumps")
    ingest(site, ("valve-1/status", "online"), profile="mqtt-status", zone_id="valves")
    assert site.people() == {"pump-1": "pumps", "valve-1": "valves"}


@pytest.mark.parametrize("topic", ["devices/pump-1/status", "tele/pump-1/LWT", "pump-1/status"])
def test_a_status_names_its_device_in_the_topic(site, topic):
    for status, online in [("online", True), ("offline", False), ("Online", True), ("Offline", False)]:
        ingest(site, (topic, status), profile="mqtt-status")
        assert site.people() == ({"pump-1": "online"} if online else {})


@contextlib.contextmanager
def device(broker, name):
    """Online, and at the end cut off with no goodbye, so that the broker publishes its will."""
    client, topic = paho.mqtt.client.Client(client_id=name), f"devices/{name}/status"
    client.will_set(topic, "offline", qos=1, retain=True)
    client.connect("127.0.0.1", broker.port)
    with contextlib.closing(client.socket()):
        message = client.publish(topic, "online", qos=1, retain=True)
        eventually(lambda: client.loop(0.05) == 0 and message.is_published())
        yield
        client.socket().shutdown(socket.SHUT_RDWR)


def test_a_last_will_takes_a_device_offline_and_time_does_not(serve, shifting_library, tmp_path):
    clock = Clock(shifting_library, tmp_path / "shift")
    server = serve(env=clock.env)
    site = server.new_site(mid_period(), "default")
    with engines.Mosquitto() as broker, device(broker, "before-the-server"):
        server.flags += ["--source", f"{broker.url}/devices/+/status?profile=mqtt-status"]
        feed = Consumer(site)
        await_source(server.restart(), state="running")
        with device(broker, "pump-1"):
            await_within(site, "online", "before-the-server", "pump-1")
        await_within(site, "online", "before-the-server")
        with device(broker, "pump-1"):
            await_within(site, "online", "before-the-server", "pump-1")
            server.kill()
        clock.set(hours=72)
        server.start()
        await_within(site, "online", "before-the-server")
        assert feed.await_match().story("pump-1", "online") == ["joined", "left"] * 2
        assert feed.story("before-the-server", "online") == ["joined"]
