"""A roster that another program edits in PostgreSQL."""

import json

import pytest

from harness import eventually
from probes import alerts_of, await_alert
from samples import DAY, at, column, enter, swipe

ANN = {"person_id": "ann", "name": "Ann Lee", "groups": ["3b"], "cards": [{"card_id": "7001"}]}
BOB = {"person_id": "bob", "name": "李波", "groups": [], "cards": [{"card_id": "7002"}]}

SITE = "(SELECT site FROM headcount.sites WHERE site_id = :'site_id')"
INSERT = f"INSERT INTO headcount.roster (site, person_id, member) VALUES ({SITE}, :'person_id', :'member')"
UPDATE = f"UPDATE headcount.roster SET member = :'member' WHERE site = {SITE} AND person_id = :'person_id'"
DELETE = f"DELETE FROM headcount.roster WHERE site = {SITE} AND person_id = :'person_id'"


@pytest.fixture
def sites(sites):
    """Ann is on the roster, and each node has been asked for her and for Bob, who is not."""
    sites[0].post("roster", [ANN])
    assert [member(site, person_id) for site in sites for person_id in ("ann", "bob")] == [ANN, None] * 2
    return sites


@pytest.fixture
def edit(deployment, sites):
    def run(statement, person_id, member=None):
        deployment.sql(statement, site_id=sites[0].id, person_id=person_id, member=json.dumps(member))

    return run


def member(site, person_id):
    """What the API shows of a person now, without their past."""
    reply = site.request("GET", f"roster/{person_id}")
    assert reply.status in (200, 404), reply.body
    if reply.status == 404:
        return None
    del reply.body["memberships"]
    return reply.body | {"cards": [card for card in reply.body["cards"] if "removed" not in card]}


def await_member(sites, person_id, expected):
    for site in sites:
        eventually(lambda: member(site, person_id) == expected)


def stored(deployment):
    rows = deployment.sql("SELECT member FROM headcount.roster ORDER BY person_id")
    return [json.loads(text) for (text,) in rows]


def test_the_table_holds_what_the_api_shows(deployment, sites):
    assert stored(deployment) == [ANN]


def test_an_insert_an_update_and_a_delete_each_show_on_all_nodes(sites, edit):
    edit(INSERT, "bob", BOB)
    await_member(sites, "bob", BOB)
    renamed = ANN | {"name": "Ann O'Neil"}
    edit(UPDATE, "ann", renamed)
    await_member(sites, "ann", renamed)
    edit(DELETE, "bob")
    await_member(sites, "bob", None)
    for site in sites:
        eventually(lambda: column(site.get("roster")["people"], "name") == [renamed["name"]])
    assert sites[0].listing("alerts") == []


def test_an_edit_keeps_the_past_and_leaves_the_row_as_it_was_typed(deployment, sites, edit):
    sites[0].send(swipe("7001", "gym", at("08:00")))
    moved = ANN | {"groups": ["4a"], "cards": []}
    edit(UPDATE, "ann", moved)
    await_member(sites, "ann", moved)
    assert stored(deployment) == [moved]
    for site in sites:
        assert ["until" in each for each in site.get("roster/ann")["memberships"]] == [True, False]
    edit(DELETE, "ann")
    await_member(sites, "ann", None)
    for site in sites:
        assert column(site.listing("people", at=at("09:00")), "person_id", "name") == [("ann", "Ann Lee")]


def test_a_changed_card_recounts_earlier_swipes(sites, edit):
    version = sites[0].send([
        enter("ann", "gym", at("08:00")), swipe("9", "gym", at("08:00")), swipe("9", "lab"),
    ])["version"]
    assert column(sites[0].archived(from_=at("12:00", 13), to=at("12:00")), "unique").count(2) >= 1
    edit(UPDATE, "ann", ANN | {"cards": [{"card_id": "9"}]})
    for site in sites:
        eventually(lambda: site.people() == {"ann": "lab"})
        assert site.figures(**DAY)["unique"] == 1
        assert site.get("occupancy")["version"] > version


def test_one_transaction_may_hand_a_card_on(sites, edit):
    sites[0].send(swipe("7001", "gym"))
    heir = BOB | {"cards": ANN["cards"]}
    edit(f"BEGIN; {INSERT}; DELETE FROM headcount.roster WHERE person_id = 'ann'; COMMIT", "bob", heir)
    await_member(sites, "ann", None)
    sites[1].send(swipe("7001", "lab"))
    for site in sites:
        eventually(lambda: site.people() == {"ann": "gym", "bob": "lab"})
    assert sites[0].listing("alerts") == []


def test_a_bulk_load_shows_whole(deployment, sites):
    deployment.sql(f"""
        INSERT INTO headcount.roster (site, person_id, member)
        SELECT {SITE}, 'p' || n, json_build_object('person_id', 'p' || n, 'groups', json_build_array('new'))
        FROM generate_series(1, 5000) AS n
    """, site_id=sites[0].id)
    for site in sites:
        eventually(lambda: len(site.get("roster", group="new")["people"]) == 5000)
        eventually(lambda: all(member(site, f"p{n}") for n in range(1, 5001, 100)))


@pytest.mark.parametrize("statement, person, naming", [
    (UPDATE, ANN | {"colour": "red"}, "colour"),
    (INSERT, BOB | {"cards": ANN["cards"]}, "7001"),
], ids=["unknown field", "card held twice"])
def test_an_edit_that_is_not_valid_is_undone_and_told_of(deployment, sites, edit, statement, person, naming):
    edit(statement, person["person_id"], person)
    alert = await_alert(sites[1], "roster_edit_refused")
    assert naming in alert["message"] and alert["resolved_at"]
    eventually(lambda: stored(deployment) == [ANN])
    for site in sites:
        assert [member(site, "ann"), member(site, "bob")] == [ANN, None]
    edit(INSERT, "bob", BOB)
    await_member(sites, "bob", BOB)
    assert len(alerts_of(sites[0], "roster_edit_refused")) == 1


def test_only_the_edit_that_is_not_valid_is_undone(deployment, sites, edit):
    spoil = """UPDATE headcount.roster SET member = '{"colour": "red"}' WHERE person_id = 'ann'"""
    edit(f"BEGIN; {INSERT}; {spoil}; COMMIT", "bob", BOB)
    await_alert(sites[0], "roster_edit_refused")
    await_member(sites, "bob", BOB)
    eventually(lambda: stored(deployment) == [ANN, BOB])


def test_a_cards_time_needs_an_offset_unless_the_site_is_in_utc(deployment, sites, edit):
    sites[0].change({"timezone": "Asia/Shanghai"})
    edit(INSERT, "bob", BOB | {"cards": [{"card_id": "7002", "from": "2024-03-14"}]})
    assert "offset" in await_alert(sites[0], "roster_edit_refused")["message"]
    eventually(lambda: stored(deployment) == [ANN])
    dated = BOB | {"cards": [{"card_id": "7002", "from": "2024-03-14T00:00:00+08:00"}]}
    edit(INSERT, "bob", dated)
    await_member(sites, "bob", dated)


def test_a_transaction_left_open_holds_up_only_a_change_to_its_own_row(deployment, sites):
    with deployment.postgres.open_transaction("UPDATE headcount.roster SET member = member", deployment.db):
        assert sites[0].request("PUT", "roster/ann", {"name": "Anne"}).status == 503
        for site in sites:
            site.send(enter("cat", "gym"))
            assert site.request("PUT", "roster/bob", BOB).status == 200
    assert sites[0].request("PUT", "roster/ann", {"name": "Anne"}).status == 200


def test_a_role_with_rights_on_the_roster_alone_may_empty_and_refill_it(deployment, sites, edit):
    sites[0].send(swipe("7001", "gym"))
    deployment.sql("""
        CREATE ROLE registry;
        GRANT USAGE ON SCHEMA headcount TO registry;
        GRANT SELECT ON headcount.sites TO registry;
        GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON headcount.roster TO registry
    """)
    edit(f"SET ROLE registry; BEGIN; TRUNCATE headcount.roster; {INSERT}; COMMIT", "bob", BOB)
    await_member(sites, "bob", BOB)
    await_member(sites, "ann", None)
    sites[1].send(swipe("7001", "lab"))
    eventually(lambda: sites[1].people() == {"ann": "gym", "7001": "lab"})


def test_an_edit_made_while_no_node_ran_shows_after_the_start(deployment, sites, edit):
    for node in deployment.nodes:
        node.terminate()
    edit(INSERT, "bob", BOB)
    edit(DELETE, "ann")
    later = [sites[0].on(*deployment.start(1))]
    await_member(later, "bob", BOB)
    await_member(later, "ann", None)


def test_an_edit_made_while_the_nodes_connections_are_broken_shows(sites, edit):
    hang_up = """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()
    """
    edit(f"{hang_up}; {INSERT}", "bob", BOB)
    await_member(sites, "bob", BOB)


def test_an_edit_made_while_redis_was_frozen_shows_afterwards(deployment, sites, edit):
    deployment.redis.freeze()
    edit(DELETE, "ann")
    edit(INSERT, "bob", BOB)
    eventually(lambda: sites[0].get("occupancy")["stale"])
    deployment.redis.thaw()
    await_member(sites, "ann", None)
    await_member(sites, "bob", BOB)


def test_losing_keys_in_redis_hides_nobody(deployment, sites):
    people = [{"person_id": f"p{n}", "name": None, "groups": [], "cards": []} for n in range(50)]
    sites[0].post("roster", people)
    for person, key in zip(people, [key for key in deployment.redis.keys() if ":live:" not in key]):
        deployment.redis.call("DEL", key)
        assert member(sites[1], person["person_id"])
    deployment.redis.flush()
    assert all(member(site, person["person_id"]) for person in people for site in sites)
