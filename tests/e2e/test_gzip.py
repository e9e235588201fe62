"""Request bodies that are packed with gzip."""

import contextlib
import gzip
import json
import random
import select
import zlib

import pytest

from access.wire import await_queued
from harness import read_reply
from samples import assert_problem, enter, event

MIB = 1 << 20
GZIP = {"Content-Encoding": "gzip"}
ANN = json.dumps(enter("ann", "gym")).encode()


def post(site, body, headers=GZIP):
    return site.request("POST", "events", body, headers)


def head(site, *lines):
    return "\r\n".join([f"POST {site.path}/events HTTP/1.1", "Host: localhost", *lines, "", ""]).encode()


@pytest.mark.parametrize("coding", ["gzip", "GZIP", "x-gzip", "identity, gzip"])
def test_packed_events_count(site, coding):
    assert post(site, gzip.compress(ANN), {"Content-Encoding": coding}).body["accepted"] == 1
    assert site.people() == {"ann": "gym"}


def test_settings_rosters_and_devices_payloads_may_be_packed_too(site):
    def send(method, route, text, kind="application/json"):
        reply = site.request(method, route, gzip.compress(text.encode()), GZIP | {"Content-Type": kind})
        assert reply.status == 200, reply.body
        return reply.body

    assert send("PATCH", "", '{"name": "Nord"}')["name"] == "Nord"
    send("PUT", "roster", "person_id,name\nann,Ann Lee\n", "text/csv")
    assert site.get("roster/ann")["name"] == "Ann Lee"
    items = [{"direction": "in", "count": 6}]
    data = {"measurements": [{"utcTo": "2024-03-14T08:15:00Z", "items": items}]}
    push = {"sensor": {"serial": "A1"}, "data": data}
    assert send("POST", "ingest/axis", json.dumps(push))["accepted"] == 1


def test_a_long_body_in_chunks_and_several_members_is_read_whole_and_the_connection_goes_on(site):
    names = [random.Random(number).randbytes(16).hex() for number in range(20_000)]
    text = "".join(json.dumps(enter(name, "gym")) + "\n" for name in names).encode()
    packed = gzip.compress(text[:1001]) + gzip.compress(b"") + gzip.compress(text[1001:])
    chunks = [packed[start:start + 50_000] for start in range(0, len(packed), 50_000)] + [b""]
    lines = ["Content-Encoding: gzip", "Transfer-Encoding: chunked", "Content-Type: application/x-ndjson"]
    with site.server.connect() as connection:
        connection.sendall(head(site, *lines))
        connection.sendall(b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in chunks))
        assert read_reply(connection).body["accepted"] == len(names)
        connection.sendall(head(site, f"Content-Length: {len(ANN)}") + ANN)
        assert read_reply(connection).body["accepted"] == 1
    assert set(site.people(limit=10_000)) == {"ann", *names}


def test_the_size_limit_is_for_the_unpacked_body(site):
    assert_problem(post(site, gzip.compress(ANN.ljust(16 * MIB + 1))), 413, "16 MiB once unpacked")
    assert_problem(post(site, gzip.compress(ANN.ljust(MIB)) * 4000), 413, "16 MiB once unpacked")
    assert site.people() == {}
    assert post(site, gzip.compress(ANN.ljust(16 * MIB))).body["accepted"] == 1


WHOLE = gzip.compress(ANN, mtime=0)
DAMAGED = {
    "plain": (ANN, "no gzip"),
    "zlib": (zlib.compress(ANN), "no gzip"),
    "half": (WHOLE[:30], "cut short"),
    "no checksum": (WHOLE[:-8], "cut short"),
    "wrong checksum": (WHOLE[:-8] + b"\0\0\0\0" + WHOLE[-4:], "damaged"),
    "more after the end": (WHOLE + ANN, "damaged"),
    "half of a second member": (WHOLE + WHOLE[:20], "cut short"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_body_is_refused_and_none_of_it_counts(site, damage):
    body, cause = DAMAGED[damage]
    reply = post(site, body)
    assert_problem(reply, 400, cause)
    assert reply.body["code"] == "bad_encoding" and site.people() == {}


@pytest.mark.parametrize("coding", ["br", "deflate", "zstd", "gzip, gzip", "gzip, br"])
def test_another_encoding_is_refused_by_name(site, coding):
    reply = post(site, WHOLE, {"Content-Encoding": coding})
    assert_problem(reply, 415, coding)
    assert (reply.body["code"], reply.headers["Accept-Encoding"]) == ("unsupported_encoding", "gzip")


def test_the_header_does_no_harm_with_no_body_or_when_it_names_a_character_set(site):
    assert site.request("GET", "occupancy", None, GZIP).status == 200
    assert post(site, ANN, {"Content-Encoding": "UTF-8"}).body["accepted"] == 1


def test_packing_gets_nobody_past_a_key_or_a_routes_own_limit(server):
    large = gzip.compress(b"{}".ljust(2 * MIB))
    assert len(large) < 4096
    assert server.terminate() == 0
    server.add_key("door", "admin")
    server.start()
    assert post(server.site(), large).status == 401
    for body in (large, gzip.compress(b"{}".ljust(5000))):
        assert_problem(server.site().request("POST", "check-ins", body, GZIP), 413, "4 KiB")


def test_unpacked_bytes_count_towards_the_queue(make_server):
    site = make_server("--max-queued-bytes", "16MiB").site()
    with site.server.connect() as slow:
        slow.sendall(head(site, f"Content-Length: {MIB}") + b" " * (MIB // 2))
        await_queued(site.server, MIB // 2)
        assert_problem(post(site, gzip.compress(ANN.ljust(16 * MIB))), 503, "too many bytes")
        assert post(site, WHOLE).body["accepted"] == 1


def test_other_requests_are_answered_while_a_body_is_unpacked(site):
    # Empty members take long to unpack, and never reach the limit.
    body = gzip.compress(b"") * 800_000 + gzip.compress(json.dumps(event("gym", count=3)).encode())
    # Connections take turns among at most 8 network threads.
    with site.server.connect() as packed, contextlib.ExitStack() as stack:
        others = [stack.enter_context(site.server.connect()) for _ in range(8)]
        packed.sendall(head(site, "Content-Encoding: gzip", f"Content-Length: {len(body)}") + body[:-1])
        await_queued(site.server, len(body) - 1)
        packed.sendall(body[-1:])
        rounds = 0
        while not select.select([packed], [], [], 0)[0]:
            for other in others:
                other.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert {read_reply(other).status for other in others} == {200}
            rounds += 1
        assert read_reply(packed).body["count"] == 3
    assert rounds >= 3
