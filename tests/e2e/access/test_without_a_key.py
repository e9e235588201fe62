"""A server that has no key is for this machine alone."""

import socket

import pytest
import websocket

from harness import Feed
from samples import enter
from wire import EVENTS


def test_it_does_not_listen_beyond_loopback(headcount):
    # With the port taken, it could not listen there even if it tried.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = headcount("serve", "--listen", f"0.0.0.0:{taken.getsockname()[1]}")
    assert result.returncode == 2
    assert "only on loopback" in result.stderr and "keys add" in result.stderr and "--lan" in result.stderr


def test_it_answers_only_to_the_names_of_loopback(server):
    own = ["localhost", "LOCALHOST:8080", "app.localhost", "127.0.0.1", "127.8.9.1:80", "[::1]:8080"]
    foreign = [
        "example.org", "localhost.example.org", "127.0.0.1.example.org", "notlocalhost", "192.0.2.1:8080",
        "0.0.0.0", "[2001:db8::1]", "[", "example.org:localhost",
    ]

    def code_for(host):
        reply = server.request("POST", EVENTS, enter(host, "gym"), {"Host": host, "Origin": f"http://{host}"})
        return reply.status, reply.body.get("code")

    expected = dict.fromkeys(own, (200, None)) | dict.fromkeys(foreign, (403, "foreign_host"))
    assert {host: code_for(host) for host in expected} == expected
    assert set(server.site().people()) == set(own)


def test_a_foreign_host_gets_not_even_the_dashboard(server):
    for path in ("/", "/healthz", "/metrics", "/v1/session"):
        assert server.request("GET", path, headers={"Host": "example.org"}).status == 403


@pytest.mark.parametrize("options", [
    {"origin": "https://example.org"},
    {"host": "example.org", "origin": "http://example.org"},
], ids=["origin", "host"])
def test_a_foreign_page_gets_no_websocket(server, options):
    url = f"ws://127.0.0.1:{server.port}/v1/sites/default/live"
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        websocket.create_connection(url, socket=server.connect(), **options)
    with Feed(url) as feed:
        assert feed.receive()["count"] == 0


def test_once_it_has_a_key_any_host_will_do_but_no_foreign_origin(locked):
    server = locked()

    def post(origin):
        return server.request("POST", EVENTS, enter("ann", "gym"), {"Host": "example.org", "Origin": origin})

    for origin in ("https://example.com", "https://example.org:8443", "https://a.example.org", "null"):
        assert (post(origin).status, post(origin).body["code"]) == (403, "foreign_origin")
    assert post("https://example.org").body["accepted"] == 1
