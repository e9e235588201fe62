"""Each setting of `serve` from a flag, a variable and the file, and the form of its log."""

import datetime
import json
import re

import pytest

from engines import Mosquitto, free_port
from harness import eventually
from launching import WAYS
from receiver import raise_an_alert
from samples import assert_holds, assert_problem, column, enter, mid_period
from signing_in import KEY, link_in
from wire import MIB, Certificate, Https, announce, ask

in_every_way = pytest.mark.parametrize("way", WAYS)

# What shows each setting at work: the first test below holds this to --help.
STORES = {"listen", "db", "redis", "timezone", "source", "profiles", "zkteco", "webhook", "webhook_secret"}
LIMITS = {"rate_limit", "key_rate_limit", "trusted_proxy", "max_connections", "max_queued_bytes"}
OUTSIDE = {"lan", "tls_cert", "tls_key", "log_level", "log_format"}
PUBLIC = {"public_rate_limit", "publish"}
OTHERS = {"config", "demo", "device", "layouts", "request_timeout"}


def test_these_tests_know_every_setting_that_the_help_lists(headcount):
    flags = re.findall(r"^  --([a-z-]+)", headcount("serve", "--help").stdout, re.MULTILINE)
    assert {flag.replace("-", "_") for flag in flags} == STORES | LIMITS | OUTSIDE | PUBLIC | OTHERS


@in_every_way
def test_the_stores_and_what_goes_in_and_out_are_set(bare, way, redis, receiver):
    (bare.folder / "own").mkdir()
    (bare.folder / "own/tally.toml").write_text('[[read]]\nmap.count = "n"')
    settings = dict(
        listen=bare.place, db="my school.db", redis=redis.url, timezone="Asia/Shanghai", profiles="own",
        source=[f"{redis.url}?list=east", f"{redis.url}?list=west"], zkteco=["Z1@127.0.0.1", "Z2@127.0.0.1"],
        webhook=[f"{receiver.url}/one", f"{receiver.url}/two"], webhook_secret="two words",
    )
    assert set(settings) == STORES
    site = bare.give(way, **settings).start().site()
    assert (bare.folder / "my school.db").exists() and site.get()["timezone"] == "Asia/Shanghai"
    assert site.post("ingest/tally", {"n": 3})["accepted"] == 1
    assert redis.keys("headcount:*:live:*")
    assert len(bare.request("GET", "/v1/sources").body["sources"]) == 2
    assert [bare.request("GET", f"/iclock/getrequest?SN=Z{n}").status for n in (1, 2, 3)] == [200, 200, 403]
    raise_an_alert(bare)
    for path in ("/one", "/two"):
        assert receiver.first(path).is_signed_with(b"two words")


@in_every_way
def test_what_is_published_is_set(bare, way):
    with Mosquitto() as broker:
        urls = [f"{broker.url}/{name}?client_id={name}" for name in ("east", "west")]
        settings = dict(public_rate_limit="1/1h", publish=urls)
        assert set(settings) == PUBLIC
        bare.give(way, listen=bare.place, **settings).start()
        assert [bare.request("GET", "/v1/public/default/hall").status for _ in range(2)] == [404, 429]
        eventually(lambda: " as east " in broker.log and " as west " in broker.log)


@in_every_way
def test_the_limits_are_set(bare, way):
    settings = dict(
        rate_limit="1/1h", key_rate_limit="1/1h", trusted_proxy=["198.51.100.1", "127.0.0.1"],
        max_connections=3, max_queued_bytes=16 * MIB,
    )
    assert set(settings) == LIMITS
    door = bare.with_key(bare.add_key("door", "ingest"))
    bare.give(way, listen=bare.place, **settings).start()
    with bare.connect() as first, bare.connect() as second:

        def detail_for(address):
            return ask(first, "/v1/node", door.headers | {"X-Forwarded-For": address}).body.get("detail", "")

        assert detail_for("192.0.2.1") == ""
        assert "this address" in detail_for("192.0.2.1") and "this key" in detail_for("192.0.2.2")
        with bare.connect():
            assert_problem(bare.request("GET", "/healthz"), 503, "connections")
        second.sendall(announce(door, 16 * MIB) + b" " * (16 * MIB - 1))

        def has_no_room():
            with bare.connect() as third:
                third.sendall(announce(door, MIB, Expect="100-continue"))
                assert b" 503 " in third.recv(100)
                assert b"too many bytes" in third.makefile("rb").read()

        eventually(has_no_room)


@in_every_way
def test_the_way_in_and_the_log_are_set(bare, way):
    certificate = Certificate(bare.folder, "own")
    settings = dict(lan=True, tls_cert="own.pem", tls_key="own.key", log_level="warn", log_format="json")
    assert set(settings) == OUTSIDE
    bare.give("flag", listen=bare.place).give(way, **settings)
    https = Https(bare.launch(), certificate.file).await_ready()
    assert link_in(bare.log).startswith(https.url)
    https.headers = bare.with_key(re.search(KEY, bare.log)[0]).headers
    https.site().request("POST", "events", {"direction": "sideways"})
    eventually(lambda: '"level":"warning"' in bare.log)
    assert "listening" not in bare.log


@in_every_way
def test_the_demo_is_set_and_refuses_a_database(bare, way):
    assert bare.give("flag", listen=bare.place).give(way, demo=True, db="real.db").launch().wait() == 2
    assert "--demo keeps nothing" in bare.log


def test_the_timeout_is_set_by_a_variable_and_by_the_file(serve, tmp_path):
    (tmp_path / "serve.toml").write_text('request_timeout = "1s"')
    one, other = serve(env={"HEADCOUNT_REQUEST_TIMEOUT": "1s"}), serve("--config", tmp_path / "serve.toml")
    with one.connect() as first, other.connect() as second:
        for connection in (first, second):
            # Shorter than the default timeout.
            connection.settimeout(20)
        assert first.recv(1) == second.recv(1) == b""


@pytest.mark.parametrize("ways, winner", [
    (WAYS, "flag"), (WAYS[1:], "variable"), (WAYS[::2], "flag"),
], ids=str)
def test_a_flag_wins_over_a_variable_and_that_over_the_file(bare, ways, winner):
    zones = {"flag": "Asia/Tokyo", "variable": "Europe/Paris", "file": "Africa/Cairo"}
    for way in ways:
        place = bare.place if way == winner else f"127.0.0.1:{free_port()}"
        bare.give(way, listen=place, db=f"{way}.db", timezone=zones[way])
    assert bare.start().site().get()["timezone"] == zones[winner]
    assert [path.stem for path in bare.folder.glob("*.db")] == [winner]


@pytest.mark.parametrize("flags, env", [(["--lan=false"], {}), ([], {"HEADCOUNT_LAN": "0"})], ids=str)
def test_a_switch_of_the_file_can_be_turned_off(bare, flags, env):
    bare.flags += flags
    bare.env |= env
    bare.give("flag", listen=bare.place).give("file", lan=True).start()
    assert bare.request("GET", "/v1/session").body["locked"] is False


def test_an_empty_variable_and_one_that_is_like_no_setting_are_passed_over(bare):
    bare.env |= {"HEADCOUNT_TIMEZONE": "", "HEADCOUNT_SERVICE_HOST": "10.0.0.1", "HEADCOUNT_PORT": "tcp://"}
    bare.give("file", listen=bare.place, timezone="Asia/Tokyo")
    assert bare.start().site().get()["timezone"] == "Asia/Tokyo"


@pytest.mark.parametrize("way, key, meant", [
    ("flag", "rate_limt", ""),
    ("file", "rate_limt", "rate_limit"),
    ("file", "log-level", "log_level"),
    ("file", "tls.cert", "tls_cert"),
    ("variable", "RATE_LIMT", "HEADCOUNT_RATE_LIMIT"),
    ("variable", "LOGLEVEL", "HEADCOUNT_LOG_LEVEL"),
    ("variable", "WEBHOOKS", "HEADCOUNT_WEBHOOK"),
    ("variable", "TRUSTED_PROXIES", "HEADCOUNT_TRUSTED_PROXY"),
    ("variable", "WEBHOOK_SECRET_FILE", "HEADCOUNT_WEBHOOK_SECRET"),
])
def test_a_mistyped_setting_is_named_with_what_may_be_meant(bare, way, key, meant):
    bare.give("flag", listen=bare.place).give(way, **{key: "off"}).launch()
    eventually(lambda: bare.log != "")
    assert key.partition(".")[0].replace("_", "-") in bare.log.replace("_", "-") and meant in bare.log
    assert bare.wait() == 2 and not bare.db.exists()


@pytest.mark.parametrize("key, values", [
    ("rate_limit", ["20", "0/1m", "20/0s", "many/1m", "20/soon", "-1/1m", "20/2d", "/"]),
    ("key_rate_limit", ["20", "99999999999999999999/1s"]),
    ("max_connections", ["0", "-1", "many", "1000001"]),
    ("max_queued_bytes", ["1MiB", "MiB", "16.5MiB", "-16MiB", "1025GiB", "99999999999999999999"]),
    ("request_timeout", ["0s", "soon", "2h"]),
    ("trusted_proxy", ["proxy", "10.0.0.0/33", "10.0.0.0/", "::/129", "10.0.0.0/-1"]),
    ("log_level", ["debug"]),
    ("log_format", ["xml"]),
    ("lan", ["perhaps"]),
], ids=lambda value: value if isinstance(value, str) else "")
@in_every_way
def test_a_bad_value_is_refused_by_the_name_of_its_setting(bare, way, key, values):
    for value in values:
        bare.flags, bare.env = [], {}
        for path in bare.folder.iterdir():
            path.unlink()
        assert bare.give("flag", listen=bare.place).give(way, **{key: value}).launch().wait() == 2, value
        assert key in bare.log.lower().replace("-", "_") and not bare.db.exists()


@pytest.mark.parametrize("level, shown", [
    ("info", {"info", "warning"}), ("warn", {"warning"}), ("error", set()), ("off", set()),
])
def test_the_level_decides_which_lines_are_written(make_server, level, shown):
    server = make_server("--log-level", level)
    server.site().request("POST", "events", [enter("ann", "gym"), {"direction": "sideways"}])
    assert server.terminate() == 0
    assert {line.split()[1] for line in server.log.splitlines()} == shown


@pytest.mark.parametrize("site_id", ["图书馆", "main hall", "7", "a events=9 b"])
def test_each_line_of_a_json_log_is_an_object_with_fields_to_search_by(make_server, site_id):
    server = make_server("--log-format", "json")
    site = server.new_site(mid_period(), site_id)
    trace_id = "1" * 32
    traced = {"traceparent": f"00-{trace_id}-{'2' * 16}-01"}
    receipt = site.send([enter("ann", "gym"), enter("bob", "gym")], traced)
    site.request("POST", "events", {"person_id": "cat", "direction": 'in"\n\\ \x1b version=x'})
    site.request("POST", "ingest/frigate", b"\xff\xfe", topic="frigate/gym/person")
    assert server.terminate() == 0
    lines = [json.loads(line) for line in server.log_path.read_bytes().splitlines()]
    assert set(column(lines, "level")) == {"info", "warning"}
    for line in lines:
        assert datetime.datetime.fromisoformat(line["time"]).tzinfo == datetime.timezone.utc
        assert line["message"]
    (stored,) = [line for line in lines if line.get("trace_id") == trace_id]
    assert_holds(stored, site=site_id, events=2, version=receipt["version"])
