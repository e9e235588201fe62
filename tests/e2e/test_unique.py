"""GET unique: the current period's different people."""

import datetime

import pytest

import store_choice
from samples import ago, assert_holds, enter, event, leave, swipe

pytestmark = pytest.mark.stores(*store_choice.ALL)


def assert_unique(site, number):
    assert (site.unique()["unique"], site.figures()["unique"]) == (number, number)


def test_everyone_who_was_here_in_this_period_counts_once(site):
    assert_unique(site, 0)
    site.send([enter("ann", "lab"), enter("ann", "gym"), enter("bob", "gym"), leave("bob", "gym")])
    assert_unique(site, 2)
    reply = site.send([event("lab", present=["ann", "cat"]), leave("dan", "lab"), event("gym", count=9)])
    document = site.unique()
    assert_holds(document, unique=3, estimated=False, standard_error=None, version=reply["version"])
    assert document["from"] == site.figures()["from"]
    assert datetime.datetime.fromisoformat(document["to"]) > ago(minutes=1)


def test_late_events_before_the_periods_start_decide_who_was_still_here(site):
    site.send(enter("ann", "gym"))
    assert_unique(site, 1)
    site.send(enter("bob", "gym", ago(hours=14)))
    assert_unique(site, 2)
    site.send(leave("bob", "gym", ago(hours=13)))
    assert_unique(site, 1)


def test_binding_a_card_makes_one_person_of_two(site):
    site.send([enter("ann", "gym"), swipe("7001", "gym")])
    assert_unique(site, 2)
    site.post("roster", [{"person_id": "ann", "cards": ["7001"]}])
    assert_unique(site, 1)


def test_a_later_start_of_the_period_leaves_out_those_who_had_gone(site):
    site.send([enter("ann", "gym", ago(hours=5)), leave("ann", "gym", ago(hours=4)), enter("bob", "gym")])
    assert_unique(site, 2)
    site.change({"periods": [*site.get()["periods"], ago(hours=2).strftime("%H:%M")]})
    assert_unique(site, 1)


@pytest.mark.parametrize("mode", ["bitmap", "hll"])
def test_each_mode_gives_the_figure_of_stats(site, mode):
    site.change({"distinct": mode})
    site.send([enter(person_id, "gym") for person_id in [*range(5000), "007", "ann", 2**32]])
    figures = site.figures()
    assert figures["estimated"] == (mode == "hll")
    same = {key: figures[key] for key in ("unique", "estimated", "standard_error")}
    assert_holds(site.unique(), **same)


def test_a_site_made_again_has_seen_nobody(server, site):
    site.send(enter("ann", "gym"))
    assert_unique(site, 1)
    settings = site.get()
    site.request("DELETE")
    assert_unique(server.new_site(settings, site.id), 0)
