"""Each kind of alert is raised once and resolved once, in the API and at a webhook."""

import collections

import pytest

import engines
from alerted import OPEN, OVER, await_review, await_states, camera, hall_site, states
from harness import eventually
from samples import ago, ahead, assert_problem, column, enter, event, mid_period

MINUTE_IN_MICROSECONDS = 60_000_000
FULL = ("over_capacity", "hall")
BURST = ("reject_burst", None)


@pytest.fixture
def server(make_server, receiver):
    return make_server(*receiver.flags)


@pytest.fixture
def redis():
    with engines.Redis("enable-debug-command local") as server:
        yield server


@pytest.fixture
def broker():
    with engines.Mosquitto() as mosquitto:
        mosquitto.stop()
        yield mosquitto


def once(*alert):
    return [("raised", *alert), ("resolved", *alert)]


def crowd(size, zone_id="gym"):
    return [enter(f"p{number}", zone_id, ago(minutes=5)) for number in range(size)]


def roll_call(size, zone_id="gym", timestamp=None):
    return event(zone_id, timestamp, present=[f"p{number}" for number in range(size)])


def reject(site, number):
    assert site.request("POST", "events", [enter("ann", "gym", ahead(hours=8))] * number).status == 422


def test_a_zone_is_over_capacity_from_one_too_many_until_it_is_down_to_nine_tenths(server, receiver):
    site = hall_site(server, 100)
    site.send(camera("hall", 100))
    await_review(server)
    assert states(site) == []
    site.send(camera("hall", 101))
    await_states(site, (*FULL, OPEN))
    site.send(camera("hall", 91))
    await_review(server)
    (alert,) = site.listing("alerts", open="true")
    assert "101" in alert["message"] and "100" in alert["message"]
    site.send(camera("hall", 90))
    await_states(site, (*FULL, OVER))
    assert site.listing("alerts", open="true") == []
    site.send(camera("hall", 150))
    await_states(site, (*FULL, OVER), (*FULL, OPEN))
    receiver.await_told(site, [*once(*FULL), ("raised", *FULL)])


def test_a_building_is_filled_by_its_rooms_and_its_settings_say_when_that_is_over(site):
    site.change({"zones": {"building": {"capacity": 4}}, "alerts": {"capacity_clear_percent": 50}})
    site.send([*crowd(3, "lab"), camera("office", 2)])
    await_states(site, ("over_capacity", "building", OPEN))
    site.send(camera("office", 0))
    await_review(site.server)
    assert states(site) == [("over_capacity", "building", OPEN)]
    site.change({"zones": {"building": {"capacity": None}}})
    await_states(site, ("over_capacity", "building", OVER))


def test_stays_that_run_out_end_an_alert_with_no_further_event(server):
    site = hall_site(server, 1)
    site.send([enter(name, "hall") for name in ("ann", "bob")])
    await_states(site, (*FULL, OPEN))
    site.send([enter(name, "hall", expires_at=ahead(seconds=1)) for name in ("ann", "bob")])
    await_states(site, (*FULL, OVER))


def test_a_roll_call_that_is_over_one_percent_off_is_told_of_until_one_agrees(site, receiver):
    differs = ("correction_differs", "gym")
    site.send([*crowd(101), roll_call(100)])
    await_review(site.server)
    assert states(site) == []
    site.send(roll_call(98))
    await_states(site, (*differs, OPEN))
    assert all(number in site.listing("alerts")[0]["message"] for number in ("98", "100"))
    site.send(roll_call(50))
    site.send(roll_call(50))
    await_states(site, (*differs, OVER))
    receiver.await_told(site, once(*differs))


def test_the_percent_can_be_set_and_a_camera_or_an_old_log_corrects_nothing(site):
    site.change({"alerts": {"difference_percent": 10}})
    site.send([camera("gym", 110), camera("lab", 111), camera("office", 5)])
    site.send([roll_call(7, "office", ago(days=3)), camera("office", 50)])
    site.send([event("gym", count=100), event("lab", count=100)])
    await_review(site.server)
    assert states(site) == [("correction_differs", "lab", OPEN)]


def test_a_correction_from_a_clock_that_runs_fast_is_judged_too(site):
    site.send([*crowd(10), roll_call(5, timestamp=ahead(minutes=2))])
    await_review(site.server)
    assert states(site) == [("correction_differs", "gym", OPEN)]


@pytest.mark.sqlite_file
def test_a_reconciliation_that_is_too_far_off_is_told_of_until_one_agrees(server, receiver):
    strict, lenient, other = (server.new_site(mid_period()) for _ in range(3))
    lenient.change({"alerts": {"difference_percent": 2}})
    # A checkpoint fits only a site of the same version.
    for site in (strict, other):
        site.change({"name": "School"})
    events = crowd(100)
    for site in (strict, lenient):
        site.send(events)
    other.send([*events[1:], events[0] | {"person_id": "ghost"}])
    server.terminate()
    theirs = "SELECT bytes FROM checkpoints JOIN sites USING (site) WHERE site_id = ?"
    ours = "SELECT site FROM sites WHERE site_id IN (?, ?)"
    server.sql(
        f"UPDATE checkpoints SET bytes = ({theirs}) WHERE site IN ({ours})", other.id, strict.id, lenient.id
    )
    server.start()
    assert [site.post("reconcile")["difference"] for site in (strict, lenient)] == [2, 2]
    assert (states(strict), states(lenient)) == ([("reconciliation_differs", None, OPEN)], [])
    strict.post("reconcile")
    assert states(strict) == [("reconciliation_differs", None, OVER)]
    receiver.await_told(strict, once("reconciliation_differs", None))


def test_a_device_is_silent_until_it_is_heard_however_often_the_server_starts(server, site, receiver):
    silent = ("device_silent", "door")
    site.send(enter("ann", "gym", device_id="door"))
    site.change({"devices": {"door": {"name": "East door", "silent_after": "2s"}}})
    await_states(site, (*silent, OPEN))
    assert "East door" in site.listing("alerts")[0]["message"]
    server.restart()
    await_review(server)
    assert states(site) == [(*silent, OPEN)]
    eventually(lambda: site.send(enter("ann", "gym", device_id="door")) and states(site)[0][2] == OVER)
    # One that was on its way at the restart may come twice.
    eventually(lambda: list(dict.fromkeys(receiver.told(site))) == once(*silent))


@pytest.mark.sqlite_file
def test_a_hundred_rejects_are_a_burst_until_a_quiet_minute_and_a_full_room_is_none(server, receiver):
    site = hall_site(server, 1)
    site.post("admit", enter("ann", "hall"))
    assert site.request("POST", "admit", enter("bob", "hall")).status == 409
    reject(site, 99)
    await_review(server)
    assert states(site) == []
    reject(site, 1)
    await_states(site, (*BURST, OPEN))
    assert "ahead_of_clock" in site.listing("alerts")[0]["message"]
    receiver.await_told(site, [("raised", *BURST)])
    server.terminate()
    server.sql("UPDATE rejections SET time = time - ?", MINUTE_IN_MICROSECONDS)
    server.start()
    await_states(site, (*BURST, OVER))
    eventually(lambda: receiver.told(site)[-1] == ("resolved", *BURST))


def test_a_burst_in_one_request_is_seen_at_the_highest_threshold(site):
    assert site.request("PATCH", "", {"alerts": {"rejects_per_minute": 1001}}).status == 400
    site.change({"alerts": {"rejects_per_minute": 1000}})
    reject(site, 5000)
    await_review(site.server)
    assert states(site) == [(*BURST, OPEN)]


def test_an_ignored_kind_ends_and_is_not_raised_while_the_others_are(server, receiver):
    site = hall_site(server)
    site.send(camera("hall", 11))
    await_states(site, (*FULL, OPEN))
    site.change({"alerts": {"ignore": ["over_capacity", "correction_differs"]}})
    site.send(event("hall", count=50))
    await_states(site, (*FULL, OVER))
    reject(site, 100)
    await_review(server)
    assert states(site) == [(*FULL, OVER), (*BURST, OPEN)]
    receiver.await_told(site, [*once(*FULL), ("raised", *BURST)])


def test_bad_settings_of_alerts_are_refused_by_name(site):
    for name, value in [
        ("ignore", ["over_capcity"]), ("ignore", ["live_state_lost"]), ("difference_percent", -1),
        ("capacity_clear_percent", 101), ("rejects_per_minute", 0), ("percent", 1),
    ]:
        assert_problem(site.request("PATCH", "", {"alerts": {name: value}}), 400, name)
    assert "alerts" not in site.get()


@pytest.mark.stores("embedded", "shared")
def test_open_alerts_outlast_a_crash_and_are_not_raised_again(server):
    site = hall_site(server)
    site.send(event("hall", count=11))
    reject(site, 100)
    eventually(lambda: len(states(site)) == 3)
    alerts = site.listing("alerts")
    server.restart(crash=True)
    await_review(server)
    assert site.listing("alerts") == alerts


@pytest.mark.sqlite_file
def test_a_source_is_down_until_it_is_read_again_even_if_the_server_was_off_for_long(server, broker):
    site = server.site()
    server.flags += ["--source", broker.url.replace("//", "//reader:hunter2@") + "/doors"]
    server.restart()
    eventually(lambda: column(site.listing("alerts"), "kind") == ["source_down"])
    (alert,) = site.listing("alerts")
    assert "hunter2" not in f"{alert}{server.log}"
    server.terminate()
    server.sql("UPDATE alerts SET lapses = lapses - ?", 10 * MINUTE_IN_MICROSECONDS)
    server.start()
    await_review(server)
    assert site.listing("alerts") == [alert]
    broker.start()
    await_states(site, ("source_down", alert["subject"], OVER))


def test_three_nodes_with_one_webhook_raise_and_resolve_each_alert_once(start_nodes, redis, broker, receiver):
    servers = start_nodes(3, *receiver.flags, "--source", f"{broker.url}/doors")
    devices = {"door": {"silent_after": "1s"}}
    sites = [hall_site(servers[0], site_id="default", devices=devices).on(node) for node in servers]
    kinds = ["correction_differs", "device_silent", "over_capacity", "reject_burst", "source_down"]
    sites[1].send(event("hall", count=11))
    for site in sites:
        reject(site, 34)
    eventually(lambda: sorted(column(sites[2].listing("alerts", open="true"), "kind")) == kinds)

    redis.call("SAVE")
    sites[0].send(enter("ann", "gym"))
    assert all(site.people() == {"ann": "gym"} for site in sites)
    redis.call("DEBUG", "RELOAD", "NOSAVE")
    kinds.append("live_state_rolled_back")
    eventually(lambda: (kinds[-1], None, OVER) in states(sites[1]))

    broker.start()
    sites[2].send(camera("hall", 0))
    sites[0].send(event("hall", count=0))
    sites[1].change({"devices": None, "alerts": {"rejects_per_minute": 1000}})
    eventually(lambda: sites[0].listing("alerts", open="true") == [])
    await_review(servers[0])
    assert sorted(column(sites[0].listing("alerts"), "kind")) == sorted(kinds)

    def each_was_told_once():
        types = collections.defaultdict(list)
        for type_, kind, _ in receiver.told(sites[0]):
            types[kind].append(type_)
        assert types == dict.fromkeys(kinds, ["raised", "resolved"])

    eventually(each_was_told_once)


def test_the_next_leader_resolves_what_a_dead_one_raised(start_nodes):
    servers = start_nodes(2)
    site = hall_site(servers[0])
    site.send(camera("hall", 11))
    await_states(site, (*FULL, OPEN))
    follower, leader = sorted(servers, key=lambda node: node.request("GET", "/v1/node").body["leader"])
    leader.terminate()
    await_review(follower)
    assert states(site.on(follower)) == [(*FULL, OPEN)]
    site.on(follower).send(camera("hall", 0))
    await_states(site.on(follower), (*FULL, OVER))
