"""A webhook's other end."""

import base64
import hmac
import http.server
import threading

from harness import eventually
from samples import enter, mid_period


class Receiver(http.server.ThreadingHTTPServer):
    """Keeps the path, headers and body of each request in `letters`, and answers `status`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.letters = []
        self.status = 200
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def await_letter(self, path, secret):
        eventually(lambda: any(letter[0] == path for letter in self.letters))
        _, headers, body = next(letter for letter in self.letters if letter[0] == path)
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(secret.encode(), signed, "sha256")).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.letters.append((self.path, self.headers, body))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


def raise_an_alert(server):
    site = server.new_site(mid_period(zones={"lift": {"capacity": 1}}))
    site.send([enter("ann", "lift"), enter("bob", "lift")])
