"""Too many connections, too many bytes, and senders that are too slow."""

import concurrent.futures
import contextlib
import socket
import struct

import pytest

from harness import eventually, read_reply
from samples import assert_problem, enter, mid_period
from wire import EVENTS, MIB, announce, ask, assert_shed, await_queued, gauge, has_answer, head, padded

SMALL_QUEUE = ("--max-queued-bytes", "16MiB", "--request-timeout", "1h")


@pytest.fixture
def stack():
    with contextlib.ExitStack() as opened:
        yield opened


def seated(server):
    """A connection that has been let in."""

    def try_one():
        connection = server.connect()
        if ask(connection).status == 200:
            return connection
        connection.close()
        return False

    return eventually(try_one)


@contextlib.contextmanager
def nearly_sent(server, body):
    """A connection whose request lacks its last byte."""
    with server.connect() as connection:
        connection.sendall(announce(server, len(body)) + body[:-1])
        await_queued(server, len(body) - 1)
        yield connection


def test_one_connection_too_many_is_told_so_until_another_leaves(make_server, stack):
    server = make_server("--max-connections", "3")
    first = stack.enter_context(seated(server))
    eventually(lambda: "\nheadcount_http_connections 1\n" in ask(first, "/metrics").body)
    feed = stack.enter_context(server.site().live())
    stack.enter_context(seated(server))
    assert_shed(server.request("POST", EVENTS, enter("ann", "gym")), "too many connections")
    assert ask(first, "/v1/sites/default/occupancy").body["count"] == 0
    feed.socket.close()
    eventually(lambda: server.request("POST", EVENTS, enter("bob", "gym")).status == 200)
    assert ask(first, "/v1/sites/default/occupancy").body["count"] == 1


def test_a_crowd_of_silent_connections_past_the_cap_is_dropped(make_server, stack):
    server = make_server("--max-connections", "1", "--request-timeout", "1h")
    first = stack.enter_context(seated(server))
    crowd = [stack.enter_context(server.connect()) for _ in range(150)]
    assert {connection.recv(1) for connection in crowd} == {b""}
    eventually(lambda: "\nheadcount_http_connections 1\n" in ask(first, "/metrics").body)


def test_what_the_queue_has_no_room_for_is_shed_and_the_rest_goes_on(make_server):
    server = make_server(*SMALL_QUEUE)
    site = server.new_site(mid_period(), "default")
    large = padded(enter("bob", "gym"), 5 * MIB)
    with nearly_sent(server, padded(enter("ann", "gym"), 12 * MIB)) as first:
        assert_shed(site.request("POST", "events", large), "nothing was stored")
        with server.connect() as asking:
            asking.sendall(announce(server, len(large), Expect="100-continue"))
            assert asking.recv(100).startswith(b"HTTP/1.1 503")
        with server.connect() as chunked:
            chunked.sendall(head("POST", EVENTS, {"Transfer-Encoding": "chunked"}))
            chunked.sendall(b"%x\r\n%s\r\n0\r\n\r\n" % (len(large), large))
            assert_shed(read_reply(chunked), "nothing was stored")
        site.send(enter("cat", "gym"))
        assert site.people() == {"cat": "gym"}
        first.sendall(b" ")
        assert read_reply(first).body["accepted"] == 1
        await_queued(server, 0)
    assert site.send(large)["accepted"] == 1
    assert site.counts() == {"gym": 3}


def test_a_full_queue_sheds_events_and_long_lists_but_not_counts_or_health(make_server):
    server = make_server(*SMALL_QUEUE)
    site = server.new_site(mid_period(), "default")
    site.send([enter(f"p{number}", "gym") for number in range(2000)])
    with nearly_sent(server, b" " * (16 * MIB)):
        assert_shed(site.request("POST", "events", enter("ann", "gym")), "nothing was stored")
        assert_shed(site.request("GET", "people", limit=2000), "waiting")
        assert site.counts() == {"gym": 2000} and server.request("GET", "/readyz").status == 200
    await_queued(server, 0)
    assert len(site.people(limit=2000)) == 2000


@pytest.mark.parametrize("reset", [False, True], ids=["closed", "reset"])
def test_a_sender_that_goes_away_gives_its_bytes_back(server, reset):
    with nearly_sent(server, padded(enter("ann", "gym"), MIB)) as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
    await_queued(server, 0)
    assert server.site().counts() == {}


def test_replies_that_are_not_read_count_until_their_reader_goes(server, site):
    site.send([enter(f"p{number}", "gym") for number in range(5000)])
    with server.connect() as connection:
        connection.sendall(head("GET", f"{site.path}/people?limit=5000") * 100)
        eventually(lambda: gauge(server, "http_queued_bytes") > 100_000)
    await_queued(server, 0)


@pytest.mark.stores("embedded", "shared")
def test_in_an_overload_each_request_is_stored_whole_or_shed_whole(make_server):
    server = make_server(*SMALL_QUEUE)
    site = server.new_site(mid_period(), "default")

    def post(number):
        events = [enter(f"p{number}-{each}", f"zone-{number}") for each in range(100)]
        return site.request("POST", "events", padded(events, (1 + number % 6) * MIB))

    # The largest cannot fit beside this one, and the others race for the rest.
    with nearly_sent(server, b" " * (11 * MIB)), concurrent.futures.ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(post, range(60)))
    assert {reply.status for reply in replies} == {200, 503}
    stored = {f"zone-{number}": 100 for number, reply in enumerate(replies) if reply.status == 200}
    await_queued(server, 0)
    assert site.counts() == stored
    assert post(65).body["accepted"] == 100
    server.restart(crash=True)
    assert site.get("status")["events"] == 100 * (len(stored) + 1)


def test_a_large_body_that_would_be_refused_is_refused_before_it_is_sent(make_server):
    server = make_server(start=False)
    sign, door = server.add_key("sign", "counts"), server.add_key("door", "ingest", "elsewhere")
    server.start()
    for key, method, path, status in [
        (None, "POST", EVENTS, 401), ("hc_wrong", "POST", EVENTS, 401), (None, "POST", "/nowhere", 401),
        (sign, "POST", EVENTS, 403), (door, "POST", EVENTS, 403), (sign, "POST", "/nowhere", 404),
        (None, "GET", "/healthz", 413), (None, "GET", "/", 413), (None, "POST", "/iclock/cdata?SN=Z1", 404),
    ]:
        with server.connect() as connection:
            announced = {"Content-Length": 16 * MIB, "Expect": "100-continue"}
            connection.sendall(head(method, path, server.with_key(key).headers | announced))
            assert int(connection.recv(100).split()[1]) == status, (method, path)
    assert server.request("POST", EVENTS, b" " * (16 * MIB)).status == 401


@pytest.mark.parametrize("method, path", [("GET", "/v1/sites"), ("POST", "/v1/session")])
def test_a_key_that_may_only_read_cannot_fill_the_queue(make_server, method, path):
    server = make_server(start=False)
    sign = server.with_key(server.add_key("sign", "counts"))
    announced = {"Content-Length": 16 * MIB, "Expect": "100-continue"}
    with server.start().connect() as connection:
        connection.sendall(head(method, path, sign.headers | announced))
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_request_that_stalls_is_told_so_and_a_connection_between_requests_is_left(make_server, stack):
    server = make_server("--request-timeout", "2s")
    body = padded(enter("ann", "gym"), 100)
    idle, reused = (stack.enter_context(seated(server)) for _ in range(2))
    feed = stack.enter_context(server.site().live())
    silent, in_header, in_body, in_chunks = (stack.enter_context(server.connect()) for _ in range(4))
    for connection in (reused, in_header):
        connection.sendall(announce(server, 100)[:-10])
    in_body.sendall(announce(server, 101) + body)
    in_chunks.sendall(head("POST", EVENTS, {"Transfer-Encoding": "chunked"}) + b"64\r\n" + body + b"\r\n")
    for connection in (reused, in_header, in_body, in_chunks):
        assert_problem(read_reply(connection), 408, "nothing was stored")
        assert connection.recv(1) == b""
    assert silent.recv(1) == b""
    assert ask(idle).status == 200
    server.site().send(enter("bob", "gym"))
    feed.receive_until(lambda document: document["count"] == 1)
    assert server.site().people() == {"bob": "gym"}
    await_queued(server, 0)


def test_a_trickle_buys_no_time_and_a_steady_stream_does(make_server):
    server = make_server("--request-timeout", "2s")
    size = 64 << 10

    def status_after(start, pieces):
        with server.connect() as connection:
            connection.sendall(start)
            for piece in pieces:
                if has_answer(connection, within=0.1):
                    break
                connection.sendall(piece)
            return read_reply(connection).status

    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        statuses = pool.map(status_after, *zip(
            (b"GET /healthz HTTP/1.1\r\nX-Long: ", [b"x"] * 300 + [b"\r\n\r\n"]),
            (announce(server, 302) + b"[]", [b" "] * 300),
            (announce(server, 36 * size) + padded(enter("ann", "gym"), size), [b" " * size] * 35),
        ))
    assert list(statuses) == [408, 408, 200]


def test_a_sender_that_stalls_after_a_fast_start_is_not_waited_for(make_server):
    server = make_server("--request-timeout", "2s")
    with server.connect() as connection:
        connection.sendall(announce(server, 16 * MIB) + b" " * (8 * MIB))
        assert_problem(read_reply(connection), 408, "too long")
        await_queued(server, 0)
