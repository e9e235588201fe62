"""`serve --publish`, against a real Mosquitto."""

import contextlib
import json
import re
import subprocess
import threading

import paho.mqtt.client
import pytest

import engines
from crowds import crossing
from harness import PATIENCE_SECONDS, eventually
from samples import assert_holds, enter, event, mid_period
from shared.nodes import leads
from sources.certificates import Certificates

ZONES = {"hall": {"name": "Great Hall", "capacity": 40}, "gym": {}}
STATUS, TOTAL = "headcount/default/status", "headcount/default/total"
HALL, GYM = "headcount/default/zones/hall", "headcount/default/zones/gym"
PASSWORD = "s3cret-word"


@pytest.fixture
def broker():
    with engines.Mosquitto() as running:
        yield running


@pytest.fixture
def publishing(serve, broker):
    """publishing(rest_of_url) gives the site `default`, with ZONES, of a server that publishes it."""
    return lambda rest="": serve("--publish", broker.url + rest).new_site(mid_period(zones=ZONES), "default")


@contextlib.contextmanager
def listening(broker):
    """Gives a list that fills with (topic, payload, retained), and already has the retained messages."""
    messages, marked = [], threading.Event()

    def take(_client, _data, message):
        if message.topic == "mark":
            return marked.set()
        text = message.payload.decode()
        messages.append((message.topic, json.loads(text) if text.startswith("{") else text, message.retain))

    client = paho.mqtt.client.Client()
    client.on_message = take
    client.connect("127.0.0.1", broker.port)
    client.subscribe("#")
    client.publish("mark", "")
    client.loop_start()
    try:
        assert marked.wait(PATIENCE_SECONDS)
        yield messages
    finally:
        client.disconnect()
        client.loop_stop()


def await_retained(broker, expected):
    """Returns {topic: payload} of all that the broker keeps, once that includes `expected`."""

    def agree():
        with listening(broker) as messages:
            kept = {topic: payload for topic, payload, retained in messages if retained}
        assert {topic: kept.get(topic) for topic in expected} == expected
        return kept

    return eventually(agree)


def exactly(count, **more):
    return {"count": count, "low": count, "high": count} | more


def descriptions(kept, prefix="homeassistant"):
    """By the topic that each describes."""
    shape = re.compile(rf"{prefix}/sensor/[\w-]+/config", re.ASCII)
    return {each["state_topic"]: each for topic, each in kept.items() if shape.fullmatch(topic)}


def test_every_zone_and_the_total_are_retained_and_follow_the_counts(publishing, broker):
    site = publishing()
    await_retained(broker, {STATUS: "online", HALL: exactly(0, capacity=40, level="quiet"), GYM: exactly(0)})
    site.send([crossing(None, 30), enter("ann", "gym")])
    zones = {zone["zone_id"]: zone for zone in site.get("occupancy")["zones"]}
    low, high = zones["hall"]["low"], zones["hall"]["high"]
    kept = await_retained(broker, {
        HALL: {"count": 30, "low": low, "high": high, "capacity": 40, "level": "busy"}, GYM: exactly(1),
        TOTAL: {"count": 31, "low": low + 1, "high": high + 1},
    })
    assert low < 30 < high and "ann" not in str(kept)


def test_home_assistant_gets_a_description_of_each_count_that_keeps_its_id(publishing, broker):
    site = publishing()
    found = descriptions(await_retained(broker, {GYM: exactly(0), STATUS: "online"}))
    assert set(found) == {HALL, GYM, TOTAL} and len({each["unique_id"] for each in found.values()}) == 3
    assert_holds(found[HALL], name="Great Hall", availability_topic=STATUS)
    assert found[HALL]["value_template"] == "{{ value_json.count }}"
    site.change({"zones": {"hall": {"name": "Aula"}}})
    renamed = found[HALL] | {"name": "Aula"}
    eventually(lambda: descriptions(await_retained(broker, {}))[HALL] == renamed)


def test_ids_are_escaped_to_one_level_of_a_topic(publishing, broker):
    ids = {"a/b": "a%2Fb", "c+#": "c%2B%23", "a%2Fb": "a%252Fb", "图书 馆": "图书 馆"}
    publishing().send([event(zone_id, count=count) for count, zone_id in enumerate(ids, 1)])
    topics = {f"headcount/default/zones/{level}": exactly(n) for n, level in enumerate(ids.values(), 1)}
    assert set(topics) <= set(descriptions(await_retained(broker, topics)))


def test_a_zone_that_is_no_longer_listed_keeps_its_sensor_with_a_count_of_zero(publishing, broker):
    site = publishing()
    await_retained(broker, {HALL: exactly(0, capacity=40, level="quiet")})
    site.change({"zones": {"hall": None}})
    assert HALL in descriptions(await_retained(broker, {HALL: exactly(0)}))


def test_the_numbers_are_null_while_a_device_is_silent(publishing, broker):
    site = publishing()
    site.change({"devices": {"door": {"zone_id": "hall", "silent_after": "1s"}}})
    site.send(crossing(None, 7, device_id="door"))
    await_retained(broker, {HALL: exactly(None, capacity=40, level="unknown"), TOTAL: exactly(None)})


def test_a_burst_of_changes_makes_a_few_messages_and_leaves_other_zones_alone(publishing, broker):
    site = publishing()
    await_retained(broker, {GYM: exactly(0), STATUS: "online"})
    with listening(broker) as messages:
        for count in range(1, 101):
            site.send(event("gym", count=count, device_id="camera"))
        eventually(lambda: (GYM, exactly(100), False) in messages)
    topics = [topic for topic, _, retained in messages if not retained]
    assert set(topics) <= {GYM, TOTAL} and topics.count(GYM) < 50


def test_the_url_names_the_prefix_the_site_and_the_discovery(serve, broker):
    urls = [f"{broker.url}/school/counts?discovery=off", f"{broker.url}?site=a%2Fb&discovery=ha"]
    server = serve(*(word for url in urls for word in ("--publish", url)))
    server.site().send(enter("ann", "gym"))
    # A site that is made after the start is published from then on.
    server.new_site({}, "a/b").send(event("hall", count=2))
    kept = await_retained(broker, {
        "school/counts/default/zones/gym": exactly(1), "headcount/a%2Fb/zones/hall": exactly(2),
        "school/counts/default/status": "online", "headcount/a%2Fb/status": "online",
    })
    assert set(descriptions(kept, "ha")) == {"headcount/a%2Fb/zones/hall", "headcount/a%2Fb/total"}
    assert {topic.partition("/")[0] for topic in kept} == {"school", "headcount", "ha"}


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_the_status_is_offline_while_the_server_is_gone(publishing, broker, end):
    server = publishing().server
    await_retained(broker, {STATUS: "online"})
    getattr(server, end)()
    await_retained(broker, {STATUS: "offline"})
    server.start()
    await_retained(broker, {STATUS: "online"})


def test_a_broker_that_lost_everything_gets_everything_again(publishing, broker):
    site = publishing()
    before = await_retained(broker, {GYM: exactly(0), STATUS: "online"})
    broker.stop()
    (broker.folder / "mosquitto.db").unlink()
    site.send(enter("ann", "gym"))
    eventually(lambda: "cannot publish" in site.server.log)
    broker.start()
    await_retained(broker, before | {GYM: exactly(1), TOTAL: exactly(1)})


def test_a_broker_that_hangs_holds_up_neither_events_nor_the_end(publishing, broker):
    broker.freeze()
    site = publishing()
    assert site.send(enter("ann", "gym"))["count"] == 1
    assert site.server.terminate() == 0


@pytest.mark.parametrize("way", ["in the URL", "in a file", "wrong"])
def test_a_password_is_used_and_never_logged(serve, tmp_path, way):
    port, users = engines.free_port(), tmp_path / "users"
    subprocess.run(["mosquitto_passwd", "-c", "-b", users, "counter", PASSWORD], check=True)
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    url = {
        "in the URL": f"mqtt://counter:{PASSWORD}@127.0.0.1:{port}",
        "in a file": f"mqtt://127.0.0.1:{port}?user=counter&password_file={tmp_path / 'password'}",
        "wrong": f"mqtt://127.0.0.1:{port}?user=counter&password={PASSWORD}-not",
    }[way]
    settings = [f"listener {port} 127.0.0.1", f"password_file {users}"]
    with engines.Mosquitto(*settings, per_listener=True) as guarded:
        server = serve("--publish", url)
        eventually(lambda: ("not authorised" if way == "wrong" else "publishing counts") in server.log)
        await_retained(guarded, {STATUS: None if way == "wrong" else "online"})
    assert server.terminate() == 0 and PASSWORD not in server.log


def test_it_publishes_over_tls_only_to_a_broker_that_it_trusts(serve, tmp_path):
    port, made = engines.free_port(), Certificates(tmp_path)
    files = [f"cafile {made.ca_file}", f"certfile {made.cert_file}", f"keyfile {made.key_file}"]
    own = f"cert_file={made.cert_file}&key_file={made.key_file}"
    listener = [f"listener {port} 127.0.0.1", "allow_anonymous true", "require_certificate true"]
    with engines.Mosquitto(*listener, *files, per_listener=True) as guarded:
        server = serve("--publish", f"mqtts://localhost:{port}?{own}&ca_file={made.other_ca_file}")
        eventually(lambda: "cannot publish" in server.log)
        await_retained(guarded, {STATUS: None})
        serve("--publish", f"mqtts://localhost:{port}?{own}&ca_file={made.ca_file}&client_id=counter")
        await_retained(guarded, {STATUS: "online"})
        assert " as counter " in guarded.log


def test_a_bad_url_stops_the_start_and_is_not_repeated_with_its_password(serve, broker):
    origin = f"counter:{PASSWORD}@127.0.0.1:{broker.port}"
    for url, naming in [
        (f"http://{origin}", "mqtt://"), (origin, "mqtt://"), ("mqtt://", "host"),
        (f"mqtt://{origin}/a/+", "+"), (f"mqtt://{origin}?discovery=%23", "#"),
        (f"mqtt://{origin}?profile=axis", "profile"), (f"mqtt://{origin}x", "--publish"),
    ]:
        server = serve("--publish", url, start=False).launch()
        assert server.wait() == 2, url
        assert "--publish" in server.log and naming in server.log and PASSWORD not in server.log


def test_of_several_nodes_the_leader_alone_publishes_and_the_next_takes_over(start_nodes, broker):
    nodes = start_nodes(2, "--publish", broker.url)
    eventually(lambda: sum(map(leads, nodes)) == 1)
    follower, leader = sorted(nodes, key=leads)
    site = follower.new_site(mid_period(zones=ZONES), "default")
    site.send(enter("ann", "gym"))
    await_retained(broker, {STATUS: "online", GYM: exactly(1)})
    eventually(lambda: "publishing counts" in leader.log)
    assert "publish" not in follower.log
    assert leader.terminate() == 0
    site.send(enter("bob", "gym"))
    await_retained(broker, {STATUS: "online", GYM: exactly(2)})
