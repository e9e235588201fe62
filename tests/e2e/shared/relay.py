"""A TCP proxy that a test can cut, or stall at an exact point."""

import contextlib
import math
import socket
import threading

from engines import free_port


class Relay:
    """Passes connections on from `port` to a loopback port. Use it in a `with`.

    `carried` counts the bytes of both directions. Once it has reached `limit`, nothing more is passed on.
    """

    def __init__(self, target_port):
        self.port = free_port()
        self.carried = 0
        self.limit = math.inf
        self._target_port = target_port
        self._is_cut = False
        self._sockets = []
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", self.port))
        self._acceptor = threading.Thread(target=self._accept)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        self.cut()

    def reroute(self, url):
        """The URL of the target, by way of this relay."""
        return url.replace(f":{self._target_port}", f":{self.port}")

    def cut(self):
        """Ends every connection, and each new one until mend()."""
        with self._lock:
            self._is_cut = True
            for each in self._sockets:
                with contextlib.suppress(OSError), each:
                    each.shutdown(socket.SHUT_RDWR)
            self._sockets.clear()

    def mend(self):
        self._is_cut = False

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self._connect(self._listener.accept()[0])

    def _connect(self, client):
        with self._lock:
            if self._is_cut:
                client.close()
                return
            target = socket.create_connection(("127.0.0.1", self._target_port))
            self._sockets += [client, target]
            for source, sink in ((client, target), (target, client)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(16_384):
                with self._lock:
                    if self.carried >= self.limit:
                        return
                    self.carried += len(data)
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
