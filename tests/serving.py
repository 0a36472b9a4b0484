"""Run the real server in a process of its own."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request

from tests.support import ROOT

QUICK = "-mtests.wandering.quick_server"  # for a model with random weights
# Gradio leaves a failed upload's file open, and Python says so whenever it collects it.
_ABANDONED_UPLOAD = re.compile(r"Exception ignored in: <function _TemporaryFileCloser.*\nTraceback")


class Server:
    def __init__(self, cache, *options, script="app.py"):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.address, self.cache = f"http://127.0.0.1:{self.port}/", cache
        self._command = [sys.executable, script, f"--port={self.port}", "--no-fast"]
        self._command += map(str, options)
        self.log = cache / "server.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        log = self.log.read_text()
        assert "Traceback" not in _ABANDONED_UPLOAD.sub("", log), log

    @property
    def presenter_key(self):
        return (self.cache / "presenter-keys" / "local").read_text()

    def start(self):
        variables = os.environ | {"CLIP_LAB_CACHE": str(self.cache), "CLIP_LAB_MODEL": ""}
        variables |= {"CLIP_LAB_PRESENTER_KEY": "", "GRADIO_SERVER_PORT": str(self.port)}
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                self._command, cwd=ROOT, env=variables, stdout=log, stderr=log
            )
        for _ in range(600):
            with contextlib.suppress(OSError), urllib.request.urlopen(self.address):
                return
            assert self._process.poll() is None, self.log.read_text()
            time.sleep(0.2)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def restart(self):
        self.stop()
        self.start()
