"""A Redis Cluster of three primaries."""

from collections.abc import Iterable

from .processes import Engine, free_port, wait_for
from .redis import Redis

SLOTS = 16_384
PRIMARIES = 3


def _epochs_at(node: Redis) -> dict[str, str]:
    """Each primary's epoch, as this node knows it."""
    rows = [line.split() for line in node.call("CLUSTER", "NODES").splitlines()]
    return {row[0]: row[6] for row in rows if row[2].endswith("master")}


def _has_settled(node: Redis) -> bool:
    state = node.call("CLUSTER", "INFO").split()
    met = f"cluster_known_nodes:{PRIMARIES}" in state and "handshake" not in node.call("CLUSTER", "NODES")
    return met and "cluster_state:ok" in state


class Cluster(Engine):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[Redis] = []
        with self._starting():
            for index in range(PRIMARIES):
                self._add_node(index)
            wait_for("the Cluster to form", lambda: all(map(_has_settled, self.nodes)))
        self.url = self.nodes[0].url

    def keys(self, pattern: str = "*") -> list[str]:
        return sorted(key for node in self.nodes for key in node.keys(pattern))

    def flush(self) -> None:
        for node in self.nodes:
            node.flush()

    def slots_of(self, keys: Iterable[str]) -> list[int]:
        return sorted({self.nodes[0].call("CLUSTER", "KEYSLOT", key) for key in keys})

    def owner_of(self, slot: int) -> Redis:
        ranges = self.nodes[0].call("CLUSTER", "SLOTS")
        (port,) = (owner[1] for first, last, owner, *_ in ranges if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def move_on(self, slot: int) -> None:
        """Gives a slot to the next node. Keys go one at a time, so clients find it split between the two."""
        source = self.owner_of(slot)
        target = self.nodes[(self.nodes.index(source) + 1) % PRIMARIES]
        source_id, target_id = source.call("CLUSTER", "MYID"), target.call("CLUSTER", "MYID")
        # A node that takes a slot before it knows the latest epochs loses it again, and then nobody has it.
        wait_for("the epochs", lambda: all(_epochs_at(node) == _epochs_at(target) for node in self.nodes))
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        while keys := source.call("CLUSTER", "GETKEYSINSLOT", slot, 100):
            for key in keys:
                source.call("MIGRATE", "127.0.0.1", target.port, key, 0, 5000, "REPLACE")
        for node in (target, source, *self.nodes):
            node.call("CLUSTER", "SETSLOT", slot, "NODE", target_id)

    def _add_node(self, index: int) -> None:
        bus = free_port()
        node = self._cleanup.enter_context(Redis(
            "cluster-enabled yes", f"cluster-port {bus}", "cluster-node-timeout 5000",
            "cluster-allow-replica-migration no",
        ))
        first, end = SLOTS * index // PRIMARIES, SLOTS * (index + 1) // PRIMARIES
        node.call("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        node.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
        for other in self.nodes:
            other.call("CLUSTER", "MEET", "127.0.0.1", node.port, bus)
        self.nodes.append(node)
