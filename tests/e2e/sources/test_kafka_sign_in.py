"""A refused sign-in to Kafka, which librdkafka before 2.6.1 causes by itself when it uses SCRAM."""

import ctypes

import pytest

from stand_ins import KafkaSignIn
from watching import await_error, await_source

LIBRARY_IS_OLD = ctypes.CDLL("librdkafka.so.1").rd_kafka_version() < 0x02060100


@pytest.fixture
def broker():
    with KafkaSignIn() as listening:
        yield listening


def url_of(broker, mechanism):
    return f"kafka://doors:sesame@127.0.0.1:{broker.port}/doors?sasl.mechanism={mechanism}"


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_the_library_is_blamed_for_a_refused_scram_exactly_if_it_spoils_the_nonce(broker, serve, mechanism):
    server = serve("--source", url_of(broker, mechanism))
    await_error(server, "before 2.6.1" if LIBRARY_IS_OLD else "invalid credentials")
    assert set(broker.nonces_agreed) == {not LIBRARY_IS_OLD}
    assert "sesame" not in str(await_source(server)) + server.log


def test_a_refused_plain_password_is_not_blamed_on_the_library(broker, serve):
    server = serve("--source", url_of(broker, "PLAIN"))
    await_error(server, "invalid credentials")
    assert "2.6.1" not in server.log


def test_doctor_warns_of_scram_with_an_old_library(broker, headcount):
    def warns(mechanism):
        done = headcount("doctor", env={"HEADCOUNT_SOURCE": url_of(broker, mechanism)})
        assert done.returncode == 0, done.stdout + done.stderr
        return "before 2.6.1" in done.stdout

    assert (warns("SCRAM-SHA-512"), warns("PLAIN")) == (LIBRARY_IS_OLD, False)
