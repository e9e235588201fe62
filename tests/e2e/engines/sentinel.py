"""A Redis primary and its replica, watched by a Sentinel."""

from typing import Any

from .processes import Engine, wait_for
from .redis import Redis, RedisError, Word

NAME = "main"


class SentinelGroup(Engine):
    """`primary` and `replica` swap with each failover. Commands go to the primary."""

    def __init__(self) -> None:
        super().__init__()
        with self._starting():
            self.primary = self._cleanup.enter_context(Redis())
            self.replica = self._cleanup.enter_context(Redis())
            self._replicate()
            self.sentinel = self._cleanup.enter_context(Redis(
                f"sentinel monitor {NAME} 127.0.0.1 {self.primary.port} 1",
                # Sentinel promotes no replica that has been cut off for ten times as long.
                f"sentinel down-after-milliseconds {NAME} 5000",
                f"sentinel failover-timeout {NAME} 5000",
                sentinel=True,
            ))
            wait_for("the Sentinel to see the replica", self._replica_is_known)
        self.url = f"redis+sentinel://127.0.0.1:{self.sentinel.port}/{NAME}"

    def call(self, *words: Word) -> Any:
        return self.primary.call(*words)

    def keys(self, pattern: str = "*") -> list[str]:
        return self.primary.keys(pattern)

    def flush(self) -> None:
        self.primary.flush()

    def cut_off_replica(self) -> None:
        """The replica gets all that was written so far and no more, so a failover rolls back to here."""
        self._await_replica()
        self.replica.call("CONFIG", "SET", "masteruser", "nobody", "masterauth", "wrong")
        self.primary.call("CLIENT", "KILL", "TYPE", "replica")

    def fail_over(self, crash: bool = False) -> None:
        """Returns once Sentinel names the new primary. Call rejoin() before the next failover.

        With `crash`, the old primary is killed first. Otherwise it takes writes for several seconds
        more, from any client that has not heard the news, and they are lost.
        """
        if crash:
            self.primary.kill()
        wait_for("a failover to start", self._failover_starts)
        promoted = ["127.0.0.1", str(self.replica.port)]
        wait_for("a failover", lambda: list(self._ask("GET-MASTER-ADDR-BY-NAME")) == promoted)
        self.primary, self.replica = self.replica, self.primary

    def rejoin(self) -> None:
        """Makes the old primary, dead or alive, the new one's replica."""
        self._replicate()
        wait_for("the Sentinel to see the replica", self._replica_is_known)

    def _replicate(self) -> None:
        self.replica.settings = [f"replicaof 127.0.0.1 {self.primary.port}"]
        if not self.replica.running:
            self.replica.start()
        self.replica.call("CONFIG", "SET", "masteruser", "", "masterauth", "")
        self.replica.call("REPLICAOF", "127.0.0.1", self.primary.port)
        wait_for("the replica's link", lambda: self.replica.info().get("master_link_status") == "up")
        self._await_replica()

    def _await_replica(self) -> None:
        # A new replica is sent nothing until it first reports, so there must be something to wait for.
        self.primary.call("PUBLISH", "engines", "")
        written = int(self.primary.info()["master_repl_offset"])
        wait_for("the replica to catch up", lambda: int(self.replica.info()["slave_repl_offset"]) >= written)

    def _ask(self, question: str) -> Any:
        return self.sentinel.call("SENTINEL", question, NAME)

    def _replica_is_known(self) -> bool:
        replicas = [dict(zip(fields[::2], fields[1::2])) for fields in self._ask("REPLICAS")]
        return any(
            (each["port"], each["master-link-status"]) == (str(self.replica.port), "ok") for each in replicas
        )

    def _failover_starts(self) -> bool:
        try:
            return bool(self._ask("FAILOVER") == "OK")
        except RedisError:
            return False
