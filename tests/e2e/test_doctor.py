"""`headcount doctor` on a real Redis."""

import json

import pytest

from engines import free_port


def test_a_sound_server_gets_its_figures_and_advice(headcount, redis):
    redis.call("SETRANGE", "big\x1b[2J", "2000000", "x")
    done = headcount("doctor", "--redis", redis.url)
    assert (done.returncode, done.stderr) == (0, "")
    for part in ("memory", "clients", "hit rate", '"big\\x1b[2J"', "Set appendonly to yes"):
        assert part in done.stdout


def test_state_on_a_server_that_evicts_is_a_problem(headcount, redis):
    redis.call("CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "allkeys-lru")
    redis.call("HSET", b"app:lock:\xff", "owner", "x")
    redis.call("SETRANGE", b"\xfe", "2000000", "x")
    done = headcount("doctor", "--format", "json", "--monitor", "100ms", env={"HEADCOUNT_REDIS": redis.url})
    result = json.loads(done.stdout)
    worst = result["findings"][0]
    assert (done.returncode, worst["severity"], worst["topic"]) == (1, "problem", "eviction")
    assert "noeviction" in worst["advice"]
    assert [big["key"] for big in result["servers"][0]["big_keys"]] == ["\\xfe"]
    assert result["servers"][0]["keys_scanned"] == 2


def test_a_wrong_password_is_named_and_never_shown(headcount, redis):
    redis.call("CONFIG", "SET", "requirepass", "right")
    done = headcount("doctor", "--redis", redis.url.replace("//", "//:hunter2@"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "WRONGPASS" in done.stderr and "hunter2" not in done.stderr


@pytest.mark.parametrize("flags, cause", [
    (["--redis", "127.0.0.1:{port}"], "must start with redis://"),
    (["--redis", "redis://127.0.0.1:{port}?timeout=300ms"], "Connection refused"),
    (["--redis", "redis://127.0.0.1:{port}", "--monitor", "2h"], "--monitor"),
    (["--redis", "redis://127.0.0.1:{port}", "--scan-keys", "-1"], "--scan-keys"),
])
def test_what_cannot_be_examined_is_refused_with_its_cause(headcount, flags, cause):
    port = free_port()
    done = headcount("doctor", *(flag.format(port=port) for flag in flags))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
