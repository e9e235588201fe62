"""Who may open a presence socket without a token, from which pages, and within what limits."""

import contextlib
import json

import pytest
import websocket

from harness import eventually
from online import await_within, within
from samples import column
from tabs import plain_get, refusal

PAGE = {"Origin": "https://app.example.com"}
PUBLIC = {
    "allowed_origins": [PAGE["Origin"]],
    "zones": {"page-*": {"public": "count"}, "gauge": {"public": "level", "capacity": 10}},
}


@pytest.fixture
def public(site, as_role):
    """A site that takes visitors, as seen with no key on a server that has keys. `admin` has one."""
    site.change(PUBLIC)
    site.admin = as_role("admin")
    return site


@pytest.mark.parametrize("role, members", [("ingest", None), ("staff", True), ("admin", True)])
def test_a_key_that_may_send_names_anyone_and_sees_members_by_its_role(as_role, connect, role, members):
    tab = connect(as_role(role), "room-1", person_id="ann", data={"name": "Ann"})
    assert tab.view("room-1") == (1, members and {"ann": {"name": "Ann"}})


def test_nobody_else_may_name_a_person_once_the_server_has_keys(server, public):
    callers = {
        server.add_key("reader", "counts"): 403, server.add_key("teacher", "teacher"): 403,
        server.add_key("neighbour", "admin", site="default"): 403, "not-a-key": 401, None: 401,
    }
    for key, status in callers.items():
        assert refusal(public.on(server.with_key(key)), "page-home", person_id="ann") == status
    assert within(public.admin) == set()


def test_revoking_a_key_closes_its_sockets_with_4003(as_role, connect):
    admin = as_role("admin")
    ann, bob = connect(as_role("ingest"), "room-1", person_id="ann"), connect(admin, "lab", person_id="bob")
    assert admin.server.request("DELETE", "/v1/keys/ingest").status in (200, 204)
    assert ann.await_closed() == 4003 and bob.is_open


def test_the_first_key_closes_the_sockets_that_came_without_one(site, as_role, connect):
    ann = connect(site, "room-1", person_id="ann")
    as_role("admin")
    assert ann.await_closed() == 4003


def test_only_a_listed_origin_may_connect(site, connect):
    assert refusal(site, "room-1", person_id="ann", headers=PAGE) == 403
    site.change({"allowed_origins": [PAGE["Origin"], "https://*.example.org", "http://localhost:3000"]})
    for origin in ["https://app.example.com", "https://eu.example.org", "http://localhost:3000"]:
        assert connect(site, "room-1", person_id="ann", headers={"Origin": origin}).is_open
    for origin in [
        "http://app.example.com", "https://app.example.com:8443", "https://app.example.com.example.net",
        "https://notexample.org", "https://example.org", "http://localhost:3001", "null",
    ]:
        assert refusal(site, "room-1", person_id="bob", headers={"Origin": origin}) == 403, origin
    assert within(site) == {"ann"}
    site.change({"allowed_origins": ["*"]})
    assert connect(site, "room-1", person_id="bob", headers={"Origin": "https://example.net"}).is_open


def test_a_listed_origin_gets_no_other_route_and_no_other_site(site):
    site.change({"allowed_origins": ["*"]})
    for route in ("people", "changes", "occupancy", "tokens/secret", ""):
        assert site.request("GET", route, headers=PAGE).status == 403, route
    for route in ("tokens", "heartbeats", "events"):
        assert site.request("POST", route, {}, PAGE).status == 403, route
    assert refusal(site.server.site(), "room-1", person_id="ann", headers=PAGE) == 403


@pytest.mark.parametrize("origins", ["https://a.example", ["a.example"], ["https://a.example/app"], [7]])
def test_what_is_no_list_of_origins_is_refused(site, origins):
    reply = site.request("PATCH", "", {"allowed_origins": origins})
    assert reply.status == 400 and "allowed_origins" in reply.body["detail"]


@pytest.mark.stores("embedded", "shared")
def test_taking_an_origin_off_the_list_closes_its_sockets_with_4003(make_pair, connect):
    here, there = make_pair(allowed_origins=[PAGE["Origin"], "https://example.org"])
    ann = connect(there, "room-1", person_id="ann", headers=PAGE)
    bob = connect(there, "room-1", person_id="bob", headers={"Origin": "https://example.org"})
    here.change({"allowed_origins": ["https://example.org"]})
    assert ann.await_closed() == 4003 and bob.is_open


def test_any_page_can_read_why_it_is_refused_and_gets_426_if_all_is_well(public):
    stranger = {"Origin": "https://example.net"}
    for zone_id, page, status in [("page-1", PAGE, 426), ("page-1", stranger, 403)]:
        reply = plain_get(public, zone_id, headers=page)
        assert reply.status == status
        assert reply.headers["Access-Control-Allow-Origin"] in ("*", page["Origin"])
    assert within(public.admin) == set()


def test_visitors_get_random_ids_see_only_counts_and_count_once_for_each_browser(public, connect):
    number = "5f0c9d1e7a3b4c6d8e2f"
    tabs = [connect(public, "page-home", headers=PAGE, visitor=number) for _ in range(2)]
    tabs += [connect(public, "page-home", headers=PAGE) for _ in range(2)]
    connect(public.admin, "page-home", person_id="ann", data={"name": "Ann"})
    for tab in tabs:
        tab.await_view("page-home", 4, None)
        assert "ann" not in json.dumps(tab.messages).lower() and "visitor-" not in json.dumps(tab.messages)
    visitors = within(public.admin, "page-home") - {"ann"}
    assert len(visitors) == 3 and all(name.startswith("visitor-") for name in visitors)


def test_visitors_enter_only_zones_with_a_public_count_at_a_site_that_lists_origins(public, connect):
    tab = connect(public, "page-home", headers=PAGE)
    for zone_id in ("lab", "gauge", "room-1", "undeclared"):
        assert refusal(public, zone_id, headers=PAGE) in (401, 403)
        assert column([tab.error_for(join=zone_id)], "code", "zone_id") == [("forbidden", zone_id)]
    assert public.admin.counts() == {"page-home": 1}
    public.admin.change({"allowed_origins": None})
    assert tab.await_closed() == 4003
    assert refusal(public, "page-home") in (401, 403)


def test_a_visitor_cannot_attach_data(public, connect):
    staff = connect(public.admin, "page-home", person_id="ann")
    assert refusal(public, "page-home", headers=PAGE, data={"name": "Ann"}) in (400, 401)
    assert staff.view("page-home") == (1, {"ann": None})


def test_an_address_has_50_visitors_at_a_time_each_in_10_zones(public, connect):
    pages = [f"page-{number}" for number in range(11)]
    assert refusal(public, *pages, headers=PAGE) == 400
    first = connect(public, *pages[:10], headers=PAGE)
    assert first.error_for(join=pages[10])["zone_id"] == pages[10]
    for _ in range(49):
        connect(public, "page-0", headers=PAGE)
    assert refusal(public, "page-0", headers=PAGE) == 429
    connect(public.admin, "page-0", person_id="ann")
    assert public.admin.counts()["page-0"] == 51
    first.close()
    eventually(lambda: plain_get(public, "page-0", headers=PAGE).status == 426)
    assert connect(public, "page-0", headers=PAGE).is_open


def test_the_public_rate_limit_applies_to_visitors_who_connect(make_server, connect):
    site = make_server("--public-rate-limit", "3/1h").new_site(PUBLIC)
    for _ in range(3):
        connect(site, "page-home", headers=PAGE)
    assert refusal(site, "page-home", headers=PAGE) == 429
    assert connect(site, "page-home", headers=PAGE, person_id="ann").view("page-home")[0] == 4


def test_a_socket_is_in_up_to_100_zones(site, connect):
    rooms = [f"room-{number}" for number in range(101)]
    assert refusal(site, *rooms, person_id="ann") == 400
    ann = connect(site, *rooms[:100], person_id="ann")
    assert ann.error_for(join=rooms[100])["zone_id"] == rooms[100]
    ann.send(leave=rooms[0])
    ann.join(rooms[100])
    assert set(site.counts()) == {"chat", *rooms[1:]}


def test_a_bad_handshake_is_refused_and_stores_nothing(site):
    for zone_id, query in [
        (" ", {"person_id": "ann"}), ("z" * 257, {"person_id": "ann"}), ("lab", {"person_id": "p" * 257}),
        ("lab", {"person_id": "ann", "data": "{"}), ("lab", {"person_id": "ann", "data": "[1]"}),
        ("lab", {"person_id": "ann", "data": {"text": "x" * 1024}}),
        ("lab", {"person_id": "ann", "zone": "a"}),
    ]:
        assert refusal(site, zone_id, **query) == 400, query
    assert refusal(site.server.site("missing"), "lab", person_id="ann") == 404
    assert site.listing("events") == []


def test_a_bad_message_gets_an_error_and_the_socket_goes_on(site, connect):
    ann = connect(site, person_id="ann")
    for text in ["{", "[]", '{"jion": "lab"}', '{"join": ""}', '{"join": {}}']:
        ann.error_for(text)
    ann.error_for(join="z" * 257)
    ann.socket.send(json.dumps({"join": "lobby"}).ljust(8192))
    await_within(site, "lobby", "ann")
    assert site.counts() == {"lobby": 1}


def test_a_message_over_8_kib_closes_the_socket_and_is_not_obeyed(site, connect):
    ann = connect(site, person_id="ann")
    ann.socket.send(json.dumps({"join": "lobby"}).ljust(8193))
    assert ann.await_closed() == 1009
    assert site.listing("events") == []


def test_a_burst_of_200_messages_is_taken_and_a_flood_is_closed_with_1008(site, connect):
    ann = connect(site, person_id="ann")
    for _ in range(199):
        ann.send(leave="lab")
    ann.join("lobby")
    with contextlib.suppress(OSError, websocket.WebSocketConnectionClosedException):
        for _ in range(1000):
            ann.send(leave="lab")
    assert ann.await_closed() == 1008
