"""Tokens, as the server makes them and as a backend signs them with PyJWT."""

import json
import time

import jwt
import pytest

from harness import eventually
from online import await_within, now, seconds, sleep_until, time_of, within
from samples import column
from tabs import plain_get, refusal


@pytest.fixture
def admin(as_role):
    return as_role("admin")


def token_of(site, person_id="ann", zones=("room-*",), **fields):
    return site.post("tokens", {"person_id": person_id, "zones": zones} | fields)["token"]


def signed(site, algorithm="HS256", secret=None, **claims):
    """By the secret of the site's key. A claim that is None is left out."""
    given = site.get("tokens/secret")
    usual = {"sub": "ann", "zones": ["room-*"], "exp": int(time.time()) + 600, "iss": given.get("iss")}
    claims = {name: value for name, value in (usual | claims).items() if value is not None}
    return jwt.encode(claims, None if algorithm == "none" else secret or given["secret"], algorithm)


def claims_of(token, site):
    return jwt.decode(token, site.get("tokens/secret")["secret"], ["HS256"])


def test_a_token_is_a_jwt_of_what_was_asked_and_lasts_15_minutes(admin):
    began = now()
    request = {"person_id": "ann", "zones": ["a", "b*"], "members": True, "data": {"n": 1}}
    reply = admin.post("tokens", request)
    claims = claims_of(reply["token"], admin)
    assert column([claims], "sub", "zones", "members", "data", "iss") == [
        ("ann", ["a", "b*"], True, {"n": 1}, "admin")
    ]
    assert claims["exp"] == pytest.approx(time_of(reply, "expires_at").timestamp(), abs=1)
    assert began + seconds(899) <= time_of(reply, "expires_at") <= now() + seconds(901)


def test_a_token_shows_members_only_if_it_says_so(site, admin, connect):
    ann = connect(site, "room-1", token=token_of(admin, data={"name": "Ann"}))
    bob = connect(site, "room-1", token=token_of(admin, "bob", members=True))
    bob.await_members("room-1", "bob", ann={"name": "Ann"})
    ann.await_view("room-1", 2, None)
    assert "bob" not in json.dumps(ann.messages)


def test_a_token_opens_only_its_zones(site, admin, connect):
    token = token_of(admin, zones=["room-1*", "building"])
    ann = connect(site, "room-1", "room-17", "building", token=token)
    for zone_id in ("room-2", "room-", "chat", "lab", "building-2", "Building"):
        assert refusal(site, "room-1", zone_id, token=token) == 403, zone_id
        assert column([ann.error_for(join=zone_id)], "code", "zone_id") == [("forbidden", zone_id)]
    assert set(admin.counts()) == {"chat", "room-1", "room-17", "building"}


def test_a_token_is_for_its_own_person_and_data_and_is_no_key(server, site, admin):
    token = token_of(admin)
    assert refusal(site, "room-1", token=token, person_id="bob") == 401
    assert refusal(admin, "room-1", token=token, person_id="bob") == 400
    assert refusal(site, "room-1", token=token, data={"role": "moderator"}) == 400
    assert site.on(server.with_key(token)).request("GET", "people").status == 401
    assert within(admin) == set()


@pytest.mark.parametrize("locked", [True, False], ids=["with keys", "with no keys"])
def test_a_backend_signs_its_own_tokens(site, as_role, connect, locked):
    backend = as_role("staff") if locked else site
    assert backend.get("tokens/secret").get("iss") == ("staff" if locked else None)
    token = signed(backend, members=True, data={"name": "安"}, iat=int(time.time()), jti="1")
    connect(site, "room-1", token=token).await_members("room-1", ann={"name": "安"})


def test_a_token_that_is_altered_unsigned_or_incomplete_is_refused(site, admin):
    header, claims, signature = signed(admin).split(".")
    other_claims = signed(admin, sub="bob").split(".")[1]
    bad = {
        "other claims": f"{header}.{other_claims}.{signature}",
        "other signature": f"{header}.{claims}.{signature[::-1]}",
        "short signature": f"{header}.{claims}.{signature[:8]}",
        "no signature": f"{header}.{claims}.",
        "two parts": f"{header}.{claims}",
        "no token": "ann",
        "alg none": signed(admin, "none"),
        "another alg": signed(admin, "HS512"),
        "another secret": signed(admin, secret="a guess"),
        "unknown iss": signed(admin, iss="nobody"),
        "no iss": signed(admin, iss=None),
        "expired": signed(admin, exp=int(time.time()) - 1),
        "no exp": signed(admin, exp=None),
        "exp as text": signed(admin, exp="never"),
        "over 24 hours": signed(admin, exp=int(time.time()) + 25 * 3600),
        "not yet valid": signed(admin, nbf=int(time.time()) + 500),
        "no sub": signed(admin, sub=None),
        "zones as text": signed(admin, zones="room-1"),
        "too much data": signed(admin, data={"text": "x" * 1024}),
    }
    assert {name: plain_get(site, "room-1", token=token).status for name, token in bad.items()} == (
        dict.fromkeys(bad, 401)
    )
    assert {refusal(site, "room-1", token=token) for token in bad.values()} == {401}
    assert admin.listing("events") == []


def test_each_key_has_a_secret_of_its_own_at_each_site(server, site, admin, as_role):
    staff, elsewhere = as_role("staff"), admin.server.site()
    assert len({each.get("tokens/secret")["secret"] for each in (admin, staff, elsewhere)}) == 3
    assert refusal(site, "room-1", token=token_of(elsewhere)) == 401
    assert refusal(site, "room-1", token=signed(staff, iss="admin")) == 401


def test_a_token_of_a_server_with_no_keys_ends_with_the_first_key(site, as_role, connect):
    token = token_of(site)
    ann = connect(site, "room-1", token=token)
    as_role("admin")
    assert ann.await_closed() == 4003
    assert refusal(site, "room-1", token=token) == 401


def test_it_takes_ingest_to_make_tokens_and_staff_to_show_members(site, as_role):
    request = {"person_id": "ann", "zones": ["room-*"]}
    callers = {role: as_role(role) for role in ("counts", "teacher", "ingest", "staff")} | {None: site}
    statuses = {
        role: [
            caller.request("POST", "tokens", request).status,
            caller.request("GET", "tokens/secret").status,
            caller.request("POST", "tokens", request | {"members": True}).status,
        ]
        for role, caller in callers.items()
    }
    assert statuses == {
        None: [401] * 3, "counts": [403] * 3, "teacher": [403] * 3, "ingest": [200, 200, 403],
        "staff": [200] * 3,
    }
    assert refusal(site, "room-1", token=signed(callers["ingest"], members=True)) in (401, 403)


@pytest.mark.parametrize("fields, naming", [
    ({"person_id": ""}, "person_id"), ({"zones": "room-1"}, "zones"), ({"members": "yes"}, "members"),
    ({"data": [1]}, "data"), ({"data": {"text": "x" * 1024}}, "data"), ({"ttl": "25h"}, "ttl"),
    ({"ttl": 0}, "ttl"), ({"ttl": "forever"}, "ttl"), ({"zone": "a"}, "zone"),
])
def test_a_bad_request_for_a_token_names_its_field(site, fields, naming):
    reply = site.request("POST", "tokens", {"person_id": "ann", "zones": ["room-1"]} | fields)
    assert reply.status == 400 and naming in reply.body["detail"]


def test_a_socket_closes_with_4001_when_its_token_expires_unless_it_got_a_newer_one(site, admin, connect):
    replies = [
        admin.post("tokens", {"person_id": name, "zones": ["room-*"], "ttl": "5s"}) for name in ("bob", "ann")
    ]
    bob = connect(site, "room-1", token=replies[0]["token"])
    bob.send(token=token_of(admin, "bob", ttl="24h"))
    ann = connect(site, "room-1", token=replies[1]["token"])
    for token in (token_of(admin, "cat"), signed(admin, secret="a guess")):
        ann.error_for(token=token)
    assert ann.await_closed() == 4001
    assert now() >= time_of(replies[1], "expires_at")
    assert refusal(site, "room-1", token=replies[1]["token"]) == 401
    sleep_until(now() + seconds(1))
    bob.join("room-2")
    assert bob.errors == [] and within(admin, "room-2") == {"bob"}


def test_a_newer_token_brings_its_own_data_zones_and_sight(site, admin, connect):
    ann = connect(site, "room-1", "room-2", token=token_of(admin, members=True, data={"mood": "calm"}))
    bob = connect(site, "room-1", token=token_of(admin, "bob", members=True))
    ann.send(token=token_of(admin, zones=["room-1", "lab"], data={"mood": "busy"}))
    bob.await_members("room-1", "bob", ann={"mood": "busy"})
    await_within(admin, "room-2")
    ann.join("lab")
    connect(admin, "room-1", person_id="cat")
    ann.await_view("room-1", 3, None)
    assert "cat" not in json.dumps(ann.messages)


@pytest.mark.stores("embedded", "shared")
def test_a_token_holds_on_any_node_and_after_a_restart_until_its_key_is_revoked(sites, connect, headcount):
    server = sites[0].server
    backend = sites[0].on(server.with_key(server.add_key("backend", "ingest")))
    token = token_of(backend)
    sites[1].server.restart(crash=True)
    ann = connect(sites[1], "room-1", token=token)
    assert headcount("keys", "revoke", "backend", "--db", server.db).returncode == 0
    assert ann.await_closed() == 4003
    assert refusal(sites[1], "room-1", token=token) == 401
    successor = sites[0].on(server.with_key(server.add_key("backend", "ingest")))
    eventually(lambda: plain_get(sites[1], "room-1", token=token_of(successor)).status == 426)
    assert refusal(sites[1], "room-1", token=token) == 401


def test_the_command_makes_a_token_or_prints_the_secret(server, site, connect, headcount):
    key = server.add_key("backend", "staff")
    where = ["--url", server.url, "--site", site.id, "--key", key]
    done = headcount("token", "ann", "--zone", "room-*", "--zone", "lab", "--members", "--ttl", "10m", *where)
    assert done.returncode == 0, done.stderr
    token, backend = done.stdout.strip(), site.on(server.with_key(key))
    assert time.time() + 400 < claims_of(token, backend)["exp"] <= time.time() + 601
    connect(site, "room-1", "lab", token=token).await_members("lab", "ann")
    printed = headcount("token", "--secret", *where).stdout
    assert backend.get("tokens/secret")["secret"] in printed and "backend" in printed
    refused = headcount("token", "ann", "--zone", "lab", "--ttl", "25h", *where)
    assert refused.returncode != 0 and refused.stdout == "" and "ttl" in refused.stderr
    assert token not in server.log


def test_an_iat_in_milliseconds_is_refused(admin):
    token = signed(admin, iat=int(time.time() * 1000))
    assert "Unix seconds" in plain_get(admin, "room-1", token=token).body["detail"]
