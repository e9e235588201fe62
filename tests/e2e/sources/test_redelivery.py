"""A crossing with no time and no id counts once, however often its broker delivers it."""

from brokers import only
from harness import eventually
from samples import column, event
from watching import await_counts, await_rejected, await_source, sources_of

CROSSING = event("gym", **{"in": 1})
LAST = event("lab", **{"in": 1})


def test_a_source_resumes_where_a_clean_stop_left_it(queue, fed_by):
    queue.publish(*[CROSSING] * 16, named=False)
    site = fed_by(queue.url())
    await_counts(site, gym=16)
    assert site.server.terminate() == 0
    queue.publish(*[CROSSING] * 8, named=False)
    site.server.start()
    await_source(site.server, messages=8, accepted=8, duplicates=0)
    assert site.counts() == {"gym": 24}


@only("amqp", "mqtt")
def test_a_clean_stop_in_a_backlog_of_nameless_messages_counts_none_twice(queue, fed_by):
    # Each is many events, so that the stop comes before the last of them.
    queue.publish(*[[CROSSING] * 40] * 6000, LAST, named=False)
    site = fed_by(queue.url())
    eventually(lambda: sources_of(site.server)[0]["messages"] > 0)
    site.server.restart()
    eventually(lambda: "lab" in site.counts(), timeout=120)
    await_counts(site, gym=240_000, lab=1)


@only("amqp", "mqtt", "stream", "list")
def test_a_crash_before_the_acknowledgement_counts_and_lists_nothing_twice(queue, fed_by):
    queue.line.deaf_after = b"colour"
    queue.publish([CROSSING, CROSSING, {"colour": "red"}])
    site = fed_by(queue.url())
    await_source(site.server, accepted=2, rejected=1)
    site.server.kill()
    queue.mend()
    await_source(site.server.start(), accepted=0, duplicates=2)
    assert site.counts() == {"gym": 2}
    assert column(await_rejected(site, 1), "index") == [2]


@only("kafka")
def test_a_new_group_reads_a_topic_again_and_counts_nothing_twice(queue, fed_by):
    queue.publish(*[CROSSING] * 16, "broken")
    site = fed_by(queue.url(name="doors", group="old"))
    await_source(site.server, messages=17)
    site.server.flags[-1] = queue.url(name="doors", group="new")
    await_source(site.server.restart(), messages=17, accepted=0, duplicates=16)
    assert site.counts() == {"gym": 16}
    assert column(await_rejected(site, 1), "payload") == ["broken"]


@only("amqp", "mqtt")
def test_a_lost_acknowledgement_of_a_nameless_message_is_no_second_crossing(queue, fed_by):
    site = fed_by(queue.url())
    await_source(site.server, state="running")
    queue.line.deaf_after = b"gym"
    queue.publish(CROSSING, named=False)
    await_counts(site, gym=1)
    queue.cut()
    queue.publish(CROSSING, LAST, named=False)
    queue.mend()
    await_source(site.server, messages=4, duplicates=1)
    assert site.counts() == {"gym": 2, "lab": 1}
