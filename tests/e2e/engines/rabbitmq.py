"""A RabbitMQ broker for AMQP 0-9-1."""

import os
import signal
import socket
from pathlib import Path

from .processes import Daemon, EngineError, free_port

# A conda environment with RabbitMQ 4 and its Erlang, as scripts/lib/rabbitmq.sh makes it.
PREFIX = Path(os.environ.get("HEADCOUNT_RABBITMQ") or Path(__file__).resolve().parents[3] / "build/rabbitmq")
# The one in bin/ is a wrapper, which changes to the environment's own folder for data.
PROGRAM = PREFIX / "lib/rabbitmq/sbin/rabbitmq-server"
if not PROGRAM.exists() and not os.environ.get("HEADCOUNT_RABBITMQ"):
    # Debian's, if that is RabbitMQ 4. The one in /usr/sbin is a wrapper too.
    for packaged in Path("/usr/lib/rabbitmq/lib").glob("rabbitmq_server-4.*/sbin/rabbitmq-server"):
        PREFIX, PROGRAM = Path("/usr"), packaged


class _PortMapper(Daemon):
    """Erlang's epmd. Left to itself, a node starts one that listens everywhere and never ends."""

    def __init__(self) -> None:
        super().__init__()
        self._cleanup.callback(self._end, signal.SIGKILL)
        with self._starting():
            program = PREFIX / "bin/epmd"
            self._launch([program, "-address", "127.0.0.1", "-port", str(self.port)], self._ready)

    def _ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class RabbitMq(Daemon):
    """It takes several seconds to start. `url` has its one user and virtual host, and no queue.

    `settings` are lines of rabbitmq.conf.
    """

    USER = "doors"
    PASSWORD = "open-sesame"
    VHOST = "campus"

    def __init__(self, *settings: str) -> None:
        if not PROGRAM.exists():
            raise EngineError(f"{PROGRAM} is missing: scripts/test installs it")
        super().__init__()
        self.url = f"amqp://{self.USER}:{self.PASSWORD}@127.0.0.1:{self.port}/{self.VHOST}"
        lines = [
            f"listeners.tcp.default = 127.0.0.1:{self.port}",
            f"default_user = {self.USER}",
            f"default_pass = {self.PASSWORD}",
            f"default_vhost = {self.VHOST}",
        ]
        (self.folder / "rabbitmq.conf").write_text("\n".join([*lines, *settings, ""]))
        (self.folder / "plugins").write_text("[].\n")
        with self._starting():
            self._mapper = self._cleanup.enter_context(_PortMapper())
            self._cleanup.callback(self._end, signal.SIGKILL)
            self.start()

    def start(self) -> None:
        earlier = self._starts()
        self._launch([PROGRAM], lambda: self._starts() > earlier, env=self._environment(self._mapper.port))

    def stop(self) -> None:
        self._end(signal.SIGTERM)

    def _starts(self) -> int:
        return self.log.count("Server startup complete") if self._process else 0

    def _environment(self, mapper_port: int) -> dict[str, str]:
        return {
            "PATH": f"{PREFIX / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(mapper_port),
            # Also for the short-lived node that RabbitMQ runs to make sure of an epmd.
            "ERL_AFLAGS": "-noinput -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
            # With this the script becomes the broker, so that a signal to it leaves no child behind.
            "RABBITMQ_ALLOW_INPUT": "true",
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_SCHEDULER_BIND_TYPE": "u",
            "RABBITMQ_CONF_ENV_FILE": str(self.folder / "none"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self.folder / "none.config"),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder),
            "RABBITMQ_LOGS": "-",
        }
