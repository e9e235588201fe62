"""Runs the demo on a machine, and looks at it from outside."""

import json
import urllib.request

from engines import free_port
from harness import PATIENCE_SECONDS, eventually


def check_demo(machine, program, patience=PATIENCE_SECONDS):
    port = free_port()
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        with browser.open(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE_SECONDS) as reply:
            return reply.read().decode()

    with machine.running(machine.command(f"cd /; exec {program} serve --demo --listen {port}")) as process:

        def settled():
            try:
                return process.poll() is not None or bool(get("/readyz"))
            except OSError:
                return False

        eventually(settled, timeout=patience)
        assert process.poll() is None, "it has exited"
        assert json.loads(get("/v1/sites/default/occupancy"))["count"] > 400
        assert "app.js" in get("/")
