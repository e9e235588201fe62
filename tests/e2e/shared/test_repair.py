"""Redis is never the only copy: what it loses is noticed, told of, and put back from the journal."""

import concurrent.futures

import pytest

from harness import eventually
from probes import alerts_of, assert_current, await_alert, first_current
from relay import Relay
from samples import ago, ahead, assert_holds, column, enter, event, leave, mid_period

CROWD = {f"p{n}": ("lab", "gym")[n % 2] for n in range(600)}
KEYS = ["head", "zones", "steps", "people:", "due:"]


def fill(site):
    """Lets in CROWD, and 7 unknown people to the hall."""
    site.send([enter(*place, ago(minutes=5)) for place in CROWD.items()])
    site.send(event("hall", ago(seconds=10), **{"in": 7}))


@pytest.fixture
def sites(sites):
    fill(sites[0])
    return sites


def evict(deployment, site, start):
    """Deletes one of the site's live keys whose suffix starts so, and returns that suffix."""

    def delete():
        keys = [pair for pair in deployment.live_keys(site).items() if pair[0].startswith(start)]
        assert keys and deployment.redis.call("DEL", keys[-1][1]) == 1
        return keys[-1][0]

    # An earlier repair may still be under way.
    return eventually(delete)


@pytest.mark.parametrize("redis, loss", [
    ("single", "flush"), ("single", "restart"), ("cluster", "flush"),
], indirect=["redis"])
def test_an_emptied_redis_is_filled_again_with_nobody_asking(deployment, sites, loss):
    version = sites[1].get("occupancy")["version"]
    getattr(deployment.redis, loss)()
    eventually(lambda: "head" in deployment.live_keys(sites[0]))
    alert = await_alert(sites[1], "live_state_lost", resolved=True)
    assert alert["message"] and alert["raised_at"] <= alert["resolved_at"]
    assert alerts_of(sites[0], "live_state_lost") == [alert]
    assert_current(sites, CROWD, hall=7)
    assert sites[1].get("occupancy")["version"] >= version


def test_straight_after_a_flush_no_reply_passes_off_a_wrong_count_as_current(deployment, sites):
    sites[0].change({"zones": {"gym": {"capacity": 300}}})
    for site in sites * 2:
        deployment.redis.flush()
        assert first_current(site, "occupancy")["count"] == 607
        deployment.redis.flush()
        assert len(first_current(site, "people")["people"]) == 600
        deployment.redis.flush()
        reply = site.send(enter("p1", "gym"))
        assert reply["stale"] or reply["count"] == 300
        deployment.redis.flush()
        assert site.request("POST", "admit", enter("ann", "gym")).status in (409, 503)
    assert_current(sites, CROWD, hall=7)


@pytest.mark.parametrize("key", KEYS)
def test_an_evicted_key_is_put_back_with_nobody_asking(deployment, sites, key):
    suffix = evict(deployment, sites[0], key)
    eventually(lambda: suffix in deployment.live_keys(sites[0]))
    await_alert(sites[0], "live_state_lost")
    assert_current(sites, CROWD, hall=7)


def test_straight_after_an_eviction_reads_and_writes_are_right_or_stale(deployment, sites):
    for number, key in enumerate(KEYS, 1):
        evict(deployment, sites[0], key)
        assert_current(sites, CROWD, hall=6 + number)
        evict(deployment, sites[0], key)
        # This writes to every key, so it would make the missing one anew.
        again = [enter(*place) for place in CROWD.items()]
        sites[number % 2].send([*again, event("hall", ago(seconds=20), **{"in": 1})])
        assert_current(sites, CROWD, hall=7 + number)
    assert sites[0].post("reconcile")["difference"] == 0


def test_a_stay_expires_although_its_deadline_was_evicted(deployment, sites):
    sites[0].send(enter("ann", "gym", expires_at=ahead(seconds=1.5)))
    deadlines = [key for suffix, key in deployment.live_keys(sites[0]).items() if suffix.startswith("due:")]
    deployment.redis.call("DEL", *deadlines)
    eventually(lambda: sites[1].people() == CROWD)


def test_a_flush_forgets_no_duplicate_no_departure_and_no_visitor(deployment, sites):
    events = [enter("ann", "gym", event_id="e1"), leave("ann", "gym", event_id="e2")]
    sites[0].send([*events, leave("bob", "gym", ago(minutes=1))])
    assert sites[1].unique()["unique"] == 601
    deployment.redis.flush()
    assert sites[1].unique()["unique"] == 601
    assert_holds(sites[1].send([*events, enter("bob", "gym", ago(minutes=2))]), accepted=1, duplicates=2)
    assert_current(sites, CROWD, hall=7)
    assert column([site.unique() for site in sites], "unique") == [602, 602]


def test_a_websocket_outlasts_an_empty_restart_and_never_shows_the_gap_as_current(deployment, sites):
    with sites[1].live() as feed:
        documents = [feed.receive()]
        deployment.redis.restart()
        sites[0].send(enter("ann", "gym"))
        while (documents[-1]["count"], documents[-1]["stale"]) != (608, False):
            documents.append(feed.receive())
    assert {each["count"] for each in documents if not each["stale"]} == {607, 608}
    assert column(documents, "version") == sorted(column(documents, "version"))


@pytest.mark.parametrize("redis", ["sentinel"], indirect=True)
@pytest.mark.parametrize("crash", [True, False], ids=["primary dies", "primary lives on"])
def test_a_failover_that_rolls_back_is_noticed_and_made_good(deployment, sites, crash):
    deployment.redis.cut_off_replica()
    sites[0].send([leave("p0", "lab"), enter("ann", "gym"), event("hall", out=2)])
    # A node that never saw those records in Redis would take it for merely behind.
    for site in sites:
        assert "ann" in site.people()
    deployment.redis.fail_over(crash)
    await_alert(sites[1], "live_state_rolled_back")
    people = {person_id: zone_id for person_id, zone_id in CROWD.items() if person_id != "p0"}
    assert_current(sites, people | {"ann": "gym"}, hall=5)
    await_alert(sites[1], "live_state_rolled_back", resolved=True)


@pytest.mark.parametrize("redis", ["sentinel"], indirect=True)
def test_straight_after_a_rollback_a_node_that_never_saw_the_lost_events_is_right_or_stale(deployment, sites):
    deployment.redis.cut_off_replica()
    sites[0].send(enter("ann", "gym"))
    sites[0].server.kill()
    deployment.redis.fail_over(crash=True)
    assert_current(sites[1:], CROWD | {"ann": "gym"}, hall=7)


def test_events_of_a_node_that_died_between_the_journal_and_redis_are_counted(deployment, sites):
    doomed, survivor = sites[0].on(deployment.follower()), sites[0].on(deployment.leader())
    entry = enter("ann", "gym", event_id="e1")
    position = f"SELECT position FROM headcount.sites WHERE site_id = '{doomed.id}'"
    before = deployment.sql(position)
    # Unlike a frozen server, a paused one drops the commands of a client that has gone.
    deployment.redis.call("CLIENT", "PAUSE", 60_000, "WRITE")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        pool.submit(doomed.send, entry)
        eventually(lambda: deployment.sql(position) != before)
        doomed.server.kill()
    deployment.redis.call("CLIENT", "UNPAUSE")
    await_alert(survivor, "live_state_behind")
    assert_current([survivor], CROWD | {"ann": "gym"}, hall=7)
    assert_holds(survivor.send(entry), accepted=0, duplicates=1)


def test_events_of_a_node_that_alone_cannot_reach_redis_are_counted_by_the_others(deployment, sites):
    deployment.leader()
    with Relay(deployment.redis.port) as relay:
        apart = sites[0].on(*deployment.start(1, redis=relay.reroute(deployment.redis.url)))
        relay.cut()
        assert apart.send(enter("ann", "gym"))["stale"] is True
        assert_current(sites, CROWD | {"ann": "gym"}, hall=7)
        sites[0].send(enter("bob", "gym"))
        assert apart.get("occupancy")["stale"] is True
        relay.mend()
        assert_current([apart], CROWD | {"ann": "gym", "bob": "gym"}, hall=7)


@pytest.mark.parametrize("redis", ["cluster"], indirect=True)
def test_moving_a_sites_slots_loses_nothing(deployment, sites):
    for slot in deployment.redis.slots_of(deployment.redis.keys()):
        deployment.redis.move_on(slot)
    assert sites[1].send(enter("ann", "gym"))["stale"] is False
    assert_current(sites, CROWD | {"ann": "gym"}, hall=7)
    assert alerts_of(sites[0], "live_state_lost") == []


def test_reconciliation_finds_and_repairs_a_live_state_that_is_whole_but_wrong(deployment, sites):
    key = deployment.live_keys(sites[0])["people:0"]
    fields = deployment.redis.call("HGETALL", key)
    field, stays = next((field, stays) for field, stays in zip(fields[::2], fields[1::2]) if "lab" in stays)
    deployment.redis.call("HSET", key, field, stays.replace("lab", "gym", 1))
    assert sites[0].people() != CROWD
    assert sites[1].post("reconcile")["difference"] > 0
    assert_current(sites, CROWD, hall=7)
    assert sites[0].post("reconcile")["difference"] == 0


def test_a_single_node_on_a_file_repairs_redis_too(redis, serve):
    site = serve(redis=redis.url).new_site(mid_period())
    fill(site)
    redis.flush()
    await_alert(site, "live_state_lost")
    assert_current([site], CROWD, hall=7)


def test_alerts_are_listed_newest_first_and_outlast_the_nodes(deployment, sites):
    deployment.redis.flush()
    first = await_alert(sites[0], "live_state_lost", resolved=True)
    deployment.redis.flush()
    eventually(lambda: len(alerts_of(sites[0], "live_state_lost")) == 2)
    for node in deployment.nodes:
        node.kill()
    alerts = sites[0].on(*deployment.start(1)).listing("alerts", limit=1)
    assert len(alerts) == 2 and alerts[1] == first and alerts[0]["id"] != first["id"]
