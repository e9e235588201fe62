"""Rosters over HTTP, and whose a card's swipes are."""

import pytest

from samples import DAY, ago, assert_holds, assert_problem, at, column, enter, event, swipe, utc

pytestmark = pytest.mark.stores("embedded", "shared")

CSV = {"Content-Type": "text/csv"}
NOON = at("12:00")
ANN = {"person_id": "ann", "name": "Ann Lee", "groups": ["3b", "choir"], "cards": [{"card_id": "7001"}]}
STORED_ANN = ANN | {"memberships": [{"group": "3b"}, {"group": "choir"}]}


def ids_on(site, **query):
    return column(site.get("roster", **query)["people"], "person_id")


def test_post_merges_and_put_replaces(server, site):
    site.post("roster", {"people": [ANN]})
    assert site.post("roster", [{"person_id": "bob", "groups": ["3b"]}])["people"] == 2
    assert (ids_on(site, group="3b"), ids_on(site, group="choir")) == (["ann", "bob"], ["ann"])
    assert site.request("PUT", "roster", [ANN]).status == 200
    server.restart(crash=True)
    assert site.get("roster") == {"people": [STORED_ANN]}


def test_one_person_can_be_put_read_and_removed(site):
    assert site.request("PUT", "roster/ann", {"name": "Ann"}).status == 200
    assert site.get("roster/ann") == {
        "person_id": "ann", "name": "Ann", "groups": [], "memberships": [], "cards": [],
    }
    assert site.request("DELETE", "roster/ann").status == 200
    assert_problem(site.request("GET", "roster/ann"), 404, "ann")
    assert_problem(site.request("POST", "roster/ann/cards", {"card_id": "1"}), 404, "ann")


def test_a_file_can_be_uploaded_as_it_is(site):
    file = "三年二班\n学号,姓名,班级,卡号\n01,李娜,3b,7001\n".encode("gbk")
    assert_problem(site.request("POST", "roster", file, CSV), 400, "encoding")
    assert site.request("POST", "roster", file, CSV, encoding="gbk").status == 200
    assert_holds(site.get("roster/01"), name="李娜", groups=["3b"], cards=[{"card_id": "7001"}])


@pytest.mark.parametrize("person", [
    ANN,
    {"person_id": "007", "name": 'Lee, "Bo"; Jr'},
    {"person_id": "bob", "cards": [{"card_id": "1", "until": NOON}, {"card_id": "2", "from": NOON}]},
    {"person_id": "+4915112345", "name": "=Bo", "groups": ["-1"], "cards": ["@1"]},
    {"person_id": "'+1", "name": "'Bo", "groups": ["Year 1, A", "choir"]},
], ids=["plain", "punctuation", "dated cards", "like formulas", "like guards and lists"])
def test_the_roster_as_csv_reads_back_the_same(server, site, person):
    site.post("roster", [person])
    copy = server.new_site()
    assert copy.request("PUT", "roster", site.get("roster", format="csv"), CSV).status == 200
    assert copy.get("roster") == site.get("roster")


@pytest.mark.parametrize("people, status, naming", [
    ([{"person_id": "bob", "cards": ["7001"]}], 409, "7001"),
    ([{"person_id": "bob"}, {"person_id": "bob"}], 400, "twice"),
    ([{"person_id": "bob"}, {"name": "Cat"}], 400, "people[1]"),
    ([{"person_id": "bob", "card": "2"}], 400, "card"),
    ([{"person_id": "bob", "cards": [{"card_id": "2", "from": NOON, "until": NOON}]}], 400, "until"),
], ids=["card held twice", "person twice", "no id", "mistyped", "never held"])
def test_a_bad_roster_is_refused_whole(site, people, status, naming):
    site.post("roster", [ANN])
    assert_problem(site.request("POST", "roster", people), status, naming)
    assert site.get("roster") == {"people": [STORED_ANN]}


def test_all_of_a_persons_cards_are_that_person_and_any_other_stands_for_itself(site):
    site.post("roster", [{"person_id": "ann", "cards": ["1", "2"]}])
    site.send([swipe("1", "lab"), swipe("2", "gym"), swipe("3", "gym")])
    assert site.people() == {"ann": "gym", "3": "gym"}


def test_a_card_that_is_handed_on_belongs_to_its_holder_at_the_time(site):
    site.post("roster", [ANN, {"person_id": "bob"}])
    site.send([swipe("7001", "gym", at("11:59")), swipe("7001", "lab", NOON)])
    site.post("roster/ann/cards", {"card_id": "7001", "until": NOON})
    site.post("roster/bob/cards", {"card_id": "7001", "from": NOON})
    assert site.get("roster/ann")["cards"] == [{"card_id": "7001", "until": utc("12:00")}]
    assert site.people(at=NOON) == {"ann": "gym", "bob": "lab"}


def test_binding_a_card_claims_its_earlier_swipes_live_and_in_history(server):
    site = server.new_site()
    site.post("roster", [{"person_id": "ann"}])
    for time in (at("08:00"), ago(minutes=1)):
        site.send([enter("ann", "gym", time), swipe("7001", "gym", time)])
    assert column(site.archived(**DAY), "unique") == [2]
    site.post("roster/ann/cards", {"card_id": "7001"})
    for _ in range(2):
        assert site.people() == {"ann": "gym"}
        assert site.figures(**DAY)["unique"] == 1
        assert len(site.listing("events", person_id="ann")) == 4
        server.restart(crash=True)


def test_removing_a_person_for_all_time_leaves_their_swipes_to_the_card(site):
    site.post("roster", [ANN])
    site.send(swipe("7001", "gym"))
    site.request("DELETE", "roster/ann", from_="always")
    assert site.people() == {"7001": "gym"}


def test_a_site_may_reject_cards_that_nobody_held_at_the_time(site):
    site.change({"reject_unknown_cards": True})
    site.post("roster", [{"person_id": "ann", "cards": ["1", {"card_id": "lost", "until": NOON}]}])
    events = [swipe("1", "gym"), swipe("2", "gym"), swipe("lost", "gym"), swipe("lost", "gym", at("11:00"))]
    reply = site.post("events", events + [enter("visitor", "gym")])
    assert column(reply["rejected"], "index", "code") == [(1, "unknown_card"), (2, "unknown_card")]
    assert site.people() == {"ann": "gym", "visitor": "gym"}


def test_names_show_wherever_ids_do(site):
    site.post("roster", [ANN])
    site.send([swipe("7001", "gym", ago(minutes=5))])
    for route, rows in {
        "people": "people", "events": "events", "rankings/people": "people", "attendance": "attendance",
        "attendance/totals": "people",
    }.items():
        assert column(site.get(route)[rows], "person_id", "name") == [("ann", "Ann Lee")], route
    site.send(event("gym", present=["ann", "stranger"]))
    assert column(site.listing("corrections"), "names") == [{"ann": "Ann Lee"}]
