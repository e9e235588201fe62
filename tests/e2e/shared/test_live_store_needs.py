"""What live state needs of its Redis, and what `serve` and `doctor` say when that is lacking."""

import pytest

from harness import eventually
from redis_users import PASSWORD, Redis6, listed_rights, redis_5, url_of_user
from samples import enter, leave, mid_period

RIGHTS = listed_rights("shared.md", "headcount")
IN_A_CLUSTER = ["+cluster|slots", "+asking"]


def await_fresh(site, **counts):
    eventually(lambda: not site.get("occupancy")["stale"] and site.counts() == counts)


@pytest.mark.parametrize("redis", ["single", "sentinel", "cluster"], indirect=True)
def test_the_listed_rights_are_enough_for_two_nodes_through_a_flush_and_a_change_of_leader(deployment, redis):
    clustered = hasattr(redis, "nodes")
    servers = redis.nodes if clustered else [getattr(redis, "primary", redis)]
    url = url_of_user(redis.url, servers, RIGHTS + IN_A_CLUSTER * clustered)
    deployment.start(2, "--rate-limit", "100000/1h", redis=url)
    first, second = deployment.new_site(mid_period())
    with second.live() as feed:
        first.send([enter(f"p{number}", "gym") for number in range(500)])
        feed.receive_until(lambda document: document["count"] == 500)
    second.send([leave(f"p{number}", "gym") for number in range(1, 500)])
    assert second.request("POST", "admit", enter("ann", "lab")).status == 200
    assert first.people() == {"p0": "gym", "ann": "lab"}
    first.change({"max_stay": "9h"})
    redis.flush()
    second.send(enter("bob", "lab"))
    await_fresh(first, gym=1, lab=2)
    if clustered:
        redis.move_on(*redis.slots_of(deployment.live_keys(first).values()))
    assert deployment.leader().terminate() == 0
    site = first.on(deployment.leader())
    site.post("reconcile")
    assert site.request("DELETE").status in (200, 204)
    assert [server.call("ACL", "LOG") for server in servers] == [[]] * len(servers)
    assert not any("ACL" in node.log for node in deployment.nodes)


def test_doctor_names_each_listed_right_when_it_is_missing(redis, headcount):
    def named(rules):
        done = headcount("doctor", "--redis", url_of_user(redis.url, [redis], rules))
        assert PASSWORD not in done.stdout and done.stderr == ""
        rest = done.stdout.partition("ACL SETUSER NAME ")[2]
        return done.returncode, rest.partition(".\n")[0].split()

    assert named(RIGHTS) == (0, [])
    for right in RIGHTS:
        status, rules = named([rule for rule in RIGHTS if rule != right])
        assert right in rules and len(rules) <= 3
        assert status == (0 if right in ("+ping", "+unsubscribe") else 1)


def test_serve_names_a_missing_right_stores_events_and_recovers_once_it_is_granted(deployment, redis):
    (node,) = deployment.start(1, redis=url_of_user(redis.url, [redis], [*RIGHTS, "-rename"]))
    eventually(lambda: "ACL SETUSER NAME +rename" in node.log)
    node.site().send(enter("ann", "gym"))
    eventually(lambda: any("+rename" in alert["message"] for alert in node.site().listing("alerts")))
    redis.call("ACL", "SETUSER", "counter", "+rename")
    await_fresh(node.site(), gym=1)


def test_a_right_that_is_taken_away_from_a_running_server_is_named_in_its_alert(deployment, redis):
    deployment.start(1, redis=url_of_user(redis.url, [redis], RIGHTS))
    (site,) = deployment.new_site(mid_period())
    site.send(enter("ann", "gym"))
    await_fresh(site, gym=1)
    redis.call("ACL", "SETUSER", "counter", "-rpush")
    site.send(enter("bob", "gym"))
    eventually(lambda: any("+rpush" in alert["message"] for alert in site.listing("alerts")))


def test_a_user_with_every_command_and_key_but_no_channel_is_told_so(deployment, redis):
    (node,) = deployment.start(1, redis=url_of_user(redis.url, [redis], ["~*", "+@all"]))
    eventually(lambda: "&headcount:*" in node.log)
    node.site().send(enter("ann", "gym"))
    redis.call("ACL", "SETUSER", "counter", "&headcount:*")
    await_fresh(node.site(), gym=1)


def test_redis_6_stops_the_start_and_is_a_problem_for_doctor(redis, serve, headcount):
    with Redis6(redis.port) as old:
        server = serve(redis=old.reroute(redis.url), start=False).launch()
        assert server.wait() == 2 and " is 6." in server.log and "needs Redis 7.0 or later" in server.log
        done = headcount("doctor", "--redis", server.redis)
        assert done.returncode == 1 and "needs Redis 7.0 or later" in done.stdout


def test_redis_5_stops_the_start_and_its_echo_of_the_password_is_not_shown(serve, headcount):
    with redis_5() as old:
        server = serve(redis=old.replace("://", f"://old:{PASSWORD}@"), start=False).launch()
        done = headcount("doctor", "--redis", server.redis)
        assert server.wait() == done.returncode == 2
        for text in (server.log, done.stderr):
            assert "Redis 7.0 or later" in text and PASSWORD not in text
