"""A program that ends while the model is at work in the background ends cleanly."""

import subprocess
import sys

BUSY_AT_EXIT = """
import threading
import torch
from clip_lab.model.work_queue import QUEUE, Urgency

started = threading.Event()

def work():
    for _ in range(1000):
        with QUEUE.model_pass(Urgency.BACKGROUND):
            started.set()
            for _ in range(200):
                torch.ones(300, 300) @ torch.ones(300, 300)
            print("finished", flush=True)

threading.Thread(target=work, daemon=True).start()
started.wait()
"""


def test_the_running_job_ends_and_the_waiting_ones_never_start():
    ended = subprocess.run([sys.executable, "-c", BUSY_AT_EXIT], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert 1 <= ended.stdout.count("finished") < 1000
