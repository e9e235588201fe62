"""serve's --source and --config: what they take, and how they refuse the rest."""

import socket

import pytest

from brokers import encoded
from engines import free_port
from samples import column, enter
from watching import await_counts, await_source, sources_of

SECRET = "hunter2"


@pytest.fixture
def refusal(headcount):
    """refusal(*flags) is the message of a server that must not start."""

    def run(*flags):
        result = headcount("serve", "--listen", "127.0.0.1:0", *flags)
        assert result.returncode == 2, result.stderr
        assert SECRET not in result.stdout + result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize("url, cause", [
    ("http://{broker}/doors", "kafka://"),
    ("{broker}/doors", "kafka://"),
    ("kafka://{broker}", "topic"),
    ("kafka://{broker}/doors?no.such.property=1", "no.such.property"),
    ("kafka://{broker}/doors?enable.auto.offset.store=true", "enable.auto.offset.store"),
    ("amqp://{broker}/campus", "queue"),
    ("amqp://{broker}/campus?queue=doors&colour=red", "colour"),
    ("amqp://{broker}x/campus?queue=doors", "port"),
    ("amqps://{broker}/campus?queue=doors&ca_file=missing.pem", "ca_file: No such file"),
    ("mqtt://{broker}", "topic filter"),
    ("mqtt://{broker}/doors/#/east", "topic filter"),
    ("mqtt://{broker}/doors?ca_file=ca.pem", "TLS"),
    ("mqtt://{broker}/doors?password_file=missing.txt", "password_file: No such file"),
    ("mqtt://{broker}/doors?profile=nonesuch", "nonesuch"),
    ("mqtt://{broker}/100%", "%25"),
    ("redis://{broker}", "stream"),
    ("redis://{broker}?stream=a&list=b", "either"),
    ("redis://{broker}?list=a&lease=soon", "lease"),
    ("redis://ann:{secret}/x@{place}?list=a", "%2F"),
    ("redis://ann:{secret}?x@{place}?list=a", "%3F"),
])
def test_a_bad_source_stops_the_start_with_its_cause_and_without_its_password(refusal, url, cause):
    place = f"127.0.0.1:{free_port()}"
    url = url.format(broker=f"ann:{SECRET}@{place}", place=place, secret=SECRET)
    assert cause in refusal("--source", url)


@pytest.mark.parametrize("text, cause", [
    ('databse = "a.db"', "databse"),
    ("timezone = 8", "timezone"),
    ('timezone = "Mars/Olympus"', "Mars/Olympus"),
    ('[[sources]]\nsite = "school"', "url"),
    ('[[sources]]\nurl = "redis://{place}?list=a"\npassword = "{secret}"\nqeue = "a"', "qeue"),
    ('[[sources]]\nurl = "kafka://{place}/doors"\nsession.timeout.ms = "soon"', "session.timeout.ms"),
    ('[[source]]\nurl = "redis://{place}?list=a"', "source"),
    ('\n\n[[sources]]\npassword = "{secret}', "line 4"),
])
def test_a_bad_file_stops_the_start_and_names_what_is_wrong(refusal, tmp_path, text, cause):
    (tmp_path / "serve.toml").write_text(text.format(place=f"127.0.0.1:{free_port()}", secret=SECRET))
    assert cause in refusal("--config", "serve.toml")


def test_a_missing_file_or_folder_is_named(refusal):
    assert "nowhere.toml" in refusal("--config", "nowhere.toml")
    assert "nowhere" in refusal("--profiles", "nowhere")


def test_the_file_says_where_to_listen(headcount, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        place = f"127.0.0.1:{taken.getsockname()[1]}"
        (tmp_path / "serve.toml").write_text(f'listen = "{place}"')
        result = headcount("serve", "--config", "serve.toml")
    assert result.returncode == 2 and place in result.stderr


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_sets_up_the_whole_server_as_any_editor_saves_it(redis, serve, profiles, encoding, newline):
    (profiles / "names.toml").write_text(
        'format = "text"\n[[read]]\nmap.person_id = "line"\nset = { direction = "in", zone_id = "gym" }',
        encoding, newline=newline,
    )
    server = serve("--config", "serve.toml", start=False)
    server.db = None
    (server.folder / "serve.toml").write_text(f"""\
# 图书馆
db = 'school data.db'
timezone = "Asia/Shanghai"  # not the machine's
log_level = "warn"
profiles = "{profiles}"
zkteco = [
  "Z1@127.0.0.1",
]

[[sources]]
url = "{redis.url}"
\tlist = "doors"
name = "东门"
profile = "names"\
""", encoding, newline=newline)
    redis.call("LPUSH", "doors", "ann")
    await_source(server.start(), "东门", profile="names", accepted=1)
    assert column(server.site().listing("events"), "person_id") == ["ann"]
    assert server.site().get()["timezone"] == "Asia/Shanghai"
    assert server.request("GET", "/iclock/getrequest?SN=Z1").body == "OK"
    assert (server.folder / "school data.db").exists()


def test_a_flag_wins_over_the_file_and_their_sources_add_up(redis, prepared, tmp_path):
    (tmp_path / "serve.toml").write_text(
        f'listen = "127.0.0.1:{free_port()}"\ndb = "unused.db"\n[[sources]]\nurl = "{redis.url}?list=east"'
    )
    site = prepared("--config", tmp_path / "serve.toml", "--source", f"{redis.url}?list=west")
    redis.call("LPUSH", "east", encoded(enter("ann", "gym")))
    redis.call("LPUSH", "west", encoded(enter("bob", "lab")))
    assert len(sources_of(site.server.start())) == 2
    await_counts(site, gym=1, lab=1)
    assert not list(tmp_path.parent.glob("*/unused.db"))


def test_paths_in_the_file_start_from_its_own_folder(serve, profiles):
    (profiles / "own.toml").write_text('[[read]]\nmap.count = "n"')
    (profiles.parent / "serve.toml").write_text('db = "beside.db"\nprofiles = "profiles"')
    server = serve("--config", profiles.parent / "serve.toml", start=False)
    server.db = None
    assert server.start().site().post("ingest/own", {"n": 3})["accepted"] == 1
    assert (profiles.parent / "beside.db").exists()


def test_two_sources_with_one_name_stop_the_start(refusal):
    url = f"redis://127.0.0.1:{free_port()}?list=doors"
    assert "twice" in refusal("--source", url, "--source", url)
