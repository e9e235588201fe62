"""POST admit: an entry that needs room."""

import concurrent.futures

import pytest

from samples import assert_holds, assert_problem, enter, event, leave

pytestmark = pytest.mark.stores("embedded", "shared")


def limit(site, **capacities):
    site.change({"zones": {zone_id: {"capacity": most} for zone_id, most in capacities.items()}})


def admit(site, person_id, zone_id, **fields):
    return site.request("POST", "admit", event(zone_id, person_id=person_id, **fields))


def test_a_full_zone_admits_nobody_until_someone_leaves(site):
    limit(site, gym=1)
    assert_holds(admit(site, "ann", "gym").body, accepted=1, count=1)
    assert_problem(admit(site, "bob", "gym"), 409, "gym")
    site.send(leave("ann", "gym"))
    assert admit(site, "bob", "gym").status == 200
    assert site.people() == {"bob": "gym"}


def test_a_full_ancestor_refuses_newcomers_but_not_those_within_it(site):
    limit(site, building=1, lab=5)
    site.send(enter("ann", "office"))
    assert_problem(admit(site, "bob", "lab"), 409, "building")
    assert admit(site, "ann", "lab").status == 200
    assert site.people() == {"ann": "lab"}


def test_someone_inside_a_full_zone_is_admitted_again_by_id_or_by_card(site):
    limit(site, gym=1)
    site.post("roster", [{"person_id": "ann", "cards": ["7001"]}])
    assert [admit(site, "ann", "gym").status for _ in range(2)] == [200, 200]
    assert site.post("admit", event("gym", card_id="7001"))["count"] == 1


def test_unknown_people_take_up_room(site):
    limit(site, gym=3)
    site.send(event("gym", count=3))
    assert admit(site, "ann", "gym").status == 409


def test_plain_events_are_counted_past_the_capacity(site):
    limit(site, gym=0)
    assert admit(site, "ann", "gym").status == 409
    assert site.send(enter("ann", "gym"))["count"] == 1


def test_callers_that_race_get_exactly_the_places_there_are(site):
    limit(site, building=10, lab=4)
    with concurrent.futures.ThreadPoolExecutor(32) as pool:
        statuses = list(pool.map(lambda n: admit(site, f"p{n}", ("lab", "office")[n % 2]).status, range(96)))
    assert sorted(statuses) == [200] * 10 + [409] * 86
    assert set(site.people()) == {f"p{n}" for n, status in enumerate(statuses) if status == 200}
    assert site.counts().get("lab", 0) <= 4


def test_admits_amid_large_batches_get_exactly_the_places_there_are(site):
    limit(site, gym=10)

    def send(n):
        if n % 2:
            return admit(site, f"p{n}", "gym").status
        crowd = [enter(f"p{n}-{each}", "lab") for each in range(1500)]
        assert site.send(crowd)["accepted"] == 1500
        assert len(site.get("people", person_id=f"p{n}-1499")["people"]) == 1

    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        statuses = [status for status in pool.map(send, range(80)) if status]
    assert sorted(statuses) == [200] * 10 + [409] * 30
    assert_holds(site.counts(), gym=10, lab=60_000)
    assert site.post("reconcile")["difference"] == 0


def test_a_retry_of_an_admitted_entry_is_a_duplicate_even_when_the_zone_has_filled(site):
    limit(site, gym=1)
    admit(site, "ann", "gym", event_id="e1")
    site.send([leave("ann", "gym"), enter("bob", "gym")])
    assert_holds(admit(site, "ann", "gym", event_id="e1").body, accepted=0, duplicates=1)
    assert site.people() == {"bob": "gym"}


def test_a_retry_of_a_refused_entry_is_judged_afresh(site):
    limit(site, gym=0)
    assert admit(site, "ann", "gym", event_id="e1").status == 409
    limit(site, gym=1)
    assert admit(site, "ann", "gym", event_id="e1").body["accepted"] == 1


@pytest.mark.parametrize("body", [leave("ann", "gym"), event("gym", count=1), [enter("ann", "gym")]])
def test_admit_takes_nothing_but_one_entry(site, body):
    assert site.request("POST", "admit", body).status == 422
    assert site.listing("events") == []
