"""--rate-limit, --key-rate-limit and --trusted-proxy. The addresses here are only ever named in a header."""

import concurrent.futures

import pytest

from harness import eventually, read_reply
from samples import assert_problem, enter
from signing_in import cookie_in, signed_in, with_headers
from wire import MIB, announce, head

PROXY = ("--trusted-proxy", "127.0.0.1")
on_either_limiter = pytest.mark.stores("embedded", "redis")


def status_of(caller, forwarded_for=None):
    headers = {"X-Forwarded-For": forwarded_for} if forwarded_for else {}
    return caller.request("GET", "/v1/node", headers=headers).status


def refusals_in_a_burst(server, number, headers):
    """Of so many requests, sent without waiting for their replies."""
    requests = head("GET", "/v1/node", headers) * number + head("GET", "/healthz", {"Connection": "close"})
    with server.connect() as connection, concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(connection.sendall, requests)
        replies = connection.makefile("rb").read()
    assert replies.count(b"HTTP/1.1 ") == number + 1
    return replies.count(b"HTTP/1.1 429")


@on_either_limiter
def test_racing_callers_get_exactly_the_allowance_and_what_is_refused_is_not_stored(make_server):
    server = make_server("--rate-limit", "20/1d")
    site = server.site()
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: site.request("POST", "events", enter(f"p{n}", "gym")), range(50)))
    assert sorted(reply.status for reply in replies) == [200] * 20 + [429] * 30
    refused = next(reply for reply in replies if reply.status == 429)
    assert_problem(refused, 429, "this address")
    assert 60 < int(refused.headers["Retry-After"]) <= 2 * 86400
    assert [server.request("GET", path).status for path in ("/healthz", "/readyz")] == [200, 200]
    server.flags = ["--rate-limit", "off"]
    server.restart()
    assert set(site.people()) == {f"p{n}" for n, reply in enumerate(replies) if reply.status == 200}


@on_either_limiter
def test_a_key_has_one_allowance_for_all_its_sessions_and_addresses(make_server):
    server = make_server("--key-rate-limit", "3/1h", *PROXY, start=False)
    key, other = server.add_key("sign", "counts"), server.add_key("other", "counts")
    sign, browser = server.with_key(key), signed_in(server.start(), key)
    assert [status_of(sign, "192.0.2.1"), status_of(browser, "192.0.2.2")] == [200, 200]
    assert_problem(sign.request("GET", "/v1/node"), 429, "this key")
    assert status_of(browser, "192.0.2.3") == 429
    assert status_of(server.with_key(other), "192.0.2.1") == 200


def test_wrong_keys_use_up_their_addresses_allowance_and_nobody_elses(locked):
    server = locked("--rate-limit", "2/1h", "--key-rate-limit", "1/1h", *PROXY)
    assert [status_of(server.with_key("hc_wrong"), "192.0.2.1") for _ in range(3)] == [401, 401, 429]
    assert [status_of(server, "192.0.2.1"), status_of(server, "192.0.2.2")] == [429, 200]


def test_a_wrong_key_counts_against_its_address_also_when_its_body_comes_later(locked):
    server = locked("--rate-limit", "2/1h")

    def status():
        with server.connect() as connection:
            connection.sendall(announce(server.with_key("hc_wrong"), MIB))
            return read_reply(connection).status

    assert [status() for _ in range(3)] == [401, 401, 429]


def test_the_allowance_comes_back_and_a_command_waits_for_it(make_server, headcount):
    server = make_server("--rate-limit", "1/1s")

    def has_waited():
        status_of(server)
        result = headcount("reconcile", "--url", server.url)
        if result.returncode != 0:
            pytest.fail(result.stderr)
        return "(status 429); trying again in 1" in result.stderr

    eventually(has_waited)


def test_by_default_only_addresses_beyond_loopback_are_limited(locked):
    server = locked(*PROXY)
    remote = server.headers | {"X-Forwarded-For": "192.0.2.1"}
    assert refusals_in_a_burst(server, 1000, remote) == 0
    eventually(lambda: refusals_in_a_burst(server, 2000, remote) > 0)
    assert refusals_in_a_burst(server, 8000, server.headers) == 0
    server.flags += ["--rate-limit", "off", "--key-rate-limit", "off"]
    assert refusals_in_a_burst(server.restart(), 8000, remote) == 0


def test_only_what_trusted_proxies_added_says_who_is_calling(make_server):
    server = make_server("--rate-limit", "1/1h", *PROXY, "--trusted-proxy", "198.51.100.0/25")
    assert status_of(server, "192.0.2.1") == 200
    same = [
        "192.0.2.1", "::ffff:192.0.2.1", "192.0.2.9, 192.0.2.1", "127.0.0.1, 192.0.2.1", "nonsense,192.0.2.1",
        "192.0.2.1, 198.51.100.127", "192.0.2.9, 198.51.100.5, 192.0.2.1, 198.51.100.6",
    ]
    others = ["192.0.2.1, 192.0.2.2", "192.0.2.1, 198.51.100.128", "192.0.2.1, unknown"]
    expected = dict.fromkeys(same, 429) | dict.fromkeys(others, 200)
    assert {hops: status_of(server, hops) for hops in expected} == expected
    two_lines = {"X-Forwarded-For": "192.0.2.77", "x-forwarded-for": "192.0.2.1"}
    assert status_of(with_headers(server, two_lines)) == 429


def test_a_proxy_may_give_its_clients_port(make_server):
    server = make_server("--rate-limit", "1/1h", *PROXY)
    hops = ["192.0.2.1:5001", "192.0.2.2:5001", "[2001:db8::1]:5001", "192.0.2.1:5002", "2001:db8::1"]
    assert [status_of(server, each) for each in hops] == [200, 200, 200, 429, 429]


def test_the_addresses_of_one_ipv6_network_share_an_allowance(make_server):
    server = make_server("--rate-limit", "1/1h", *PROXY)
    addresses = ["2001:db8:0:1::1", "2001:DB8:0:1:ffff::2", "2001:db8:0:2::1"]
    assert [status_of(server, address) for address in addresses] == [200, 429, 200]


@pytest.mark.parametrize("proxy, believed", [("127.0.0.0/8", True), ("127.0.0.2", False), (None, False)])
def test_only_a_trusted_proxy_is_believed(locked, proxy, believed):
    flags = ["--trusted-proxy", proxy] if proxy else []
    server = locked("--rate-limit", "1/1h", *flags)
    reply = server.request("POST", "/v1/session", headers={"X-Forwarded-Proto": "https"})
    assert bool(cookie_in(reply)["secure"]) == believed
    assert status_of(server, "192.0.2.1") == (200 if believed else 429)
