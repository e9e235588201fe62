"""Equal messages with no time and no id each count once, though their broker gives them no identity."""

import contextlib

import pytest

from brokers import AmqpQueue, MqttTopics, only
from harness import eventually
from samples import enter, event, mid_period
from watching import await_counts, await_rejected, await_source

CROSSING = event("gym", **{"in": 1})
LAST = event("lab", **{"in": 1})
QUEUE_TYPES = ("classic", "quorum", "stream")

in_both_modes = pytest.mark.stores("embedded", "shared")


def count_without_acknowledging(site, queue, zone_id="gym"):
    """The broker never hears that one crossing was counted. It hears again after queue.mend()."""
    queue.line.deaf_after = b"zone_id"
    queue.publish(event(zone_id, **{"in": 1}), named=False)
    eventually(lambda: zone_id in site.counts())


@in_both_modes
@only("mqtt", "amqp")
def test_30000_equal_messages_and_three_kills_count_30000(queue, prepared):
    site = prepared("--source", queue.direct_url)
    for wave in range(3):
        queue.publish(*[CROSSING] * 10_000, named=False)
        site.server.start()
        eventually(lambda: site.get("status")["events"] > 10_000 * wave)
        site.server.kill()
    queue.publish(LAST, named=False)
    site.server.start()
    await_counts(site, gym=30_000, lab=1)


@in_both_modes
@only("mqtt", "amqp", "amqp-quorum")
def test_after_a_kill_the_committed_message_is_known_and_its_uncommitted_equals_count(queue, fed_by):
    site = fed_by(queue.url())
    await_source(site.server, state="running")
    count_without_acknowledging(site, queue)
    site.server.kill()
    queue.mend()
    queue.publish(CROSSING, CROSSING, LAST, named=False)
    await_source(site.server.start(), messages=4, duplicates=1)
    assert site.counts() == {"gym": 3, "lab": 1}


@only("mqtt", "amqp")
def test_equal_unreadable_messages_are_each_listed_once_across_a_kill(queue, fed_by):
    site = fed_by(queue.url())
    await_source(site.server, state="running")
    queue.line.deaf_after = b"broken"
    queue.publish("broken", named=False)
    await_rejected(site, 1)
    site.server.kill()
    queue.mend()
    queue.publish("broken", named=False)
    await_source(site.server.start(), messages=2)
    await_rejected(site, 2)


@in_both_modes
def test_a_restart_of_mosquitto_counts_nothing_twice(mosquitto, fed_by):
    with MqttTopics(mosquitto) as queue:
        site = fed_by(queue.url())
        await_source(site.server, state="running")
        count_without_acknowledging(site, queue)
        site.server.kill()
        mosquitto.stop()
        mosquitto.start()
        queue.mend()
        queue.publish(CROSSING, named=False)
        await_source(site.server.start(), messages=2, duplicates=1)
        assert site.counts() == {"gym": 2}


def test_a_new_mqtt_session_that_repeats_a_packet_id_loses_no_message(mosquitto, fed_by):
    with MqttTopics(mosquitto) as queue:
        site = fed_by(queue.url(name="doors"))
        await_source(site.server, state="running")
        count_without_acknowledging(site, queue)
        site.server.kill()
    mosquitto.stop()
    (mosquitto.folder / "mosquitto.db").unlink()
    mosquitto.start()
    with MqttTopics(mosquitto) as queue:
        queue.publish(CROSSING, named=False)
        site.server.flags[-1] = queue.url(name="doors")
        await_source(site.server.start(), messages=1, duplicates=0)
        assert site.counts() == {"gym": 2}


def test_a_restart_of_rabbitmq_counts_nothing_twice_in_either_mode(rabbitmq, serve, start_nodes):
    """One test for all, since the restart is slow."""
    with contextlib.ExitStack() as stack:
        readers = []
        for start in (serve, lambda *flags: start_nodes(1, *flags)[0]):
            queues = {each: stack.enter_context(AmqpQueue(rabbitmq, each)) for each in QUEUE_TYPES}
            server = start(*(f"--source={queue.url(name=each)}" for each, queue in queues.items()))
            server.site().change(mid_period())
            readers += [(server.site(), each, queue) for each, queue in queues.items()]
        for site, name, queue in readers:
            await_source(site.server, name, state="running")
            count_without_acknowledging(site, queue, name)
            queue.cut()
        rabbitmq.stop()
        rabbitmq.start()
        for _, name, queue in readers:
            queue.connect()
            queue.publish(event(name, **{"in": 1}), event(f"after-{name}", **{"in": 1}), named=False)
            queue.mend()
        for site, name, _ in readers:
            eventually(lambda: f"after-{name}" in site.counts())
            assert site.counts()[name] == 2


@only("mqtt")
def test_the_cursor_names_nobody_and_goes_with_its_site(queue, make_server):
    server = make_server("--source", queue.url(site="annex"))
    site = server.new_site(site_id="annex")
    await_source(server, state="running")
    queue.line.deaf_after = b"annabel"
    queue.publish(enter("annabel", "gym"), named=False)
    await_counts(site, gym=1)
    server.kill()
    ((state,),) = server.sql("SELECT state FROM source_cursors")
    assert state and b"annabel" not in state and b"gym" not in state
    server.flags.clear()
    server.start()
    assert site.request("DELETE").status in (200, 204)
    assert server.terminate() == 0
    assert server.sql("SELECT * FROM source_cursors") == []
