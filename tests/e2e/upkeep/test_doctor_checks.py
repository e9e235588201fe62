"""`headcount doctor` on a server's settings, disk, clock, sources and webhooks."""

import json
import subprocess
import time

import pytest

import engines
from alerted import camera, hall_site
from harness import eventually
from receiver import SECRET, Answer
from samples import ago, enter, mid_period

HOUR_IN_MICROSECONDS = 3_600_000_000


class Examination:
    def __init__(self, done):
        assert done.stderr == ""
        self.status, self.text = done.returncode, done.stdout
        document = json.loads(done.stdout)
        self.findings, self.checked = document["findings"], "\n".join(document["checked"])

    def about(self, words):
        """(severity, topic) of each finding that has them."""
        return [(each["severity"], each["topic"]) for each in self.findings if words in each["what"]]


@pytest.fixture
def doctor(headcount):
    return lambda *flags, **options: Examination(headcount("doctor", "--format", "json", *flags, **options))


def test_before_the_first_start_it_says_so_and_makes_nothing(headcount, tmp_path):
    done = headcount("doctor")
    assert (done.returncode, done.stderr) == (0, "")
    for part in ("ok: the server's settings are valid", "MiB are free", "clock", "The first start makes it"):
        assert part in done.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.stores("embedded", "shared")
def test_beside_a_running_server_it_finds_what_each_site_lacks_and_changes_nothing(doctor, server):
    sound = server.new_site(mid_period(timezone="Europe/Berlin", retention="30d"), "sound")
    sound.send(enter("ann", "gym", ago(), device_id="punctual"))
    site = hall_site(server, devices={"door": {"zone_id": "hal"}})
    site.send([camera("hall", 11), enter("ann", "hall", ago(hours=1), device_id="slow")])
    eventually(lambda: site.listing("alerts") != [] and len(site.listing("devices")) == 3)
    before = site.get("status")["version"], site.listing("audit")

    def examined():
        found = doctor("--db", server.db, *(["--redis", server.redis] if server.redis else []))
        assert found.about('device "slow"') == [("warning", "clock")]
        return found

    found = eventually(examined)
    assert found.status == 0 and found.about('"sound"') == []
    assert found.about("has no retention") == found.about('"hal"') == [("warning", "settings")]
    assert found.about("capacity of 10") == [("warning", "alerts")]
    assert "sites: 3" in found.checked
    assert ("PostgreSQL's clock agrees" if "://" in str(server.db) else "is whole") in found.checked
    assert (site.get("status")["version"], site.listing("audit")) == before
    assert site.send(enter("bob", "hall"))["accepted"] == 1


@pytest.mark.parametrize("line, cause", [
    ('lisen = "127.0.0.1:1"', "lisen"),
    ('timezone = "Europe/Berln"', "Berln"),
    ('rate_limit = "fast"', "rate-limit"),
    ('tls_cert = "missing.pem"\ntls_key = "missing.key"', "missing.pem"),
])
def test_a_setting_that_would_stop_the_server_is_a_problem(doctor, tmp_path, line, cause):
    (tmp_path / "headcount.toml").write_text(line)
    found = doctor("--config", "headcount.toml")
    assert (found.status, found.about(cause)) == (1, [("problem", "settings")])


def test_a_server_that_would_face_the_network_needs_a_key_and_should_have_tls(doctor, headcount):
    flags = {"env": {"HEADCOUNT_LISTEN": "0.0.0.0:8080", "HEADCOUNT_DB": "school.db"}}
    found = doctor(**flags)
    assert (found.status, found.about("With no key")) == (1, [("problem", "access")])
    headcount("keys", "add", "office", "--role", "admin", **flags)
    found = doctor(**flags)
    assert (found.status, found.about("unencrypted")) == (0, [("warning", "access")])
    headcount("keys", "revoke", "office", **flags)
    assert doctor(**flags).about("Every key is revoked") == [("problem", "access")]


@pytest.mark.parametrize("days, severities", [(30, []), (3, ["warning"]), (-1, ["problem"])])
def test_a_certificate_is_watched_for_its_end(doctor, tmp_path, days, severities):
    # Of OpenSSL's commands, only `ca` can make one that has expired in both 3.0 and 3.5.
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text("[ca]\ndatabase=index\nserial=serial\npolicy=any\n[any]\nCN=supplied\n")
    end = time.strftime("%Y%m%d%H%M%SZ", time.gmtime(time.time() + days * 86_400))
    for command in (
        "req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=school -keyout key -out csr",
        "ca -batch -config ca.cnf -name ca -selfsign -rand_serial -md sha256 -notext -outdir . -keyfile key"
        f" -in csr -startdate 20200101000000Z -enddate {end} -out cert",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    found = doctor(env={"HEADCOUNT_TLS_CERT": "cert", "HEADCOUNT_TLS_KEY": "key"})
    assert found.about("certificate") == [(severity, "access") for severity in severities]
    assert ("certificate is good" in found.checked) == (not severities)


@pytest.mark.sqlite_file
def test_a_file_that_all_may_read_a_clock_that_went_back_and_damage_are_found(doctor, server, site):
    site.send(enter("ann", "gym"))
    server.terminate()
    server.db.chmod(0o644)
    server.sql("UPDATE sites SET clock = clock + ? WHERE site_id = ?", HOUR_IN_MICROSECONDS, site.id)
    found = doctor("--db", server.db)
    assert found.about("Every user") == [("warning", "disk")]
    assert (found.status, found.about("ahead of this machine's clock")) == (1, [("problem", "clock")])
    server.db.write_bytes(server.db.read_bytes().replace(b"ann", b"anm"))
    assert doctor("--db", server.db).about("damaged") == [("problem", "database")]
    assert doctor("--db", server.db, "--quick").about("damaged") == []


def test_a_folder_that_is_missing_and_a_postgresql_that_is_away_are_problems(doctor):
    assert doctor("--db", "nowhere/school.db").about("Cannot write") == [("problem", "disk")]
    found = doctor("--db", f"postgresql://me:hunter2@127.0.0.1:{engines.free_port()}/school")
    assert (found.status, found.about("refused")) == (1, [("problem", "database")])
    assert "hunter2" not in found.text


def test_a_postgresql_that_no_server_has_used_is_left_empty(doctor, postgres):
    db = postgres.new_database()
    assert [each["topic"] for each in doctor("--db", db).findings].count("database") == 1
    assert postgres.sql("SELECT 1 FROM pg_tables WHERE schemaname = 'headcount'", db) == []


def test_each_sources_brokers_are_tried_and_no_message_is_taken(doctor, redis):
    redis.call("RPUSH", "doors", "{}")
    closed = f"127.0.0.1:{engines.free_port()}"
    sources = f"{redis.url}?list=doors mqtt://me:hunter2@{closed}/doors"
    found = doctor(env={"HEADCOUNT_SOURCE": sources})
    assert (found.status, found.about(closed)) == (1, [("problem", "sources")])
    assert found.checked.count("takes connections") == 1 and "hunter2" not in found.text
    assert redis.call("LLEN", "doors") == 1


def test_webhooks_get_a_test_only_when_that_is_asked_for(doctor, receiver):
    receiver.answers["/chat"] = [Answer(200, '{"errcode": 93000}')]
    webhooks = f"{receiver.url}/hook wecom+{receiver.url}/chat?key=hunter2"
    env = {"HEADCOUNT_WEBHOOK": webhooks, "HEADCOUNT_WEBHOOK_SECRET": SECRET}
    assert doctor(env=env).status == 0 and receiver.posts() == []
    found = doctor("--test-webhooks", env=env)
    (post,) = receiver.posts()
    assert post.body["data"]["kind"] == "test" and post.is_signed_with(SECRET.encode())
    assert (found.status, found.about("93000")) == (1, [("problem", "alerts")])
    assert "hunter2" not in found.text and SECRET not in found.text
