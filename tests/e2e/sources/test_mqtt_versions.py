"""Brokers that offer less than MQTT 5 at QoS 1 with shared subscriptions."""

import time

import pytest

import engines
from brokers import MqttTopics, encoded, mqtt_client, publish_mqtt
from harness import eventually
from samples import enter, event
from shared.relay import Relay
from stand_ins import SimpleMqtt
from watching import await_counts, await_error, await_source, sources_of

UPLINKS = "v3/+/devices/+/up"
ONE_IN = event("gym", **{"in": 1})


def states_for_a_while(server):
    states, end = set(), time.monotonic() + 2.5
    while time.monotonic() < end:
        states.add(sources_of(server)[0]["state"])
    return states


@pytest.mark.parametrize("to_mqtt_5", [b"", b"\x20\x02\x00\x01", b"\x20\x03\x00\x84\x00"], ids=bytes.hex)
def test_a_broker_of_3_1_1_at_qos_0_needs_no_option_and_the_source_says_what_it_loses(fed_by, to_mqtt_5):
    with SimpleMqtt(to_mqtt_5, password=b"NNSXS.KEY") as broker:
        site = fed_by(f"mqtt://doors@ttn:NNSXS.KEY@127.0.0.1:{broker.port}/{UPLINKS}")
        assert "MQTT 3.1.1" in await_source(site.server, state="running", error=None)["warning"]
        for _ in range(3):
            broker.publish("v3/doors@ttn/devices/east/up", encoded(ONE_IN))
        await_counts(site, gym=3)
        assert "are lost" in await_source(site.server, messages=3)["warning"]
        eventually(lambda: "QoS 0" in site.server.log)

        first = broker.subscriber
        broker.hang_up()
        eventually(lambda: broker.subscriber is not first)
        broker.publish("v3/doors@ttn/devices/east/up", encoded(ONE_IN))
        await_counts(site, gym=4)


def test_a_wrong_password_is_named_by_a_broker_of_3_1_1(make_server):
    with SimpleMqtt(password=b"right") as broker:
        server = make_server("--source", f"{broker.url}/{UPLINKS}?user=a&password=wrong")
        await_error(server, "not authorised")


@pytest.mark.parametrize("version, level, state", [("5", 5, "retrying"), ("3.1.1", 4, "running")])
def test_a_version_in_the_url_is_the_only_one_tried(make_server, version, level, state):
    with SimpleMqtt() as broker:
        await_source(make_server("--source", f"{broker.url}/#?version={version}"), state=state)
        assert set(broker.versions) == {level}


def test_another_version_stops_the_start(serve):
    server = serve("--source", "mqtt://127.0.0.1/#?version=4", start=False).launch()
    assert server.wait() == 2 and "version must be 5 or 3.1.1" in server.log


def test_one_dropped_connection_does_not_make_a_broker_of_mqtt_5_an_old_one(mosquitto, fed_by):
    class StartingProxy(Relay):
        dropped = False

        def _connect(self, client):
            if self.dropped:
                return super()._connect(client)
            self.dropped = True
            return client.close()

    with StartingProxy(mosquitto.port) as proxy:
        site = fed_by(proxy.reroute(f"{mosquitto.url}/doors/#"))
        await_source(site.server, state="running")
        publish_mqtt(mosquitto.port, "doors/east", ONE_IN)
        await_source(site.server, accepted=1, warning=None)
        assert proxy.dropped


def test_a_broker_that_grants_only_qos_0_is_read_with_a_warning(fed_by):
    with engines.Mosquitto("max_qos 0") as broker:
        site = fed_by(f"{broker.url}/doors/#")
        assert "QoS 0" in await_source(site.server, state="running")["warning"]
        with mqtt_client(broker.port) as client:
            client.publish("doors/east", encoded(ONE_IN))
            await_counts(site, gym=1)


def test_by_3_1_1_a_session_keeps_messages_and_a_retained_count_is_not_counted_again(mosquitto, fed_by):
    publish_mqtt(mosquitto.port, "doors/camera", event("gym", count=4), retain=True)
    site = fed_by(f"{mosquitto.url}/doors/#?version=3.1.1")
    await_counts(site, gym=4)
    publish_mqtt(mosquitto.port, "doors/east", ONE_IN)
    await_counts(site, gym=5)
    assert site.server.terminate() == 0
    publish_mqtt(mosquitto.port, "doors/east", ONE_IN, ONE_IN)
    await_source(site.server.start(), state="running")
    publish_mqtt(mosquitto.port, "doors/east", enter("ann", "lab"))
    await_counts(site, gym=7, lab=1)


def test_by_3_1_1_messages_whose_acknowledgement_was_lost_count_once(mosquitto, fed_by):
    with MqttTopics(mosquitto) as queue:
        site = fed_by(queue.url(version="3.1.1"))
        await_source(site.server, state="running")
        queue.line.deaf_after = b"gym"
        queue.publish(*[ONE_IN] * 5, named=False)
        await_counts(site, gym=5)
        site.server.kill()
        queue.cut()
        queue.mend()
        queue.publish(ONE_IN, enter("ann", "lab"), named=False)
        await_source(site.server.start(), messages=7, duplicates=5)
        await_counts(site, gym=6, lab=1)


@pytest.mark.parametrize("path", ["doors/#?group=g", "$share/g/doors/#"])
@pytest.mark.parametrize("answers, cause", [
    ({}, "refused the shared subscription"),
    ({"to_shared": 1}, "may grant and not honour"),
    ({"to_mqtt_5": b"\x20\x05\x00\x00\x02\x2a\x00"}, "has no shared subscriptions"),
])
def test_a_shared_subscription_that_is_not_honoured_never_reads_running(make_server, path, answers, cause):
    with SimpleMqtt(**answers) as broker:
        server = make_server("--source", f"{broker.url}/{path}")
        assert "running" not in states_for_a_while(server)
        await_error(server, cause)
        assert "is running" not in server.log


def test_a_shared_subscription_by_3_1_1_runs_once_a_message_shows_that_it_is_honoured(mosquitto, fed_by):
    site = fed_by(f"{mosquitto.url}/doors/#?group=g&version=3.1.1")
    await_error(site.server, "no message has come")
    publish_mqtt(mosquitto.port, "doors/east", ONE_IN)
    await_source(site.server, state="running", accepted=1, error=None)
    assert states_for_a_while(site.server) == {"running"}


def test_a_cause_too_long_for_a_chat_message_is_cut(make_server, receiver):
    with SimpleMqtt() as broker:
        source = f"{broker.url}/{'门' * 900}?group=g&name=s"
        make_server("--source", source, f"--webhook=wecom+{receiver.url}/chat")
        text = receiver.first("/chat").body["text"]["content"]
    assert "refused the shared subscription" in text and text.endswith("门...") and len(text.encode()) <= 2048
