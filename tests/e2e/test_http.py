"""The protocol: errors, sizes and connections."""

import json

import pytest

from harness import read_reply
from samples import assert_problem, enter

LARGEST_BODY = 16 << 20


def post_head(site, *headers):
    return "\r\n".join([f"POST {site.path}/events HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/v1/sites/", "/v1/sites/default?_=123"])
def test_a_healthy_server_answers_get_and_head(server, path):
    get, head = server.request("GET", path), server.request("HEAD", path)
    assert (get.status, head.status, head.body) == (200, 200, "")
    assert head.headers["Content-Length"] == get.headers["Content-Length"]


@pytest.mark.parametrize("path, status, naming", [
    ("/v2/sites", 404, "/v2/sites"),
    ("/v1/sites/nowhere/occupancy", 404, "nowhere"),
    ("/v1/sites/default/occupancy?zone=lab", 400, "zone_id"),
    ("/v1/sites/default/occupancy?at=noon", 400, "noon"),
    ("/v1/sites/default/occupancy?format=xml", 400, "csv"),
    ("/v1/sites/default/occupancy?zone_id=100%", 400, "%25"),
    ("/v1/sites/default/occupancy?zone_id=%ff", 400, "UTF-8"),
    ("/v1/sites/default/people?limit=0", 400, "limit"),
    ("/v1/sites/default/people?limit=10001", 400, "10000"),
    ("/v1/sites/default/people?cursor=!", 400, "cursor"),
    ("/v1/sites/default/events?cursor=x", 400, "cursor"),
    ("/v1/sites/default/stats?by=fortnight", 400, "fortnight"),
    ("/v1/sites/default/stats?from=2024-03-15&to=2024-03-14", 400, "from"),
    ("/v1/sites/default/stats?from=2024-01-01&to=2024-03-01&by=1s", 400, "100000"),
    ("/v1/sites/default/stats?zone_id=a&device_id=b", 400, "device_id"),
    ("/v1/sites/default/live", 426, "WebSocket"),
])
def test_an_error_is_a_problem_document_that_names_its_cause(server, path, status, naming):
    assert_problem(server.request("GET", path), status, naming)


def test_a_wrong_method_is_told_the_right_ones(site):
    reply = site.request("DELETE", "events")
    assert_problem(reply, 405, "POST")
    assert set(reply.headers["Allow"].split(", ")) == {"GET", "POST"}


def test_an_offsets_plus_needs_no_escape_in_a_url(server, site):
    reply = server.request("GET", f"{site.path}/occupancy?at=2024-03-14T08:00:00+08:00")
    assert reply.body["timestamp"] == "2024-03-14T00:00:00Z"


def test_a_body_may_be_as_large_as_the_limit_and_no_larger(site):
    body = json.dumps(enter("ann", "gym")).ljust(LARGEST_BODY)
    assert_problem(site.request("POST", "events", body + " "), 413, "16 MiB")
    assert site.counts() == {}
    assert site.send(body)["accepted"] == 1


def test_a_body_announced_as_too_large_is_refused_before_it_is_sent(server, site):
    with server.connect() as connection:
        connection.sendall(post_head(site, f"Content-Length: {LARGEST_BODY + 1}"))
        assert_problem(read_reply(connection), 413, "16 MiB")


def test_a_chunked_body_is_refused_once_it_passes_the_limit(server, site):
    with server.connect() as connection:
        connection.sendall(post_head(site, "Transfer-Encoding: chunked"))
        connection.sendall((b"100000\r\n" + b" " * 0x100000 + b"\r\n") * 17)
        assert_problem(read_reply(connection), 413, "16 MiB")


def test_a_chunked_body_is_read(server, site):
    body = json.dumps(enter("ann", "gym")).encode()
    with server.connect() as connection:
        connection.sendall(post_head(site, "Transfer-Encoding: chunked"))
        for part in (body[:10], body[10:], b""):
            connection.sendall(b"%x\r\n%s\r\n" % (len(part), part))
        assert read_reply(connection).body["accepted"] == 1


def test_a_trailer_is_no_header(server, site):
    body = json.dumps(enter("ann", "gym")).encode()
    trace_id = "4bf92f3577b34da6a3ce929d0e0e4736"
    with server.connect() as connection:
        connection.sendall(post_head(site, "Transfer-Encoding: chunked"))
        connection.sendall(b"%x\r\n%s\r\n" % (len(body), body))
        connection.sendall(f"0\r\ntraceparent: 00-{trace_id}-00f067aa0ba902b7-01\r\n\r\n".encode())
        reply = read_reply(connection).body
    assert reply["accepted"] == 1 and reply["trace_id"] != trace_id


def test_an_http_1_0_client_is_told_that_its_connection_stays_open(server):
    with server.connect() as connection:
        for _ in range(2):
            connection.sendall(b"GET /healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
            assert read_reply(connection).headers["Connection"] == "keep-alive"


def test_headers_have_a_limit(server):
    assert_problem(server.request("GET", "/healthz", headers={"Cookie": "x" * 20_000}), 431, "16 KiB")


def test_what_is_not_http_is_refused(server):
    with server.connect() as connection:
        connection.sendall(b"hello there\r\n\r\n")
        assert_problem(read_reply(connection), 400, "HTTP")


def test_a_client_that_asks_first_is_told_to_continue(server, site):
    body = json.dumps(enter("ann", "gym")).encode()
    with server.connect() as connection:
        connection.sendall(post_head(site, f"Content-Length: {len(body)}", "Expect: 100-continue"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert read_reply(connection).body["accepted"] == 1


def test_one_connection_serves_many_requests_and_outlives_a_bad_one(server, site):
    bodies = [json.dumps(enter("ann", "gym")), "{", json.dumps(enter("bob", "gym"))]
    statuses = []
    with server.connect() as connection:
        for body in bodies:
            connection.sendall(post_head(site, f"Content-Length: {len(body)}") + body.encode())
            statuses.append(read_reply(connection).status)
    assert statuses == [200, 400, 200]


def test_a_client_that_stalls_or_hangs_up_stores_nothing_and_holds_up_nobody(server, site):
    body = json.dumps(enter("ann", "gym")).encode()
    with server.connect() as connection:
        connection.sendall(post_head(site, f"Content-Length: {len(body) + 1}") + body)
        site.send(enter("bob", "gym"))
    assert server.restart().site(site.id).people() == {"bob": "gym"}


def test_a_page_from_elsewhere_is_refused_and_the_servers_own_is_not(server, site):
    for origin in ("https://example.org", "http://127.0.0.1:1", "null"):
        assert_problem(site.request("POST", "events", enter("ann", "lab"), {"Origin": origin}), 403, origin)
    assert site.people() == {}
    assert site.send(enter("ann", "lab"), {"Origin": server.url})["accepted"] == 1
