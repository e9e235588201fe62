"""WebSockets that come and go, and leave in every way that a browser does."""

import json
from collections import deque

import websocket  # type: ignore[import]

from server import PATIENCE_SECONDS, SITE, Server
from trial import VoidRun

OPEN_AT_ONCE = 100


class Viewers:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.sockets: deque[websocket.WebSocket] = deque()
        self.opened = 0

    def come(self, zone: str, count: int) -> None:
        """One more, who must be shown `count`. Whoever has been here longest makes room."""
        url = f"ws://127.0.0.1:{self.server.port}{SITE}/live?zone_id={zone}"
        header = [f"Authorization: Bearer {self.server.key}"]
        try:
            self.sockets.append(socket := websocket.create_connection(
                url, PATIENCE_SECONDS, header=header, suppress_origin=True, http_no_proxy=["127.0.0.1"]))
            self.opened += 1
            if (shown := json.loads(socket.recv())["count"]) != count:
                raise VoidRun(f"a new WebSocket on {zone} shows {shown} in place of {count}")
            if len(self.sockets) > OPEN_AT_ONCE:
                self.go(self.sockets.popleft(), count)
        except websocket.WebSocketException as error:
            raise VoidRun(f"a WebSocket failed: {error!r}") from error

    def go(self, socket: websocket.WebSocket, count: int) -> None:
        """Every other one reads up to the present count and says goodbye. The rest just hang up."""
        if self.opened % 2:
            while json.loads(socket.recv())["count"] != count:
                pass
            socket.close()
        socket.shutdown()

    def close(self) -> None:
        for socket in self.sockets:
            socket.shutdown()
