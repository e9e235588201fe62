"""An erasure holds against whatever comes after it, or at the same time."""

import concurrent.futures

import pytest

from harness import eventually
from remains import await_gone, left_of
from samples import DAY, ago, assert_holds, at, column, enter, leave, swipe, visit

pytestmark = pytest.mark.stores("embedded", "shared")

ID, NAME, CARD = "zelda-k", "Zelda Kowalczyk", "card-7001"
ZELDA = {"person_id": ID, "name": NAME, "groups": ["3b"], "cards": [CARD]}
CSV = {"Content-Type": "text/csv"}


def erase(site, person_id=ID):
    return site.post("erase", {"person_id": person_id})


def test_old_events_that_come_again_stay_erased_and_count_once(server, site):
    site.post("roster", [ZELDA])
    log = f"person_id,zone_id,direction,timestamp\n{ID},lab,in,{at('08:00')}\n{ID},lab,out,{at('09:00')}\n"
    sent = [swipe(CARD, "gym", at("10:00")), enter(ID, "lab", at("11:00"), event_id=f"{ID}/1")]
    site.request("POST", "import", log, CSV)
    site.send(sent)
    before = site.figures(**DAY)
    erase(site)
    for _ in range(2):
        assert site.request("POST", "import", log, CSV).body["accepted"] == 0
        assert site.send(sent)["accepted"] == 0
        server.restart(crash=True)
    assert site.figures(**DAY) == before
    assert left_of([ID, CARD], server) == {}


def test_an_old_event_that_comes_for_the_first_time_gets_no_real_id(server, site):
    site.send(visit(ID, "lab", "08:00", "09:00"))
    erase(site)
    site.send(visit(ID, "lab", "10:00", "11:00"))
    assert_holds(site.figures(**DAY), entries=2, exits=2)
    assert left_of([ID], server) == {}


def test_an_event_from_after_the_erasure_is_a_new_persons(site):
    site.send([enter(ID, "lab", ago(hours=2)), leave(ID, "lab", ago(hours=1))])
    erase(site)
    site.send(enter(ID, "lab"))
    assert site.people() == {ID: "lab"}
    assert (len(site.listing("events", person_id=ID)), site.unique()["unique"]) == (1, 2)


@pytest.mark.parametrize("who", [{"person_id": ID}, {"card_id": CARD}], ids=["id", "card"])
def test_someone_who_is_erased_while_inside_can_still_leave(server, site, who):
    site.post("roster", [ZELDA])
    site.send(swipe(CARD, "lab"))
    erase(site)
    server.restart(crash=True)
    assert site.get("occupancy")["count"] == 1
    site.send({"zone_id": "lab", "direction": "out"} | who)
    assert site.people() == {}
    assert left_of([ID, CARD], server) == {}

    def comes_back_as_someone_new():
        site.send(enter(ID, "gym"))
        assert site.people() == {ID: "gym"}

    eventually(comes_back_as_someone_new)


def test_swipes_are_found_after_the_person_has_left_the_roster(server, site):
    site.post("roster", [ZELDA])
    site.send(swipe(CARD, "lab", at("08:00")))
    site.request("DELETE", f"roster/{ID}")
    assert_holds(erase(site), events=1, left=[])
    assert site.figures(**DAY)["entries"] == 1
    assert left_of([ID, NAME, CARD], server) == {}
    site.post("roster", [{"person_id": "next-holder", "cards": [CARD]}])
    assert site.send(swipe(CARD, "lab", at("08:00")))["accepted"] == 0


def test_events_under_the_persons_name_are_erased_too(server, site):
    site.post("roster", [ZELDA])
    site.send(visit(ID, "lab", "08:00", "09:00") + visit(NAME, "lab", "10:00", "11:00"))
    before = site.figures(**DAY)
    assert_holds(erase(site), events=4, left=[])
    assert site.figures(**DAY) == before
    assert left_of([ID, NAME], server) == {}


def test_events_under_a_name_that_two_people_have_are_left_and_reported(headcount, site):
    site.post("roster", [ZELDA, {"person_id": "namesake", "name": NAME}])
    site.send(visit(NAME, "lab", "10:00", "11:00"))
    said = headcount("erase", ID, "--url", site.server.url, "--site", site.id)
    assert NAME in said.stdout + said.stderr
    assert len(site.listing("events", person_id=NAME)) == 2


def test_past_attendance_sums_stay(server):
    days = ["tue", "wed", "thu"]
    maths = {"group": "3b", "zone_id": "room", "days": days, "start": "09:00", "end": "10:00"}
    site = server.new_site({"zones": {"room": {}}, "classes": {"maths": maths}})
    site.post("roster", [ZELDA, {"person_id": "bob", "groups": ["3b"]}])
    site.post("excuses", {"person_id": ID, "from": "2024-03-13", "to": "2024-03-14"})
    site.send(visit(ID, "room", "08:55", "10:00") + visit("bob", "room", "08:55", "10:00", 12))
    site.send(visit("bob", "room", "08:55", "10:00", 13))
    week = {"class": "maths", "from_": "2024-03-11", "to": "2024-03-16"}

    def statuses():
        return sorted(column(site.get("attendance", **week)["attendance"], "status"))

    assert statuses() == ["absent"] * 2 + ["excused"] + ["present"] * 3
    erase(site)
    server.restart(crash=True)
    assert statuses() == ["absent"] * 2 + ["excused"] + ["present"] * 3
    assert ID not in str(site.get("attendance/totals", **week))


def test_musters_device_counts_and_checkpoints_made_at_the_same_time_do_not_keep_the_id(server, site):
    people = [f"erased-person-{number:02}" for number in range(12)]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        for person_id in people:
            site.send(enter(person_id, "lab", device_id=person_id))
            erased, started = pool.submit(erase, site, person_id), pool.submit(site.post, "musters")
            erased.result()
            site.post(f"musters/{started.result()['id']}/end")
    server.restart()
    await_gone(people, server)
    assert site.get("occupancy")["count"] == len(people)


def test_two_erased_people_who_passed_at_one_moment_stay_two(site):
    site.send([enter(person_id, "gym", at("07:00")) for person_id in ("ann", "bob")])
    erase(site, "ann")
    erase(site, "bob")
    late = visit("ann", "lab", "08:58", "09:50") + visit("bob", "lab", "08:58", "10:00")
    assert [site.send(late)["accepted"] for _ in range(2)] == [4, 0]
    assert_holds(site.figures(**DAY, zone_id="lab"), entries=2, exits=2, peak=2)


def test_a_swipe_that_comes_again_counts_once_though_its_card_now_leads_to_an_erased_id(site):
    site.send([swipe(CARD, "lab", at("08:00")), enter(ID, "gym", at("09:00"))])
    erase(site)
    site.post("roster", [ZELDA])
    assert site.send(swipe(CARD, "lab", at("08:00")))["accepted"] == 0


@pytest.mark.parametrize("erased", ["01", "a", "1"])
def test_other_peoples_held_events_outlast_an_erasure(site, erased):
    site.send(enter(erased, "lab", ago(minutes=1), device_id="door"))
    time = "2000-01-01T00:05:00Z"
    fallen = [enter(each, "lab", time, device_id="door", seq=1) for each in (erased, "02", "03")]
    site.request("POST", "events", fallen)
    assert erase(site, erased)["records"] == 1
    assert site.post("rejected/replay", clock="server")["accepted"] == 2


@pytest.mark.parametrize("given", [NAME, CARD])
def test_a_name_or_a_card_in_place_of_the_id_leads_to_the_member(site, given):
    site.post("roster", [ZELDA])
    site.send(swipe(CARD, "lab"))
    assert erase(site, given)["left"] == [{"person_id": ID, "events": 1}]
