"""One queue of each kind of broker behind the same few methods, filled by clients that are not ours."""

import contextlib
import datetime
import itertools
import json
import socket
import subprocess
import threading
import urllib.parse
import uuid

import confluent_kafka
import paho.mqtt.client
import pika
import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from engines import redis_program
from harness import PATIENCE_SECONDS, eventually
from shared.relay import Relay

KINDS = ("kafka", "amqp", "mqtt", "stream", "list")


def encoded(message):
    """Bytes or text as they are, and anything else as JSON."""
    if not isinstance(message, (str, bytes)):
        message = json.dumps(message, default=datetime.datetime.isoformat)
    return message.encode() if isinstance(message, str) else message


def only(*kinds):
    """Marks a test for these kinds of `queue` alone."""
    return pytest.mark.parametrize("queue", kinds, indirect=True)


def with_options(url, **options):
    query = urllib.parse.urlencode(options, quote_via=urllib.parse.quote)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


class Line(Relay):
    """A relay that can lose all that a client says, once the broker has sent it the bytes `deaf_after`."""

    deaf_after = None
    _deaf = False

    def mend(self):
        self.deaf_after, self._deaf = None, False
        super().mend()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            from_client = source.getsockname()[1] == self.port
            while data := source.recv(65_536):
                if not from_client and self.deaf_after and self.deaf_after in data:
                    self._deaf = True
                if not (from_client and self._deaf):
                    sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Queue(contextlib.ExitStack):
    """Use it in a `with`. It keeps what is published until a source at url() has acknowledged it.

    publish(*messages) returns once the broker has them. Where the broker gives messages no identity,
    each gets a message_id, unless `named=False`.
    """

    def __init__(self, port=None):
        super().__init__()
        self.line = port and self.enter_context(Line(port))

    def url(self, **options):
        return with_options(self.line.reroute(self.direct_url), **options)

    def cut(self):
        """The source cannot reach the broker until mend()."""
        self.line.cut()

    def mend(self):
        self.line.mend()


class KafkaTopic(Queue):
    PARTITIONS = 8
    QUICK_REBALANCE = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 500}

    def __init__(self, kafka):
        super().__init__()
        self._kafka = kafka
        self._publishing = threading.Lock()
        self._partitions = itertools.cycle(range(self.PARTITIONS))
        kafka.create_topic("doors", self.PARTITIONS)

    def url(self, **options):
        return with_options(f"kafka://{self._kafka.address}/doors", **self.QUICK_REBALANCE | options)

    def cut(self):
        # A producer that was cut off would send some messages twice.
        with self._publishing:
            self._kafka.stop()

    def mend(self):
        self._kafka.start()

    def publish(self, *messages, named=True):
        failures = []
        with self._publishing:
            producer = confluent_kafka.Producer({"bootstrap.servers": self._kafka.address})
            for message in messages:
                producer.produce(
                    "doors", encoded(message), partition=next(self._partitions),
                    on_delivery=lambda error, _: failures.append(error),
                )
            assert producer.flush(PATIENCE_SECONDS) == 0 and not any(failures)


class AmqpQueue(Queue):
    """A durable queue of the type "classic", "quorum" or "stream", whose messages are persistent."""

    def __init__(self, rabbitmq, queue_type="classic", arguments=None):
        super().__init__(rabbitmq.port)
        self.name = f"doors-{uuid.uuid4().hex}"
        self.direct_url = f"{rabbitmq.url}?queue={self.name}"
        self._arguments = {"x-queue-type": queue_type} | (arguments or {})
        # It sends heartbeats only while it is called.
        self._parameters = pika.URLParameters(f"{rabbitmq.url}?heartbeat=0")
        self.connect()
        self.callback(self._delete)
        self.declare()

    def connect(self):
        """Again after a restart of the broker."""
        self.channel = pika.BlockingConnection(self._parameters).channel()
        self.channel.tx_select()

    def declare(self):
        self.channel.queue_declare(self.name, durable=True, arguments=self._arguments)

    def waiting(self):
        """How many messages no consumer holds."""
        return self.channel.queue_declare(self.name, passive=True).method.message_count

    def publish(self, *messages, named=True):
        for message in messages:
            properties = pika.BasicProperties(message_id=uuid.uuid4().hex if named else None, delivery_mode=2)
            self.channel.basic_publish("", self.name, encoded(message), properties)
        self.channel.tx_commit()

    def _delete(self):
        with self.channel.connection:
            self.channel.queue_delete(self.name)


class MqttTopics(Queue):
    """The topics under doors/. The source's session is there from the start, as a queue would be."""

    def __init__(self, mosquitto):
        super().__init__(mosquitto.port)
        self.direct_url = f"{mosquitto.url}/doors/#?client_id=counter"
        self._port = mosquitto.port
        lasting, subscribed = Properties(PacketTypes.CONNECT), threading.Event()
        lasting.SessionExpiryInterval = 3600
        with mqtt_client(self._port, "counter", lasting) as client:
            client.on_subscribe = lambda *_: subscribed.set()
            client.subscribe("doors/#", qos=1)
            assert subscribed.wait(PATIENCE_SECONDS)

    def publish(self, *messages, named=True):
        publish_mqtt(self._port, "doors/east", *messages, named=named)


@contextlib.contextmanager
def mqtt_client(port, client_id="", properties=None):
    client = paho.mqtt.client.Client(client_id=client_id, protocol=paho.mqtt.client.MQTTv5)
    connected = threading.Event()
    client.on_connect = lambda *_: connected.set()
    client.connect("127.0.0.1", port, properties=properties)
    client.loop_start()
    try:
        assert connected.wait(PATIENCE_SECONDS)
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


def publish_mqtt(port, topic, *messages, named=False, retain=False):
    room = threading.Semaphore(20)
    with mqtt_client(port) as client:
        client.on_publish = lambda *_: room.release()
        for message in messages:
            properties = Properties(PacketTypes.PUBLISH)
            if named:
                properties.UserProperty = ("message_id", uuid.uuid4().hex)
            # No more than the client sends at once: its own queue takes quadratic time.
            assert room.acquire(timeout=PATIENCE_SECONDS)
            last = client.publish(topic, encoded(message), qos=1, retain=retain, properties=properties)
        eventually(last.is_published)


class RedisQueue(Queue):
    """The stream or list `doors`, as `kind` says."""

    def __init__(self, redis, kind):
        super().__init__(redis.port)
        self.direct_url = f"{redis.url}?{kind}=doors&lease=1s"
        self._port = redis.port
        self._command = [b"XADD", b"doors", b"*", b"event"] if kind == "stream" else [b"LPUSH", b"doors"]

    def publish(self, *messages, named=True):
        commands = ([*self._command, encoded(message)] for message in messages)
        script = b"".join(
            b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)
            for words in commands
        )
        subprocess.run(
            [redis_program("cli"), "-h", "127.0.0.1", "-p", str(self._port), "--pipe"],
            input=script, stdout=subprocess.DEVNULL, check=True, timeout=PATIENCE_SECONDS,
        )
