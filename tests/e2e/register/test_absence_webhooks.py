"""Absences and registers that are not taken, as webhooks hear of them."""

import json

import pytest

from harness import eventually
from receiver import SECRET
from samples import ago, enter
from small_school import MATHS, come, date, found, mark, moment

NOT_TAKEN = ("register_not_taken", None)


@pytest.fixture
def flags(receiver, tmp_path):
    """One webhook asks for absences, and one for every alert."""
    hooks = [
        f'url = "{receiver.url}/absences"\nkinds = ["absent", "register_not_taken"]',
        f'url = "{receiver.url}/all"',
    ]
    file = tmp_path / "headcount.toml"
    file.write_text("".join(f"[[webhooks]]\nsecret = {json.dumps(SECRET)}\n{hook}\n" for hook in hooks))
    return ["--config", file]


@pytest.fixture
def told(receiver):
    """told(*news) waits until the notices since its last call are just these, in any order."""
    seen = 0

    def wait(*news):
        nonlocal seen

        def agree():
            # A notice whose answer a restart cuts off comes again, with the same id.
            notices = {post.headers["webhook-id"]: post.body for post in receiver.posts("/absences")}
            bodies = list(notices.values())[seen:]
            found = [
                (each["type"].partition(".")[2], each["data"]["kind"], each["data"]["person_id"])
                for each in bodies
            ]
            assert sorted(found, key=str) == sorted(news, key=str)

        eventually(agree)
        seen += len(news)

    return wait


def test_a_chat_gets_a_lessons_absences_in_one_message(serve, clock, receiver, tmp_path):
    (tmp_path / "c.toml").write_text(f'[[webhooks]]\nurl = "slack+{receiver.url}/chat"\nkinds = ["absent"]')
    clock.set_to(moment("09:20"))
    site = found(serve("--config", tmp_path / "c.toml", env=clock.env))
    come(site, "ann")
    lines = receiver.first("/chat").body["text"].split("\n")
    assert len(set(lines)) == 2 and all(" is absent from " in line for line in lines)
    come(site, "bob", clock="09:19")
    assert "is no longer counted as absent" in receiver.posts("/chat", 2)[1].body["text"]


def test_absences_are_told_once_and_retracted_when_corrected(serve, clock, flags, receiver, told):
    clock.set_to(moment("09:20"))
    site = found(serve(*flags, env=clock.env))
    told(("raised", *NOT_TAKEN))
    come(site, "ann")
    told(("retracted", *NOT_TAKEN), ("raised", "absent", "bob"), ("raised", "absent", "cat"))
    site.server.restart()
    come(site, "bob", clock="09:19")
    told(("retracted", "absent", "bob"))
    mark(site, "ann", "absent")
    mark(site, "cat", "excused")
    told(("raised", "absent", "ann"), ("retracted", "absent", "cat"))
    site.request("PUT", f"lessons/maths/{date(14)}", {"cancelled": True})
    told(("retracted", "absent", "ann"))
    last = receiver.posts("/absences")[-1]
    assert last.is_signed_with(SECRET.encode())
    assert last.body["data"] == {
        "site_id": site.id,
        "kind": "absent",
        "class": "maths",
        "date": date(14),
        "person_id": "ann",
        "name": "Ann",
        "message": '"Ann" is no longer counted as absent from "maths" on 2024-03-14',
    }
    assert receiver.posts("/all") == [] and site.listing("alerts") == []


def test_those_further_down_the_teachers_list_are_not_absent_yet(serve, clock, flags, told):
    clock.set_to(moment("09:08"))
    site = found(serve(*flags, env=clock.env))
    mark(site, "ann", "absent")
    told(("raised", "absent", "ann"))
    mark(site, "bob", "present")
    clock.set_to(moment("09:10"))
    told(("raised", "absent", "cat"))


def test_two_nodes_tell_an_absence_once(start_nodes, flags, told):
    began = ago(minutes=10)
    days = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
    now = MATHS | {
        "days": days,
        "from": f"{began:%F}",
        "start": f"{began:%H:%M}",
        "end": f"{ago(minutes=-30):%H:%M}",
    }
    one, other = start_nodes(2, *flags)
    site = found(one, classes={"maths": now})
    site.send([enter("ann", "room", began), enter("bob", "room", began)])
    told(("raised", "absent", "cat"))
    site.on(other).send(enter("cat", "room"))
    told(("retracted", "absent", "cat"))
