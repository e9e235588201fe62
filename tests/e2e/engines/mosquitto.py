"""A Mosquitto broker for MQTT."""

import os
import pwd
import shutil
import signal

from .processes import Daemon


class Mosquitto(Daemon):
    """Anyone may use `port`, and a session's queue has no bound. Sessions outlast a restart.

    `settings` are further lines of mosquitto.conf, such as another listener and what applies to it.
    With `per_listener`, each listener has its own rules for signing in. Mosquitto 2.0.21 then queues nothing
    for a client that is away.
    """

    def __init__(self, *settings: str, per_listener: bool = False) -> None:
        super().__init__()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        lines = [
            f"per_listener_settings {str(per_listener).lower()}",
            # Root would otherwise become a user who cannot read the folder.
            f"user {pwd.getpwuid(os.geteuid()).pw_name}",
            "max_queued_messages 0",
            "persistence true",
            "set_tcp_nodelay true",
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
        ]
        (self.folder / "mosquitto.conf").write_text("\n".join([*lines, *settings, ""]))
        self._cleanup.callback(self._end, signal.SIGKILL)
        with self._starting():
            self.start()

    def start(self) -> None:
        earlier = self._starts()
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self._launch([program, "-c", "mosquitto.conf"], lambda: self._starts() > earlier)

    def stop(self) -> None:
        self._end(signal.SIGTERM)

    def _starts(self) -> int:
        return self.log.count(" running\n") if self._process else 0
