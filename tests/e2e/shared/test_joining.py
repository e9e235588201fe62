"""Which stores a node starts on, and which it refuses."""

import pytest

from engines import free_port
from harness import eventually
from nodes import Deployment
from probes import assert_current
from samples import CAMPUS, ago, column, enter, mid_period

PASSWORD = "hunter2"


def refusal_of(server):
    assert server.launch().wait() == 2, server.log
    return server.log


@pytest.fixture
def guarded_db(postgres):
    """The URL of a database whose owner has a password and is no superuser."""
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    role = f"owner_of_{name}"
    postgres.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; ALTER DATABASE {name} OWNER TO {role}")
    return f"postgresql://{role}:{PASSWORD}@127.0.0.1:{postgres.port}/{name}"


def test_nodes_that_start_together_on_an_empty_database_all_serve_one_default_site(deployment):
    nodes = deployment.start(5)
    for number, node in enumerate(nodes):
        assert node.site().send(enter(f"p{number}", "gym"))["count"] == number + 1
    assert deployment.sql("SELECT site_id FROM headcount.sites") == [["default"]]


def test_the_tables_keep_to_their_own_schema(deployment):
    deployment.sql("CREATE TABLE sites (name text)")
    deployment.start(1)[0].site().send(enter("ann", "gym"))
    tables = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname !~ '^(pg_|information_schema)'"
    assert [row for row in deployment.sql(tables) if row[0] != "headcount"] == [["public", "sites"]]


def test_a_node_that_joins_later_knows_all_that_the_others_do(deployment, sites):
    events = [enter("ann", "lab", ago(minutes=1)), enter("bob", "gym", event_id="e1")]
    sites[0].send(events)
    late = sites[0].on(*deployment.start(1))
    assert late.get() == sites[0].get()
    assert late.people() == {"ann": "lab", "bob": "gym"}
    assert late.send(events)["duplicates"] == 2


def test_variables_do_what_the_flags_do(deployment, sites, serve):
    node = serve(env={"HEADCOUNT_DB": deployment.db, "HEADCOUNT_REDIS": deployment.redis.url}, start=False)
    node.db = None
    sites[0].on(node.start()).send(enter("ann", "gym"))
    assert sites[1].people() == {"ann": "gym"}


def test_databases_that_share_a_redis_share_nothing_in_it(deployment, serve):
    deployments = [deployment, Deployment(serve, deployment.postgres, deployment.redis)]
    sites = [each.start(1)[0].new_site(mid_period(zones=CAMPUS)) for each in deployments]
    sites[0].request("PUT", "roster/ann", {"name": "Ann"})
    for site, person_id in zip(sites, ("ann", "bob")):
        site.send(enter(person_id, "gym"))
    assert [site.people() for site in sites] == [{"ann": "gym"}, {"bob": "gym"}]
    assert column([site.unique() for site in sites], "unique") == [1, 1]
    assert [site.request("GET", "roster/ann").status for site in sites] == [200, 404]
    assert [each.leader() for each in deployments] == [site.server for site in sites]
    assert [site.listing("alerts") for site in sites] == [[], []]


def test_a_clone_of_the_database_on_the_same_redis_does_not_disturb_the_original(deployment, serve):
    (node,) = deployment.start(1)
    site = node.new_site(mid_period())
    site.send(enter("ann", "gym"))
    node.terminate()
    clone = deployment.postgres.new_database(template=deployment.db)
    node.start()
    copy = site.on(serve(db=clone, redis=deployment.redis.url))
    copy.send(enter("bob", "gym"))
    assert_current([site], {"ann": "gym"})
    site.send(enter("cat", "gym"))
    assert_current([site], {"ann": "gym", "cat": "gym"})
    assert_current([copy], {"ann": "gym", "bob": "gym"})
    assert site.listing("alerts") == []


def test_without_redis_a_second_node_is_refused_until_the_first_has_gone(postgres, serve):
    first = serve(db=postgres.new_database())
    second = serve(db=first.db, start=False)
    assert "--redis" in refusal_of(second)
    first.site().send(enter("ann", "gym"))
    first.terminate()
    assert second.start().site().people() == {"ann": "gym"}


def test_nodes_with_and_without_redis_do_not_mix(deployment, serve):
    alone = serve(db=deployment.db)
    shared = serve(db=deployment.db, redis=deployment.redis.url, start=False)
    assert "--redis" in refusal_of(shared)
    alone.terminate()
    shared.start()
    assert "--redis" in refusal_of(serve(db=deployment.db, start=False))


def test_a_file_is_for_one_node_even_with_redis(redis, serve):
    first = serve(redis=redis.url)
    assert "in use" in refusal_of(serve(db=first.db, redis=redis.url, start=False))


@pytest.mark.parametrize("journal", ["file", "postgres"])
def test_what_was_stored_in_a_run_without_redis_reaches_redis_later(postgres, redis, serve, journal):
    node = serve(db=postgres.new_database() if journal == "postgres" else None, start=False)
    people = {}
    for person_id, url in (("ann", redis.url), ("bob", None), ("cat", redis.url), ("dan", None)):
        node.redis = url
        node.restart().site().send(enter(person_id, "gym"))
        people[person_id] = "gym"
        assert_current([node.site()], people)


def test_a_newer_schema_is_refused_and_left_as_it_is(deployment):
    (node,) = deployment.start(1)
    node.terminate()
    deployment.sql("UPDATE headcount.schema SET version = 99")
    assert "newer" in refusal_of(node)
    assert deployment.sql("SELECT version FROM headcount.schema") == [["99"]]


def test_another_programs_schema_of_that_name_is_refused(deployment, serve):
    deployment.sql("CREATE SCHEMA headcount; CREATE TABLE headcount.recipes (name text)")
    assert "another program" in refusal_of(serve(db=deployment.db, start=False))


def test_an_unreachable_postgresql_stops_the_start(redis, serve):
    port = free_port()
    node = serve(db=f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/db", redis=redis.url, start=False)
    assert str(port) in refusal_of(node)
    assert PASSWORD not in node.log


def test_an_unreachable_redis_is_only_a_warning_and_is_used_once_it_is_there(deployment):
    deployment.redis.kill()
    (node,) = deployment.start(1)
    eventually(lambda: any("warning" in line and "redis" in line.lower() for line in node.log.splitlines()))
    assert node.site().send(enter("ann", "gym"))["stale"] is True
    deployment.redis.start()
    assert_current([node.site()], {"ann": "gym"})


def test_passwords_work_and_show_neither_in_the_log_nor_in_errors(postgres, guarded_db, redis, serve):
    redis.call("CONFIG", "SET", "requirepass", PASSWORD)
    node = serve(db=guarded_db, redis=redis.url.replace("//", f"//:{PASSWORD}@"))
    site = node.site()
    assert site.send(enter("ann", "gym"))["stale"] is False
    redis.kill()
    eventually(lambda: site.listing("alerts") != [])
    replies = [site.request("PATCH", "", {"max_stay": "1h"}), site.request("GET", "alerts")]
    postgres.stop()
    replies += [site.request("POST", "events", enter("bob", "gym")), node.request("GET", "/readyz")]
    node.terminate()
    assert [reply.status for reply in replies] == [503, 200, 503, 503]
    assert PASSWORD not in f"{[reply.body for reply in replies]}{node.log}"


@pytest.mark.parametrize("spoil", [
    lambda url: url.replace(PASSWORD, f"{PASSWORD}-wrong"),
    lambda url: url.replace(f":{PASSWORD}", "") + f"?password={PASSWORD}-wrong",
    lambda url: url.replace(PASSWORD, f"{PASSWORD}%zz"),
    lambda url: url.replace("127.0.0.1", "[127.0.0.1"),
    lambda url: f"{url}?colour=red",
    lambda url: f"{url}_missing",
    lambda _: f"host=127.0.0.1 password={PASSWORD}",
], ids=["wrong", "in the query", "badly escaped", "bad host", "unknown option", "no database", "keywords"])
def test_a_postgresql_url_that_fails_is_refused_without_its_password(guarded_db, serve, spoil):
    assert PASSWORD not in refusal_of(serve(db=spoil(guarded_db), start=False))


@pytest.mark.parametrize("url", ["{user}127.0.0.1:{port}", "redis://{user}127.0.0.1:{port}?colour=red"])
def test_a_malformed_redis_url_is_refused_without_its_password(redis, serve, url):
    node = serve(redis=url.format(user=f":{PASSWORD}@", port=redis.port), start=False)
    assert PASSWORD not in refusal_of(node)
