"""`headcount keys`, and how a key is sent."""

import base64
import concurrent.futures
import hashlib
import itertools
import json
import re
import threading

import pytest

from harness import eventually, read_reply
from samples import assert_problem, column, enter, mid_period
from signing_in import KEY, name_of, signed_in, stored_bytes, with_headers
from wire import EVENTS, announce, ask, await_queued, documents_until_closed, padded


def basic(pair):
    return "Basic " + base64.b64encode(pair.encode()).decode()


def test_a_new_key_is_alone_on_standard_output_and_its_database_is_private(headcount, tmp_path):
    first = headcount("keys", "add", "door", "--role", "ingest", "--site", "library")
    second = headcount("keys", "add", "sign", "--role", "counts")
    for result in (first, second):
        assert result.returncode == 0 and re.fullmatch(KEY + "\n", result.stdout)
        assert "hc_" not in result.stderr
    assert first.stdout != second.stdout
    assert "new database" in first.stderr and "no site \"library\"" in first.stderr and second.stderr == ""
    assert (tmp_path / "headcount.db").stat().st_mode & 0o077 == 0


@pytest.mark.sqlite_file
def test_only_the_hash_of_a_key_is_kept(locked, keys):
    server = locked()
    server.new_site(mid_period()).send(enter("ann", "gym"))
    shown = json.dumps(server.request("GET", "/v1/audit").body) + keys(server, "list", "--format", "json")
    server.kill()
    secret, digest = server.key.removeprefix("hc_"), hashlib.sha256(server.key.encode()).hexdigest()
    assert secret.encode() not in stored_bytes(server)
    assert server.sql("SELECT hash FROM keys") == [(digest,)]
    assert secret not in server.log + shown and digest not in server.log + shown


def test_the_list_has_every_key_oldest_first_and_a_revoked_name_is_free_again(make_server, keys):
    server = make_server(start=False)
    old = server.add_key("东门 door", "ingest", "library")
    server.add_key("sign", "COUNTS")
    assert "revoked" in keys(server, "revoke", "东门 door")
    new = server.add_key("东门 door", "staff")
    rows = json.loads(keys(server, "list", "--format", "json"))["keys"]
    assert column(rows, "name", "role", "site_id") == [
        ("东门 door", "ingest", "library"), ("sign", "counts", None), ("东门 door", "staff", None),
    ]
    assert rows[0]["created_at"] <= rows[0]["revoked_at"] and column(rows[1:], "revoked_at") == [None, None]
    heading, *lines = keys(server, "list").splitlines()
    assert heading.split() == ["Name", "Role", "Site", "Made", "Revoked"]
    assert lines[-2].split() == ["sign", "counts", "(all)", rows[1]["created_at"]]
    server.start()
    assert [name_of(server.with_key(key)) for key in (old, new)] == [None, "东门 door"]


def test_each_request_of_a_connection_is_judged_by_its_own_key(locked, keys):
    server = locked()
    sign = server.add_key("sign", "counts")
    wrong = server.key[:-1] + ("0" if server.key[-1] != "0" else "1")
    with server.connect() as connection:
        def status(key, path="/v1/audit"):
            return ask(connection, path, key and {"Authorization": f"Bearer {key}"}).status

        turns = [server.key, server.key, sign, server.key, wrong, wrong, server.key, None]
        assert [status(key) for key in turns] == [200, 200, 403, 200, 401, 401, 200, 401]
        assert status(sign, "/v1/sites/default/occupancy") == 200
        keys(server, "revoke", "sign")
        assert status(sign, "/v1/sites/default/occupancy") == 401


def test_an_empty_list_says_what_it_means(server, keys):
    assert "no keys" in keys(server, "list")
    assert json.loads(keys(server, "list", "--format", "json")) == {"keys": []}


@pytest.mark.parametrize("arguments, naming", [
    (["add", "door", "--role", "admin"], "already"),
    (["add", "sign"], "--role"),
    (["add", "sign", "--role", "root"], "ingest, counts, staff, admin"),
    (["add", "--role", "admin"], "NAME"),
    (["add", " ", "--role", "admin"], "NAME"),
    (["add", "n" * 5000, "--role", "admin"], "NAME"),
    (["add", "sign", "--role", "admin", "--site", ""], "--site"),
    (["revoke", "sign"], "keys list"),
    (["revoke", ""], "keys list"),
    (["invite", "sign"], "keys list"),
    (["invite", "door", "--url", "count.example.org"], "--url"),
    (["list", "--format", "xml"], "--format"),
], ids=lambda value: " ".join(value)[:40] if isinstance(value, list) else "")
def test_a_bad_command_names_its_cause_and_changes_nothing(headcount, arguments, naming):
    headcount("keys", "add", "door", "--role", "ingest")
    result = headcount("keys", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and naming in result.stderr
    rows = json.loads(headcount("keys", "list", "--format", "json").stdout)["keys"]
    assert column(rows, "name", "role", "revoked_at") == [("door", "ingest", None)]


@pytest.mark.parametrize("arguments", [["list"], ["revoke", "door"], ["invite", "door"]], ids=" ".join)
def test_only_add_makes_a_database(headcount, tmp_path, arguments):
    result = headcount("keys", *arguments, "--db", "mistyped.db")
    assert result.returncode == 2 and "mistyped.db" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_database_is_found_as_serve_finds_it(headcount, tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/serve.toml").write_text('db = "school.db"')
    add = ["keys", "add", "--role", "counts"]
    headcount(*add, "a", "--config", "etc/serve.toml")
    headcount(*add, "b", env={"HEADCOUNT_CONFIG": "etc/serve.toml"})
    headcount(*add, "c", env={"HEADCOUNT_DB": "etc/school.db"})
    listed = headcount("keys", "list", "--format", "json", "--db", "etc/school.db").stdout
    assert column(json.loads(listed)["keys"], "name") == ["a", "b", "c"]


@pytest.mark.stores("embedded", "postgres")
def test_of_those_who_race_for_a_name_in_a_new_database_one_gets_it(make_server, headcount):
    server = make_server(start=False)

    def add(name):
        return headcount("keys", "add", name, "--role", "staff", "--db", server.db)

    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        results = list(pool.map(add, ["a", "b"] * 3))
    refusals = [result.stderr for result in results if result.returncode]
    assert len(refusals) == 4 and all("already" in refusal for refusal in refusals), refusals
    server.start()
    made = [result.stdout.strip() for result in results if result.returncode == 0]
    assert sorted(name_of(server.with_key(key)) for key in made) == ["a", "b"]


def test_a_key_travels_as_a_bearer_token_or_in_either_half_of_basic(locked):
    server = locked()
    key = server.key
    good = [f"Bearer {key}", f"bearer   {key}", basic(f"camera:{key}"), basic(f":{key}"), basic(f"{key}:")]
    bad = [
        key, "Bearer", f"Bearer {key[:-1]}", f"Bearer {key}0", f"Bearer {key.upper()}", f"Token {key}",
        f"Bearer {hashlib.sha256(key.encode()).hexdigest()}", "Bearer \xff\xfe", f"Basic {key}", "Basic !",
        basic(":"), basic(f"{key}:password"),
    ]
    names = {value: name_of(with_headers(server, {"Authorization": value})) for value in good + bad}
    assert names == dict.fromkeys(good, "admin") | dict.fromkeys(bad)


def test_a_device_is_asked_for_basic_and_a_browser_is_not(locked):
    server = locked().with_key(None)

    def schemes(method, path, headers=None):
        reply = server.request(method, path, headers=headers)
        assert_problem(reply, 401, "needs a key")
        return [challenge.split()[0] for challenge in reply.headers.get_all("WWW-Authenticate")]

    assert schemes("POST", EVENTS) == ["Basic", "Bearer"]
    assert schemes("POST", EVENTS, {"Origin": server.url}) == ["Bearer"]
    assert schemes("GET", "/v1/sites") == schemes("GET", "/no/such/route") == ["Bearer"]


@pytest.mark.stores("embedded", "postgres")
def test_keys_come_and_go_while_events_pour_in_and_none_is_lost(locked, keys):
    server = locked()
    site = server.new_site(mid_period())
    numbers, done = itertools.count(), threading.Event()

    def pour():
        accepted = 0
        while not done.is_set():
            accepted += site.send([enter(f"p{next(numbers)}", "gym") for _ in range(5)])["accepted"]
        return accepted

    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        pouring = [pool.submit(pour) for _ in range(2)]
        try:
            door = server.with_key(server.add_key("door", "ingest"))
            site.on(door).send(enter("ann", "lab"))
            assert "door" in keys(server, "list")
            keys(server, "revoke", "door")
            assert site.on(door).request("POST", "events", enter("bob", "lab")).status == 401
        finally:
            done.set()
    expected = {"gym": sum(each.result() for each in pouring), "lab": 1}
    assert site.counts() == expected
    server.restart(crash=True)
    assert site.counts() == expected and name_of(door) is None


def test_a_server_whose_last_key_is_revoked_stays_locked(locked, keys):
    server = locked()
    keys(server, "revoke", "admin")
    assert [name_of(server), name_of(server.with_key(None))] == [None, None]
    server.restart()
    assert [name_of(server), name_of(server.with_key(None))] == [None, None]


def test_a_request_whose_key_is_revoked_while_its_body_comes_stores_nothing(locked, keys):
    server = locked()
    body = padded(enter("ann", "gym"), 10_000)
    with server.connect() as connection:
        door = server.with_key(server.add_key("door", "ingest"))
        connection.sendall(announce(door, len(body)) + body[:5000])
        keys(server, "revoke", "door")
        connection.sendall(body[5000:])
        assert read_reply(connection).status == 401
    assert server.site().counts() == {}
    await_queued(server, 0)


def test_the_first_key_closes_the_websockets_that_had_none(server):
    with server.site().live() as feed:
        feed.receive()
        admin = server.with_key(server.add_key("admin", "admin"))
        admin.site().send(enter("ann", "gym"))
        assert not any(column(documents_until_closed(feed.socket), "count"))


def test_revoking_a_key_closes_its_idle_websockets_and_those_of_its_sessions_and_no_others(locked, keys):
    server = locked()
    key = server.add_key("sign", "counts")
    with (
        server.with_key(key).site().live() as by_key,
        signed_in(server, key).site().live() as by_cookie,
        server.site().live() as other,
    ):
        keys(server, "revoke", "sign")
        for feed in (by_key, by_cookie):
            assert set(column(documents_until_closed(feed.socket), "count")) == {0}
        server.site().send(enter("ann", "gym"))
        other.receive_until(lambda document: document["count"] == 1)


def test_a_key_is_added_and_revoked_on_every_node(start_nodes, keys):
    nodes = start_nodes(2)
    key = nodes[0].add_key("sign", "counts")
    assert [name_of(node.with_key(None)) for node in nodes] == [None, None]
    east, west = signs = [node.with_key(key) for node in nodes]
    assert list(map(name_of, signs)) == ["sign", "sign"]
    with east.site().live() as one, west.site().live() as other:
        keys(nodes[0], "revoke", "sign")
        assert list(map(name_of, signs)) == [None, None]
        assert documents_until_closed(one.socket) and documents_until_closed(other.socket)


def test_the_keys_hold_while_postgresql_is_down_and_change_once_it_is_back(postgres, serve, keys):
    server = serve(db=postgres.new_database(), start=False)
    key = server.add_key("admin", "admin")
    admin, browser = server.with_key(key), signed_in(server.start(), key)
    postgres.stop(immediate=True)
    assert admin.request("POST", "/v1/session").status == 503
    assert [name_of(admin), name_of(browser), name_of(server)] == ["admin", "admin", None]
    postgres.start()
    keys(server, "revoke", "admin")
    eventually(lambda: name_of(admin) is None and name_of(browser) is None)


def test_keys_and_sessions_move_with_a_migration(postgres, serve, headcount, keys):
    old = serve(start=False)
    key, revoked = old.add_key("admin", "admin"), old.add_key("gone", "admin")
    keys(old, "revoke", "gone")
    browser = signed_in(old.start(), key)
    assert old.terminate() == 0
    db = postgres.new_database()
    result = headcount("migrate", "--from", old.db, "--to", db)
    assert result.returncode == 0, result.stderr
    new = serve(db=db, start=False)
    later = new.add_key("later", "counts")
    new.start()
    callers = [*map(new.with_key, (key, revoked, later, None)), with_headers(new, browser.headers)]
    assert list(map(name_of, callers)) == ["admin", None, "later", None, "admin"]
