"""Secrets come from files, and reach no log or error."""

import json

import pytest

from engines import Redis, free_port
from harness import eventually
from launching import WAYS
from receiver import Answer, raise_an_alert
from samples import enter
from signing_in import code_in, signed_in, with_cookie, with_headers
from wire import EVENTS, Certificate

SECRET = "hunter2"


@pytest.fixture
def redis_url():
    """Of a Redis that has a user with the password SECRET."""
    with Redis() as redis:
        redis.call("ACL", "SETUSER", "ann", "on", f">{SECRET}", "~*", "&*", "+@all")
        yield redis.url.replace("://", f"://ann:{SECRET}@")


@pytest.mark.parametrize("way", WAYS)
def test_each_secret_may_be_in_a_file_and_is_shown_nowhere(bare, way, postgres, redis_url, receiver):
    secrets = dict(
        db=f"{postgres.new_database()}?password={SECRET}", redis=redis_url, source=f"{redis_url}?list=doors",
        webhook=f"{receiver.url}/{SECRET}?token={SECRET}", webhook_secret=SECRET,
    )
    for key, secret in secrets.items():
        (bare.folder / f"{key}.txt").write_text(f"{secret}\n")
    receiver.usual = Answer(500)
    bare.give(way, listen=bare.place, **{key: f"@{key}.txt" for key in secrets}).start()
    raise_an_alert(bare)
    post = receiver.first(f"/{SECRET}")
    assert post.query == {"token": SECRET} and post.is_signed_with(SECRET.encode())
    eventually(lambda: "did not reach the webhook" in bare.log)
    assert len(bare.request("GET", "/v1/sources").body["sources"]) == 1 and not list(bare.folder.glob("*.db"))
    for path in ("/v1/sources", "/v1/node", "/v1/audit", "/metrics", "/readyz", "/v1/sites/site-1/alerts"):
        reply = bare.request("GET", path)
        assert reply.status == 200 and SECRET not in json.dumps(reply.body)
    assert bare.terminate() == 0 and SECRET not in bare.log


def test_a_table_names_files_from_the_folder_of_its_own(serve, tmp_path, receiver):
    (tmp_path / "url.txt").write_text(f"{receiver.url}/own\n")
    (tmp_path / "secret.txt").write_text(f"{SECRET}\r\n")
    (tmp_path / "serve.toml").write_text('[[webhooks]]\nurl = "@url.txt"\nsecret = "@secret.txt"')
    raise_an_alert(serve("--config", tmp_path / "serve.toml", "--webhook-secret", "the usual"))
    assert receiver.first("/own").is_signed_with(SECRET.encode())


@pytest.mark.parametrize("flags, naming", [
    ("--db postgresql://ann:{secret}@{place}/x", "refused"),
    ("--db postgresql://ann@{place}/x?password={secret}", "refused"),
    ("--db postgresql://ann:{secret}%zz@{place}/x", "%25"),
    ("--db postgresql://ann:{secret}/x@{place}/x", "%2F"),
    ("--db postgresql:/ann:{secret}@{place}/x", "postgresql://"),
    ("--db mysql://ann:{secret}@{place}/x", "postgresql://"),
    ("--db password={secret}", "postgresql://"),
    ("--db @{secret}", "--db"),
    ("--db @empty", "empty"),
    ("--redis ann:{secret}@{place}", "redis://"),
    ("--redis @{secret}", "--redis"),
    ("--source @{secret}", "source 1"),
    ("--webhook {place}/{secret}", "webhook 1"),
    ("--webhook {secret}+http://{place}/", "format"),
    ("--webhook http://{place}/{secret}", "--webhook-secret"),
    ("--webhook http://{place}/ --webhook-secret @{secret}", "cannot be read"),
    ("--webhook http://{place}/ --webhook-secret whsec_{secret}!", "base 64"),
    ("--webhok-secret {secret}", "--webhok-secret"),
    ("--webhok-secret={secret}", "--webhok-secret"),
])
def test_a_start_that_fails_names_its_cause_and_no_secret(headcount, tmp_path, flags, naming):
    (tmp_path / "empty").write_text("\n")
    flags = flags.format(secret=SECRET, place=f"127.0.0.1:{free_port()}").split()
    result = headcount("serve", "--listen", "127.0.0.1:0", *flags)
    assert result.returncode == 2 and naming in result.stderr
    assert SECRET not in result.stdout + result.stderr


@pytest.mark.parametrize("text", [
    "webhook_secret = {secret}", 'webhok_secret = "{secret}"', 'webhook_secret = ["{secret}"]',
    'webhook = {{ url = "{secret}" }}', '[[webhooks]]\nsecret = "{secret}"',
])
def test_a_bad_file_is_named_and_its_secret_is_not(headcount, tmp_path, text):
    (tmp_path / "serve.toml").write_text(text.format(secret=SECRET))
    result = headcount("serve", "--listen", "127.0.0.1:0", "--config", "serve.toml")
    assert result.returncode == 2 and "serve.toml" in result.stderr and SECRET not in result.stderr


def test_a_private_key_that_is_pasted_for_its_files_name_is_not_shown(headcount, tmp_path):
    certificate = Certificate(tmp_path, "own")
    pem = certificate.key_file.read_text()
    result = headcount(
        "serve", "--listen", "127.0.0.1:0", "--tls-cert", certificate.file, env={"HEADCOUNT_TLS_KEY": pem}
    )
    assert result.returncode == 2 and "--tls-key" in result.stderr
    assert pem.splitlines()[1] not in result.stderr


def test_a_wrong_password_for_redis_is_not_shown(serve, redis_url):
    server = serve(redis=redis_url.replace(SECRET, f"{SECRET}x"), start=False)
    assert server.launch().wait() == 2
    assert "Redis" in server.log and SECRET not in server.log


def test_a_command_does_not_show_a_key_that_is_in_its_url(locked, headcount):
    server = locked()
    assert headcount("who", "--url", f"http://me:{server.key}@127.0.0.1:{server.port}").returncode == 0
    for port, site in ((server.port, "nowhere"), (free_port(), "default")):
        result = headcount("who", "--url", f"http://me:{server.key}@127.0.0.1:{port}", "--site", site)
        assert result.returncode == 2 and server.key not in result.stderr


def test_a_key_given_for_a_name_is_not_shown(headcount):
    key = headcount("keys", "add", "door", "--role", "ingest").stdout.strip()
    for command in ("revoke", "invite"):
        result = headcount("keys", command, key)
        assert result.returncode == 2 and key not in result.stderr


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_key_cookie_or_code_reaches_the_log_however_it_is_sent(locked, keys, log_format):
    server = locked("--log-format", log_format)
    code = code_in(keys(server, "invite", "admin"))
    secrets = [server.key, code, signed_in(server, code).secret]
    for secret in secrets:
        misspelt = with_headers(server, {"Authorization": secret})
        for caller in (server.with_key(secret), with_cookie(server, secret), misspelt):
            caller.request("POST", EVENTS, [enter("ann", "gym"), {"direction": "sideways"}])
            caller.request("POST", f"{EVENTS}?key={secret}", "{")
            caller.request("GET", f"/{secret}")
    assert server.terminate() == 0 and "rejected" in server.log
    assert not [secret for secret in secrets if secret in server.log]
