"""POST rejected/replay."""

import datetime

import pytest

from brokers import only
from samples import ago, assert_holds, assert_problem, column, mid_period
from watching import await_counts, await_error, await_rejected, await_source

WRONG = '[[read]]\nmap = { zone_id = "room", in = "name" }'
RIGHT = WRONG.replace('"name"', '"came"')


def crossing(came):
    return {"room": "gym", "name": "east", "came": came}


@pytest.fixture
def profile(profiles):
    """The file of the profile `own`, which rejects every crossing()."""
    (profiles / "own.toml").write_text(WRONG)
    return profiles / "own.toml"


@only("stream")
@pytest.mark.stores("embedded", "shared")
def test_messages_count_once_and_at_their_arrival_after_their_profile_is_fixed(queue, profile, fed_by):
    queue.publish(crossing(2), crossing(2), crossing("many"))
    site = fed_by(queue.url(profile="own"), "--profiles", profile.parent)
    await_rejected(site, 3)
    assert_holds(site.post("rejected/replay"), replayed=3, accepted=0, rejected=3)
    site.server.restart(crash=True)

    fixed_at = ago()
    profile.write_text(RIGHT)
    assert_holds(site.post("rejected/replay"), replayed=3, accepted=2, duplicates=0, rejected=1)
    await_counts(site, gym=4)
    assert max(map(datetime.datetime.fromisoformat, column(site.listing("events"), "timestamp"))) < fixed_at
    assert "many" in await_rejected(site, 1)[0]["message"]
    assert_holds(site.post("rejected/replay"), replayed=1, accepted=0)

    queue.publish(crossing(1))
    await_counts(site, gym=5)


@only("list")
def test_a_source_holds_its_messages_while_its_profile_does_not_parse(queue, profile, fed_by):
    site = fed_by(queue.url(profile="own"), "--profiles", profile.parent)
    profile.write_text("[[read]]\nmapp = 1")
    queue.publish(crossing(2))
    await_error(site.server, "mapp", state="waiting")
    # In one step, as the source may read it at any moment.
    profile.with_suffix(".new").write_text(RIGHT)
    profile.with_suffix(".new").rename(profile)
    await_source(site.server, state="running", accepted=1, rejected=0)


@pytest.fixture
def site(make_server, profile):
    return make_server("--profiles", profile.parent).new_site(mid_period())


def test_a_replay_can_pick_one_source_or_one_row(site, profile):
    profile.with_stem("other").write_text(WRONG)
    for name, came in (("own", 1), ("own", 10), ("other", 100)):
        assert site.request("POST", f"ingest/{name}", crossing(came)).status == 422
    profile.write_text(RIGHT)
    first, _, _ = await_rejected(site, 3)
    assert_holds(site.post("rejected/replay", id=first["id"]), replayed=1, accepted=1)
    await_counts(site, gym=1)
    assert_problem(site.request("POST", "rejected/replay", id=first["id"]), 404, str(first["id"]))
    assert_holds(site.post("rejected/replay", source="ingest/other", profile="own"), replayed=1, accepted=1)
    await_counts(site, gym=101)
    assert column(await_rejected(site, 1), "source") == ["ingest/own"]


def test_a_replay_leaves_alone_the_records_that_had_counted(site, profile):
    profile.write_text(RIGHT)
    site.post("ingest/own", [crossing(2), crossing("many") | {"people": 3}])
    profile.write_text(RIGHT.replace('"came"', '"people|came"'))
    assert_holds(site.post("rejected/replay"), replayed=1, accepted=1, rejected=0)
    await_counts(site, gym=5)


def test_a_replay_keeps_the_topic_and_the_query(site, profile):
    site.request("POST", "ingest/own", crossing(2), topic="rooms/lab", door="west")
    profile.write_text('[[read]]\nmap = { zone_id = "$topic.2", device_id = "$query.door", in = "came" }')
    site.post("rejected/replay")
    assert column(site.listing("events"), "zone_id", "device_id") == [("lab", "west")]


def test_an_unknown_profile_replays_nothing(site):
    site.request("POST", "ingest/own", crossing(2))
    assert_problem(site.request("POST", "rejected/replay", profile="nonesuch"), 404, "nonesuch")
    assert column(await_rejected(site, 1), "replayable") == [True]


def test_what_post_events_rejected_is_for_its_sender_to_send_again(site):
    site.request("POST", "events", {"zone_id": "gym"})
    assert column(await_rejected(site, 1), "source", "replayable") == [(None, False)]
    assert site.post("rejected/replay")["replayed"] == 0
