"""Fills a broker of each kind once, so that each of several readers finds every message waiting.

Each function starts its broker in `stack`, and returns a source's URL for each name in `readers`.
"""

import threading
from collections.abc import Sequence
from contextlib import ExitStack

import confluent_kafka  # type: ignore[import]
import paho.mqtt.client as paho  # type: ignore[import]
import pika  # type: ignore[import]

from engines import Kafka, Mosquitto, RabbitMq, Redis
from processes import wait_until
from trial import VoidRun

PATIENCE_SECONDS = 300
# The mock cluster keeps 5 MB of each.
PARTITIONS = 16


def kafka(stack: ExitStack, messages: Sequence[str], readers: Sequence[str]) -> list[str]:
    broker = stack.enter_context(Kafka())
    broker.create_topic("doors", PARTITIONS)
    # The mock cluster answers a fetch with one batch a partition, so a batch must be as large as a fetch.
    settings = {"queue.buffering.max.messages": len(messages), "linger.ms": 10_000}
    producer = confluent_kafka.Producer({"bootstrap.servers": broker.address} | settings)
    for number, message in enumerate(messages):
        producer.produce("doors", message, partition=number % PARTITIONS)
    if producer.flush(PATIENCE_SECONDS):
        raise VoidRun("the mock cluster did not take every message")
    return [f"kafka://{broker.address}/doors?group={reader}" for reader in readers]


def amqp(stack: ExitStack, messages: Sequence[str], readers: Sequence[str]) -> list[str]:
    broker = stack.enter_context(RabbitMq())
    with pika.BlockingConnection(pika.URLParameters(broker.url)) as connection:
        channel = connection.channel()
        for reader in readers:
            channel.queue_declare(reader)
            channel.queue_bind(reader, "amq.fanout")
        for message in messages:
            channel.basic_publish("amq.fanout", "", message)

        def filled() -> bool:
            return all(channel.queue_declare(name).method.message_count == len(messages) for name in readers)

        wait_until(filled, "RabbitMQ's queues to fill", PATIENCE_SECONDS, interval=0.1)
    return [f"{broker.url}?queue={reader}" for reader in readers]


def mqtt(stack: ExitStack, messages: Sequence[str], readers: Sequence[str]) -> list[str]:
    broker = stack.enter_context(Mosquitto())
    answers = threading.Semaphore(0)

    def await_answers(number: int) -> None:
        if not all(answers.acquire(timeout=PATIENCE_SECONDS) for _ in range(number)):
            raise VoidRun("Mosquitto does not answer")

    for name in [*readers, "publisher"]:
        client = paho.Client(client_id=name, clean_session=False)
        client.on_subscribe = client.on_publish = lambda *_: answers.release()
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        if name in readers:
            client.subscribe("doors", qos=1)
            await_answers(1)
        else:
            # As many as the client sends at once.
            for start in range(0, len(messages), 20):
                sent = [client.publish("doors", each, qos=1) for each in messages[start:start + 20]]
                await_answers(len(sent))
        client.disconnect()
        client.loop_stop()
    return [f"{broker.url}/doors?client_id={reader}" for reader in readers]


def redis_list(stack: ExitStack, messages: Sequence[str], readers: Sequence[str]) -> list[str]:
    broker = stack.enter_context(Redis())
    for reader in readers:
        broker.call("LPUSH", reader, *messages)
    return [f"{broker.url}?list={reader}" for reader in readers]


def redis_stream(stack: ExitStack, messages: Sequence[str], readers: Sequence[str]) -> list[str]:
    broker = stack.enter_context(Redis())
    add_all = "for _, each in ipairs(ARGV) do redis.call('XADD', KEYS[1], '*', 'event', each) end"
    broker.call("EVAL", add_all, 1, "doors", *messages)
    return [f"{broker.url}?stream=doors&group={reader}" for reader in readers]
