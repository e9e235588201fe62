"""Sources over TLS, with passwords and client certificates."""

import subprocess

import pytest

import brokers
import engines
from samples import enter
from watching import await_counts, await_error, await_source, sources_of

USER, PASSWORD = engines.RabbitMq.USER, engines.RabbitMq.PASSWORD


@pytest.fixture
def amqp(rabbitmq):
    with brokers.AmqpQueue(rabbitmq) as queue:
        yield queue, f"amqps://localhost:{rabbitmq.tls_port}/{rabbitmq.VHOST}?queue={queue.name}"


@pytest.fixture
def mqtt(certificates, tmp_path):
    port, users = engines.free_port(), tmp_path / "users"
    subprocess.run(["mosquitto_passwd", "-c", "-b", users, USER, PASSWORD], check=True)
    with engines.Mosquitto(
        f"listener {port} 127.0.0.1", f"password_file {users}", "require_certificate true",
        f"cafile {certificates.ca_file}", f"certfile {certificates.cert_file}",
        f"keyfile {certificates.key_file}",
    ) as broker, brokers.MqttTopics(broker) as queue:
        yield queue, f"mqtts://localhost:{port}/doors/#?client_id=counter"


@pytest.fixture
def stream(certificates):
    port = engines.free_port()
    with engines.Redis(
        f"tls-port {port}", f"user {USER} on >{PASSWORD} ~doors ~queue:doors:* +@all",
        f"tls-ca-cert-file {certificates.ca_file}", f"tls-cert-file {certificates.cert_file}",
        f"tls-key-file {certificates.key_file}",
    ) as broker, brokers.RedisQueue(broker, "stream") as queue:
        yield queue, f"rediss://localhost:{port}?stream=doors"


@pytest.fixture(params=["amqp", "mqtt", "stream"])
def guarded(request, certificates):
    """A URL with all that its broker asks for but the password. One entry waits there."""
    queue, url = request.getfixturevalue(request.param)
    queue.publish(enter("ann", "gym"))
    files = {name: getattr(certificates, name) for name in ("ca_file", "cert_file", "key_file")}
    return brokers.with_options(url, user=USER, **files)


def test_a_source_reads_over_tls_with_a_certificate_and_a_password_from_a_file(guarded, fed_by, tmp_path):
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    site = fed_by(brokers.with_options(guarded, password_file=tmp_path / "password"))
    await_counts(site, gym=1)
    assert PASSWORD not in str(sources_of(site.server)) + site.server.log


def test_a_wrong_password_authority_or_host_name_reads_nothing(guarded, certificates, make_server):
    right = brokers.with_options(guarded, password=PASSWORD)
    wrong = {
        "password": brokers.with_options(guarded, password="guess-what"),
        "authority": right.replace(certificates.ca_file.name, certificates.other_ca_file.name),
        "host": right.replace("://localhost", "://127.0.0.1"),
    }
    server = make_server(*(
        word for name, url in wrong.items() for word in ("--source", brokers.with_options(url, name=name))
    ))
    for name in wrong:
        assert await_source(server, name, state="retrying", messages=0)["error"]
    assert server.site().counts() == {}
    shown = str(sources_of(server)) + server.log
    assert PASSWORD not in shown and "guess-what" not in shown


def test_a_password_in_the_url_may_have_escapes_and_is_never_shown(fed_by):
    with engines.Redis("user doors on >p@ss/w:rd?% ~* +@all") as redis:
        redis.call("LPUSH", "doors", brokers.encoded(enter("ann", "gym")))
        site = fed_by(f"redis://doors:p%40ss%2Fw%3Ard%3F%25@127.0.0.1:{redis.port}?list=doors")
        await_counts(site, gym=1)
        await_source(site.server, url=f"{redis.url}?list=doors", name=f"{redis.url}?list=doors")


@brokers.only("kafka")
def test_kafka_with_tls_or_a_password_does_not_fall_back_to_neither(queue, make_server):
    queue.publish(enter("ann", "gym"))
    server = make_server(
        "--source", queue.url(name="tls").replace("kafka:", "kafkas:"),
        "--source", queue.url(name="sasl", user=USER, password=PASSWORD),
    )
    await_error(server, "ssl", "tls")
    await_error(server, "sasl", "sasl")
    assert server.site().counts() == {}
