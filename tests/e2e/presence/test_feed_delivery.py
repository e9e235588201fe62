"""The feed as server-sent events, and in batches to a webhook."""

import json

import pytest

from consumers import Consumer, Lists, Stream, brief
from harness import eventually
from online import beat
from receiver import SECRET, Answer
from samples import enter, event, leave, mid_period

both_stores = pytest.mark.stores("embedded", "shared")


@both_stores
def test_a_stream_has_the_past_and_then_each_change_and_resumes_at_any_event(sites):
    sites[0].send(enter("ann", "lab"))
    with Stream(sites[1]) as stream:
        changes = stream.take(4)
        sites[0].send(leave("ann", "lab"))
        changes += stream.take(4)
    assert changes == Consumer(sites[0]).changes
    for place, last_id in enumerate(stream.ids[:-1], 1):
        assert sites[0].get("changes", after=last_id)["changes"] == changes[place:]
        # A browser comes back to the URL that it began with.
        with Stream(sites[0], last_id, after=stream.ids[0]) as resumed:
            assert resumed.take(len(changes) - place) == changes[place:]


def test_a_stream_resumes_after_a_kill_and_does_not_hold_up_a_stop(server, site):
    beat(site, "fleet", *range(2999))
    with Stream(site) as stream:
        changes = stream.take(1500)
    site.send(enter("ann", "fleet"))
    server.restart(crash=True)
    with Stream(site, stream.ids[-1]) as resumed:
        assert changes + resumed.take(1501) == Consumer(site).changes
        assert server.terminate() == 0
        assert list(resumed) == []


def test_a_stream_keeps_to_its_zone_and_role_and_ends_with_its_key(as_role):
    admin = as_role("admin")
    with Stream(as_role("counts"), zone_id="lab") as stream:
        for events in (enter("bob", "gym"), enter("ann", "lab"), leave("ann", "lab")):
            admin.send(events)
        assert brief(stream.take(2)) == ["occupied lab", "vacated lab"]
        assert admin.server.request("DELETE", "/v1/keys/counts").status in (200, 204)
        assert list(stream) == []


@both_stores
def test_an_erasure_ends_a_stream_and_its_next_request_gets_410(sites):
    sites[0].send(enter("zelda-k", "gym"))
    with Stream(sites[1]) as stream:
        stream.take(2)
        sites[0].post("erase", {"person_id": "zelda-k"})
        assert list(stream) == []
    with Stream(sites[1], stream.ids[-1]) as again:
        assert again.response.status == 410


@pytest.fixture
def hooks(receiver, tmp_path):
    """hooks(PATH=kinds, ...) gives the flags for webhooks at those paths of the receiver."""

    def flags(**kinds):
        lines = []
        for path, names in kinds.items():
            lines += ["[[webhooks]]", f'url = "{receiver.url}/{path}"', f'secret = "{SECRET}"']
            lines += [f"kinds = {json.dumps(names)}"] if names else []
        (tmp_path / "headcount.toml").write_text("\n".join(lines))
        return ["--config", tmp_path / "headcount.toml"]

    return flags


def batches(receiver, site, path="/hook"):
    """The `data` of the site's batches that were accepted, without those that came again under one id."""
    accepted = {}
    for post in receiver.posts(path):
        if post.answer.status == 200 and post.body["type"] == "changes":
            data = post.body["data"]
            assert accepted.setdefault(post.headers["webhook-id"], data) == data
    return [data for data in accepted.values() if data["site_id"] == site.id]


def await_delivered(receiver, site):
    """The receiver's lists, once they are the site's."""

    def applied():
        lists = Lists()
        for batch in batches(receiver, site):
            lists = Lists() if batch["reset"] else lists
            lists.apply(batch["changes"])
        lists.assert_match(site)
        return lists

    return eventually(applied)


@both_stores
def test_a_webhook_gets_the_feed_in_signed_batches_of_up_to_500(make_pair, receiver, hooks):
    here, there = make_pair(*hooks(hook=["changes"]))
    beat(here, "fleet", *range(1200))
    there.send(enter("ann", "lab"))
    assert await_delivered(receiver, here).changes == Consumer(here).changes
    received = batches(receiver, here)
    assert [batch["reset"] for batch in received] == [True] + [False] * (len(received) - 1)
    assert max(len(batch["changes"]) for batch in received) == 500
    for batch, following in zip(received, received[1:]):
        size = len(following["changes"])
        assert here.get("changes", after=batch["cursor"], limit=size)["changes"] == following["changes"]
    for post in receiver.posts():
        assert post.is_signed_with(SECRET.encode()) and set(post.body) == {"type", "timestamp", "data"}


@both_stores
def test_a_batch_is_tried_unchanged_until_it_is_accepted_also_across_a_kill(make_pair, receiver, hooks):
    here, there = make_pair(*hooks(hook=["changes"]))
    here.send(enter("ann", "gym"))
    await_delivered(receiver, here)

    def refused():
        return [post for post in receiver.posts() if post.answer.status != 200]

    receiver.usual = Answer(404)
    here.send(enter("bob", "gym"))
    eventually(lambda: len(refused()) >= 2)
    there.send([leave("bob", "gym"), enter("cat", "gym")])
    here.server.restart(crash=True)
    # An alert would have been given up by now.
    eventually(lambda: len(refused()) >= 3)
    receiver.usual = Answer()
    assert await_delivered(receiver, here).changes == Consumer(here).changes
    tries = [post for post in refused() if post.body["data"]["site_id"] == here.id]
    (webhook_id,) = {post.headers["webhook-id"] for post in tries}
    same = [post for post in receiver.posts() if post.headers["webhook-id"] == webhook_id]
    assert same[-1].answer.status == 200 and all(post.body["data"] == same[0].body["data"] for post in same)
    assert [batch["reset"] for batch in batches(receiver, here)].count(True) == 1


def test_after_an_erasure_a_webhook_starts_afresh_and_a_waiting_batch_is_not_sent(make_pair, receiver, hooks):
    site, _ = make_pair(*hooks(hook=["changes"]))
    site.send(enter("bob", "gym"))
    await_delivered(receiver, site)
    receiver.usual = Answer(503)
    site.send(enter("zelda-k", "gym"))
    eventually(lambda: any(b"zelda-k" in post.raw for post in receiver.posts()))
    site.post("erase", {"person_id": "zelda-k"})
    receiver.usual = Answer()
    assert len(await_delivered(receiver, site).people["gym"]) == 2
    received = batches(receiver, site)
    assert [batch["reset"] for batch in received].count(True) == 2 and "zelda-k" not in json.dumps(received)


def test_a_webhook_gets_only_the_changes_that_its_kinds_name(make_server, receiver, hooks):
    server = make_server(*hooks(alerts=None, rooms=["occupied", "vacated"], mixed=["left", "over_capacity"]))
    site = server.new_site(mid_period(zones={"lift": {"capacity": 1}}))
    site.send([enter("ann", "lift"), enter("bob", "lift")])
    receiver.first("/alerts")
    site.send(event("lift", present=[]))

    def delivered():
        assert {
            path: sorted(brief(sum((batch["changes"] for batch in batches(receiver, site, path)), [])))
            for path in ("/alerts", "/rooms", "/mixed")
        } == {
            "/alerts": [], "/rooms": ["occupied lift", "vacated lift"],
            "/mixed": ["left lift ann", "left lift bob"],
        }
        assert "alert.raised" in {post.body["type"] for post in receiver.posts("/mixed")}

    eventually(delivered)
    assert {post.body["type"] for post in receiver.posts("/rooms")} == {"changes"}
