"""With Redis, an address or a key has one allowance, whichever nodes it calls."""

import concurrent.futures
import contextlib
import http.client

from harness import PATIENCE_SECONDS, eventually
from samples import assert_problem, enter


def status_of(node, path="/v1/sites"):
    return node.request("GET", path).status


def test_callers_that_race_through_different_nodes_share_one_allowance(deployment):
    nodes = deployment.start(2, "--rate-limit", "20/1h")
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(status_of, nodes * 25)) == [200] * 20 + [429] * 30
    for node in nodes:
        assert [status_of(node, "/healthz"), status_of(node, "/readyz")] == [200, 200]


def test_a_refused_request_is_told_when_to_retry_and_stores_nothing(deployment):
    (node,) = deployment.start(1, "--rate-limit", "1/1h")
    node.site().send(enter("ann", "gym"))
    reply = node.site().request("POST", "events", enter("bob", "gym"))
    assert_problem(reply, 429, "")
    assert 60 < int(reply.headers["Retry-After"]) <= 2 * 3600
    assert deployment.start(1)[0].site().people() == {"ann": "gym"}


def test_another_address_has_an_allowance_of_its_own(deployment):
    (node,) = deployment.start(1, "--rate-limit", "1/1h")
    assert [status_of(node), status_of(node)] == [200, 429]
    other = http.client.HTTPConnection("127.0.0.1", node.port, PATIENCE_SECONDS, ("127.0.0.2", 0))
    with contextlib.closing(other):
        other.request("GET", "/v1/sites")
        assert other.getresponse().status == 200


def test_the_allowance_comes_back_with_time(deployment):
    (node,) = deployment.start(1, "--rate-limit", "2/1s")
    eventually(lambda: status_of(node) == 429)
    eventually(lambda: status_of(node) == 200)


def test_everything_is_allowed_while_redis_is_down(deployment):
    (node,) = deployment.start(1, "--rate-limit", "1/1h")
    deployment.redis.kill()
    for number in range(5):
        node.site().send(enter(f"p{number}", "gym"))
    deployment.redis.start()
    eventually(lambda: status_of(node) == 429)


def test_a_key_has_one_allowance_on_all_nodes(deployment):
    nodes = deployment.start(2, "--key-rate-limit", "3/1h")
    one, other = (nodes[0].add_key(name, "counts") for name in ("one", "other"))
    assert [status_of(node.with_key(one)) for node in nodes * 3] == [200] * 3 + [429] * 3
    assert status_of(nodes[1].with_key(other)) == 200
