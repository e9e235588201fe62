"""What is MQTT's own: retained messages, sessions and topics."""

from brokers import publish_mqtt
from samples import ago, enter, event
from watching import await_counts, await_source


def test_a_new_subscription_counts_only_retained_messages_that_cannot_count_twice(mosquitto, fed_by):
    retained = {
        "crossing": event("gym", **{"in": 5}),
        "pass": enter("ann", "gym"),
        "timed": event("lab", ago(minutes=1), **{"in": 2}),
        "named": event("office", event_id="e1", **{"in": 3}),
        "count": event("hall", count=4),
    }
    for door, message in retained.items():
        publish_mqtt(mosquitto.port, f"doors/{door}", message, retain=True)
    site = fed_by(f"{mosquitto.url}/doors/#?client_id=first")
    await_source(site.server, messages=5, rejected=0)
    assert site.counts() == {"lab": 2, "office": 3, "hall": 4}

    publish_mqtt(mosquitto.port, "doors/crossing", event("gym", **{"in": 1}), retain=True)
    await_counts(site, gym=1, lab=2, office=3, hall=4)
    site.server.flags[-1] = f"{mosquitto.url}/doors/#?client_id=second"
    await_source(site.server.restart(), messages=5)
    assert site.counts() == {"gym": 1, "lab": 2, "office": 3, "hall": 4}


def test_a_url_alone_keeps_a_session_for_what_comes_while_the_server_is_down(mosquitto, fed_by):
    publish_mqtt(mosquitto.port, "doors/east/count", event("hall", count=4), retain=True)
    site = fed_by(f"{mosquitto.url}/doors/+/count")
    await_counts(site, hall=4)
    assert site.server.terminate() == 0
    publish_mqtt(mosquitto.port, "doors/east/battery", enter("bob", "lab"))
    publish_mqtt(mosquitto.port, "doors/west/count", enter("ann", "gym"))
    site.server.start()
    await_counts(site, hall=4, gym=1)
    await_source(site.server, messages=1)


def test_a_profile_reads_a_zone_from_the_topic(mosquitto, fed_by):
    for topic, payload in {"car": "9", "person/snapshot": b"\xff\xd8", "person": "2"}.items():
        publish_mqtt(mosquitto.port, f"frigate/lobby/{topic}", payload, retain=True)
    site = fed_by(f"{mosquitto.url}/frigate/#?profile=frigate")
    await_source(site.server, profile="frigate", messages=3, accepted=1, rejected=0)
    assert site.counts() == {"lobby": 2}
    publish_mqtt(mosquitto.port, "frigate/lobby/person", "0")
    await_counts(site)
