"""Start and stop the lab and the baseline, each in a process of its own."""

import contextlib
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.material import GALLERIES, indexes
from benchmarks.visitor import Visitor
from clip_lab.model.embedder import load_embedder


@dataclass
class Server:
    process: subprocess.Popen[str]
    started: float
    port: int
    events: dict[str, int]

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}/"

    @property
    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    @property
    def peak_gigabytes(self) -> float:
        """By Linux's own count, which misses no moment."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9

    def visitor(self) -> Visitor:
        return Visitor(self.port, self.events)

    def ask(self, question: str = "") -> dict[str, Any]:
        """For `watched_server` only. It answers once its background work is done."""
        assert self.process.stdin and self.process.stdout
        print(question, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


@contextlib.contextmanager
def running(*command: str, **options: Any) -> Iterator[Server]:
    """Run `command`, with a free port in place of {port}, until it serves."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    if "env" in options:
        options["env"] = options["env"] | {"GRADIO_SERVER_PORT": str(port)}
    arguments, pipe = [part.replace("{port}", str(port)) for part in command], subprocess.PIPE
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            arguments, stdin=pipe, stdout=pipe, stderr=log, text=True, **options
        )
        try:
            events = None
            while not events and process.poll() is None and time.perf_counter() < started + 300:
                time.sleep(0.05)
                with contextlib.suppress(OSError):
                    events = Visitor(port).events
            if not events:
                log.seek(0)
                raise SystemExit(f"The server did not start:\n{log.read()}")
            yield Server(process, started, port, events)
        finally:
            process.kill()
            process.wait()


def watched_lab(model: str, *more: str) -> contextlib.AbstractContextManager[Server]:
    """`more` is a second model, and then galleries that go first."""
    return running(sys.executable, "-m", "benchmarks.watched_server", model, "{port}", *more)


def lab(model: str) -> contextlib.AbstractContextManager[Server]:
    galleries = [f"--gallery={name}" for name in GALLERIES]
    return running(
        sys.executable, "app.py", f"--model={model}", "--port={port}", "--only", *galleries
    )


@contextlib.contextmanager
def baseline(model: str) -> Iterator[Server]:
    embedder = load_embedder(model)
    with tempfile.TemporaryDirectory() as scratch:
        vectors = Path(scratch) / "gallery.npy"
        np.save(vectors, indexes(embedder)[0].pictures)
        arguments = str(embedder.encoder.checkpoint.folder), str(vectors), "{port}"
        with running(sys.executable, "-m", "benchmarks.baseline", *arguments) as server:
            yield server
