"""Real databases and brokers on free loopback ports, and the faults that they suffer.

Each is running once it is made, keeps its files in a temporary folder, and is a context manager that
leaves nothing behind. The benchmarks use them too, so only the standard library is imported here.
"""

from .cluster import Cluster
from .kafka import Kafka
from .mosquitto import Mosquitto
from .postgres import Postgres
from .processes import EngineError, free_port
from .rabbitmq import RabbitMq
from .redis import Redis, RedisError, redis_program
from .sentinel import SentinelGroup

__all__ = [
    "Cluster", "EngineError", "Kafka", "Mosquitto", "Postgres", "RabbitMq", "Redis", "RedisError",
    "SentinelGroup", "free_port", "redis_program",
]
