"""Real PostgreSQL and Redis servers on free loopback ports, and the faults that they suffer.

Each is running once it is made, keeps its files in a temporary folder, and is a context manager that
leaves nothing behind. The benchmarks use them too, so only the standard library is imported here.
"""

from .cluster import Cluster
from .postgres import Postgres
from .processes import EngineError, free_port
from .redis import Redis, RedisError
from .sentinel import SentinelGroup

__all__ = ["Cluster", "EngineError", "Postgres", "Redis", "RedisError", "SentinelGroup", "free_port"]
