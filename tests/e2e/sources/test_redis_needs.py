"""What a source needs of its Redis, and what it says when that is lacking."""

import re

import pytest

from brokers import encoded
from harness import eventually
from redis_users import PASSWORD, Redis6, listed_rights, redis_5, url_of_user
from samples import enter
from watching import await_counts, await_error, await_source


def push(redis, kind, name):
    command = ["XADD", "doors", "*", "event"] if kind == "stream" else ["LPUSH", "doors"]
    return redis.call(*command, encoded(enter(name, "gym")))


def source_url(redis, kind, *more_rules):
    rules = [*listed_rights("sending.md", f"{kind}-reader"), *more_rules]
    return f"{url_of_user(redis.url, [redis], rules)}?{kind}=doors&lease=1s"


@pytest.mark.parametrize("kind, options", [("stream", ""), ("list", ""), ("list", "&pushed=right")])
def test_the_listed_rights_suffice_even_to_take_over_a_dead_readers_messages(redis, prepared, kind, options):
    url = source_url(redis, kind) + options
    push(redis, kind, "ann")
    # With no site to commit to, this server holds the message until it dies.
    site = prepared("--source", f"{url}&site=missing&group=headcount")
    await_source(site.server.start(), state="waiting")
    site.server.kill()
    site.server.flags[-1] = url
    site.server.start()
    await_counts(site, gym=1)
    push(redis, kind, "bob")
    await_counts(site, gym=2)
    await_source(site.server, state="running", lag=0)
    assert redis.call("ACL", "LOG") == []


@pytest.mark.parametrize("kind", ["stream", "list"])
def test_doctor_names_each_listed_right_when_it_is_missing(redis, headcount, kind):
    rights = listed_rights("sending.md", f"{kind}-reader")

    def report(rules, options=""):
        url = f"{url_of_user(redis.url, [redis], rules)}?{kind}=doors{options}"
        return headcount("doctor", env={"HEADCOUNT_SOURCE": url}).stdout

    assert "ACL" not in report(rights)
    for right in rights:
        text = report([rule for rule in rights if rule != right], "&pushed=right" if right == "+lpop" else "")
        (named,) = re.findall("ACL SETUSER NAME (.*)", text)
        assert named in (f"{right}.", "+eval +evalsha." if "eval" in right else None)


@pytest.mark.parametrize("kind, right", [("stream", "xack"), ("stream", "xgroup|create"), ("list", "zadd")])
def test_a_source_names_a_missing_right_and_loses_nothing_until_it_is_granted(redis, fed_by, kind, right):
    push(redis, kind, "ann")
    site = fed_by(source_url(redis, kind, f"-{right}"))
    await_error(site.server, f"ACL SETUSER NAME +{right}")
    assert site.counts() == {}
    redis.call("ACL", "SETUSER", "counter", f"+{right}")
    await_source(site.server, state="running", accepted=1, duplicates=0)


def test_a_right_that_is_taken_away_from_a_running_source_is_named(redis, fed_by):
    site = fed_by(source_url(redis, "stream"))
    await_source(site.server, state="running")
    redis.call("ACL", "SETUSER", "counter", "-xreadgroup")
    eventually(lambda: "+xreadgroup (Redis said" in site.server.log)


def test_a_source_runs_without_a_right_that_it_seldom_needs(redis, fed_by):
    push(redis, "stream", "ann")
    await_counts(fed_by(source_url(redis, "stream", "-xadd", "-ping")), gym=1)


def test_a_stream_names_redis_6_as_the_cause_and_a_list_is_read_there(redis, make_server, headcount):
    redis.call("LPUSH", "gates", encoded(enter("ann", "gym")))
    with Redis6(redis.port) as old:
        url = old.reroute(redis.url)
        stream = f"{url}?stream=doors&name=s"
        server = make_server("--source", stream, "--source", f"{url}?list=gates&name=l")
        await_error(server, "needs Redis 7.0 or later", "s")
        await_error(server, " is 6.", "s")
        await_source(server, "l", state="running", accepted=1)
        done = headcount("doctor", env={"HEADCOUNT_SOURCE": stream})
        assert done.returncode == 1 and "needs Redis 7.0 or later" in done.stdout


def test_redis_5_is_named_as_the_cause_and_its_echo_of_the_password_is_not_shown(make_server):
    with redis_5() as old:
        server = make_server("--source", f"{old}?stream=doors&user=old&password={PASSWORD}")
        await_error(server, "Redis 7.0 or later")
        assert PASSWORD not in str(await_source(server)) + server.log
