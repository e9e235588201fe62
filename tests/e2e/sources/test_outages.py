"""A source outlasts a journal or a broker that is away."""

import pytest

from brokers import only, publish_mqtt
from samples import enter, event
from watching import await_counts, await_error, await_source

CROSSING = event("gym", **{"in": 1})


@pytest.mark.stores("postgres")
def test_nothing_is_acknowledged_while_the_journal_is_down(queue, postgres, fed_by):
    site = fed_by(queue.url())
    queue.publish(CROSSING)
    await_counts(site, gym=1)
    postgres.stop(immediate=True)
    queue.publish(*[CROSSING] * 20)
    assert await_source(site.server, state="waiting", messages=1)["error"]
    site.server.kill()
    postgres.start()
    site.server.start()
    await_counts(site, gym=21)


@only("list")
@pytest.mark.stores("shared")
def test_a_backlog_stays_in_the_broker_until_the_journal_is_back(queue, redis, postgres, fed_by):
    site = fed_by(queue.url())
    await_source(site.server, state="running")
    postgres.stop(immediate=True)
    queue.publish(*[CROSSING] * 20_000)
    await_source(site.server, state="waiting", messages=0)
    assert redis.call("LLEN", "doors") >= 15_000
    postgres.start()
    await_source(site.server, state="running", error=None, lag=0)
    await_counts(site, gym=20_000)


def test_a_server_starts_and_stops_without_its_broker_and_reads_once_it_is_there(queue, fed_by):
    queue.publish(CROSSING)
    queue.cut()
    site = fed_by(queue.url())
    assert await_source(site.server, state="retrying", lag=None)["error"]
    site.server.restart()
    site.send(enter("ann", "lab"))
    queue.mend()
    await_counts(site, gym=1, lab=1)
    await_source(site.server, state="running", error=None)


@only("amqp")
def test_a_queue_that_is_deleted_is_named_and_read_again_once_it_is_back(queue, fed_by):
    site = fed_by(queue.url())
    await_source(site.server, state="running")
    queue.channel.queue_delete(queue.name)
    await_error(site.server, queue.name)
    queue.declare()
    queue.publish(CROSSING)
    await_counts(site, gym=1)


@only("amqp")
def test_a_queue_that_is_made_again_is_read_though_another_consumer_is_back_first(queue, fed_by):
    site = fed_by(queue.url())
    await_source(site.server, state="running")
    queue.channel.queue_delete(queue.name)
    queue.declare()
    # It takes one message, and no more.
    queue.channel.basic_qos(prefetch_count=1)
    queue.channel.basic_consume(queue.name, lambda *_: None)
    queue.publish("", "", CROSSING)
    await_counts(site, gym=1)


def test_a_restarted_mqtt_broker_is_read_again(mosquitto, fed_by):
    site = fed_by(f"{mosquitto.url}/doors/#")
    publish_mqtt(mosquitto.port, "doors/east", event("lab", count=2), retain=True)
    await_counts(site, lab=2)
    mosquitto.stop()
    await_source(site.server, state="retrying")
    mosquitto.start()
    publish_mqtt(mosquitto.port, "doors/east", CROSSING)
    await_counts(site, gym=1, lab=2)


@only("stream", "list")
def test_a_redis_that_comes_back_empty_is_read_again(queue, redis, fed_by):
    queue.publish(CROSSING)
    site = fed_by(queue.direct_url)
    await_source(site.server, accepted=1, lag=0)
    redis.restart()
    queue.publish(CROSSING)
    await_counts(site, gym=2)
