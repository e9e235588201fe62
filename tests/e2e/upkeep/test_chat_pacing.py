"""Chat services get their notices joined, the most serious first, and no faster than they allow."""

import itertools
import json
import re
import time

import pytest

from alerted import camera, hall_site
from clocks import Clock
from harness import eventually
from receiver import Answer
from samples import ahead, event, mid_period

# Messages in a minute, and the longest text or body in bytes, from the makers' documents.
LIMITS = {"slack": (60, 4000), "dingtalk": (20, 20_000), "feishu": (100, 20_000), "wecom": (20, 2048)}
TOLD = ("[headcount] Alert", "[headcount] Resolved")


@pytest.fixture
def clock(shifting_library, tmp_path):
    return Clock(shifting_library, tmp_path / "clock")


def flag(receiver, chat):
    return f"--webhook={chat}+{receiver.url}/chat"


def text_of(post):
    text = post.body.get("text") or post.body["content"]["text"]
    return text if isinstance(text, str) else text["content"]


def await_lines(receiver, number):
    """The lines of the messages that were taken, once they tell of so many notices."""

    def enough():
        posts = [post for post in receiver.posts("/chat") if post.answer == Answer()]
        lines = [line for post in posts for line in text_of(post).split("\n") if line.startswith(TOLD)]
        lines = [line for line in lines if "clock" not in line]  # A test may have set the clock.
        assert len(lines) == number
        return lines

    return eventually(enough)


def shortest_gap(receiver):
    return min(b - a for a, b in itertools.pairwise(post.time for post in receiver.posts("/chat")))


def rooms_site(server, rooms, name="Room"):
    zones = {room: {"capacity": 1, "name": f"{name} {room}"} for room in rooms}
    return server.new_site(mid_period(zones=zones))


@pytest.mark.parametrize("chat", LIMITS)
def test_a_burst_comes_in_few_messages_within_the_services_size_and_pace(serve, receiver, chat):
    per_minute, most_bytes = LIMITS[chat]
    rooms = [f"r{number:02}" for number in range(40 if chat == "wecom" else 100)]
    site = rooms_site(serve(flag(receiver, chat)), rooms, "礼" * 40 if most_bytes > 4000 else "礼堂")
    site.send([camera(room, 2) for room in rooms])
    await_lines(receiver, len(rooms))
    site.send([camera(room, 0) for room in rooms[:3]])
    lines = await_lines(receiver, len(rooms) + 3)
    assert len(set(lines)) == len(lines)
    posts = receiver.posts("/chat")
    assert max(len(post.raw if most_bytes > 4000 else text_of(post).encode()) for post in posts) <= most_bytes
    assert len(posts) <= sum(len(line.encode()) for line in lines) / most_bytes + 4
    assert shortest_gap(receiver) >= 60 / per_minute


def test_what_waits_is_told_most_serious_first_and_each_zones_last_line_is_the_true_one(serve, receiver):
    receiver.usual = Answer(503)
    site = rooms_site(serve(flag(receiver, "slack")), ["calm", "full", "again"])
    steps = [event("gym", count=5), camera("calm", 2), camera("calm", 0), camera("again", 2)]
    steps += [camera("again", 0), camera("full", 2), camera("again", 2)]

    def notices():
        return sum(2 if alert["resolved_at"] else 1 for alert in site.listing("alerts"))

    for number, step in enumerate(steps, 1):
        site.send(step)
        eventually(lambda expected=number: notices() == expected)
    receiver.usual = Answer()
    told = [(line.split()[1], re.search("calm|full|again|gym", line)[0]) for line in await_lines(receiver, 7)]
    assert told == [
        ("Alert", "again"), ("Resolved", "again"), ("Alert", "again"), ("Alert", "full"), ("Alert", "gym"),
        ("Alert", "calm"), ("Resolved", "calm"),
    ]


@pytest.mark.parametrize("chat, refusal, minutes", [
    ("dingtalk", Answer(200, '{"errcode": 410100}'), 10),
    ("dingtalk", Answer(200, '{"status": 1111, "punish": "deny"}'), 10),
    ("wecom", Answer(200, '{"errcode": 45009}'), 1),
    ("feishu", Answer(400, '{"code": 99991400}'), 1),
    ("slack", Answer(429, headers={"Retry-After": 90}), 1.5),
])
def test_a_ban_is_waited_out_across_a_restart(serve, receiver, clock, chat, refusal, minutes):
    receiver.answers["/chat"] = [refusal]
    site = hall_site(serve(flag(receiver, chat), env=clock.env))
    site.send(camera("hall", 11))
    eventually(lambda: "for too many messages" in site.server.log)
    assert site.server.terminate() == 0
    clock.set_to(ahead(minutes=minutes, seconds=-20))
    site.server.start()
    site.send(camera("hall", 0))
    time.sleep(2)
    assert len(receiver.posts("/chat")) == 1
    clock.set_to(ahead(minutes=minutes, seconds=10))
    assert [line.split()[1] for line in await_lines(receiver, 2)] == ["Alert", "Resolved"]


@pytest.mark.stores("embedded", "shared")
def test_the_pace_holds_across_a_restart(make_server, receiver):
    site = hall_site(make_server(flag(receiver, "dingtalk")))
    site.send(camera("hall", 11))
    eventually(lambda: 'outcome="delivered"} 1' in site.server.request("GET", "/metrics").body)
    site.server.restart()
    site.send(camera("hall", 0))
    await_lines(receiver, 2)
    assert shortest_gap(receiver) >= 3


def test_nodes_and_webhooks_that_share_a_bot_share_its_pace(start_nodes, receiver, tmp_path):
    url = json.dumps(f"slack+{receiver.url}/chat")
    tables = [f'[[webhooks]]\nurl = {url}\nsite = "site-{number}"\n' for number in (1, 2)]
    (tmp_path / "c.toml").write_text("".join(tables))
    node, _ = start_nodes(2, "--config", tmp_path / "c.toml")
    rooms = [f"r{number}" for number in range(12)]
    sites = [rooms_site(node, rooms) for _ in range(3)]
    for room in rooms:
        for site in sites:
            site.send(camera(room, 2))
        time.sleep(0.3)
    lines = await_lines(receiver, 2 * len(rooms))
    assert len(set(lines)) == len(lines) and not any("site-3" in line for line in lines)
    assert shortest_gap(receiver) >= 1


def test_a_message_that_is_turned_away_three_times_is_given_up_and_later_ones_go(serve, receiver):
    receiver.answers["/chat"] = [Answer(404)] * 3
    site = hall_site(serve(flag(receiver, "slack")))
    site.send(camera("hall", 11))
    eventually(lambda: "is given up" in site.server.log)
    site.send(camera("hall", 0))
    assert await_lines(receiver, 1)[0].startswith("[headcount] Resolved")
