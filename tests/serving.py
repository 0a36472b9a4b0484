"""Run the real server in a process of its own."""

import contextlib
import os
import socket
import subprocess
import sys
import time
import urllib.request

from tests.support import ROOT


@contextlib.contextmanager
def serving(cache, *options):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = os.environ | {"CLIP_LAB_CACHE": str(cache), "CLIP_LAB_MODEL": ""}
    command = [sys.executable, "app.py", f"--port={port}", "--no-fast", *map(str, options)]
    log = cache / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output)
    address = f"http://127.0.0.1:{port}/"
    try:
        for _ in range(600):
            with contextlib.suppress(OSError), urllib.request.urlopen(address):
                break
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield address
    finally:
        server.kill()
        server.wait()
    assert "Traceback" not in log.read_text(), log.read_text()
