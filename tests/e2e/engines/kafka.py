"""librdkafka's mock cluster, which speaks Kafka's protocol. Debian has no real broker."""

import ctypes
import subprocess
import sys
from pathlib import Path

from .processes import Engine, EngineError

BROKER_ID = 1


class Kafka(Engine):
    """One broker at `address`, in a process of its own.

    A partition keeps only its newest 5 MB. A new group waits 3 s for members, and a rebalance about
    the session timeout. There is neither TLS nor SASL.
    """

    def __init__(self) -> None:
        super().__init__()
        self._process = self._cleanup.enter_context(subprocess.Popen(
            [sys.executable, "-c", f"import {__name__} as kafka; kafka.host()"],
            cwd=Path(__file__).parents[1], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        ))
        self._cleanup.callback(self._process.kill)
        with self._starting():
            self.address = self._ask("address")

    def create_topic(self, topic: str, partitions: int) -> None:
        self._ask(f"create {topic} {partitions}")

    def stop(self) -> None:
        """Ends every connection and refuses new ones. Messages and offsets are kept."""
        self._ask("down")

    def start(self) -> None:
        self._ask("up")

    def _ask(self, order: str) -> str:
        assert self._process.stdin and self._process.stdout
        print(order, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise EngineError(f"the mock cluster ended at: {order}")
        return answer.strip()


def host() -> None:
    """The cluster's process. It answers each line of its input, and ends at the first that fails."""
    library = ctypes.CDLL("librdkafka.so.1")
    for maker in (library.rd_kafka_conf_new, library.rd_kafka_new, library.rd_kafka_mock_cluster_new):
        maker.restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
    configuration, no_error_text = ctypes.c_void_p(library.rd_kafka_conf_new()), (None, ctypes.c_size_t(0))
    library.rd_kafka_conf_set(configuration, b"log_level", b"3", *no_error_text)
    producer = ctypes.c_void_p(library.rd_kafka_new(0, configuration, *no_error_text))
    cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(producer, 1))
    for order in sys.stdin:
        error = 0
        match order.split():
            case ["create", topic, partitions]:
                error = library.rd_kafka_mock_topic_create(cluster, topic.encode(), int(partitions), 1)
            case ["down"]:
                error = library.rd_kafka_mock_broker_set_down(cluster, BROKER_ID)
            case ["up"]:
                error = library.rd_kafka_mock_broker_set_up(cluster, BROKER_ID)
        if error:
            sys.exit(f"librdkafka's error {error}")
        print(library.rd_kafka_mock_cluster_bootstraps(cluster).decode(), flush=True)
