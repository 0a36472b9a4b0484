"""The lab's server, whose indexing pauses after two batches until `go` appears in its cache."""

import itertools
import sys
import threading
import time

from clip_lab.cli import main
from clip_lab.files import cache_dir
from clip_lab.model.encoder import Encoder

batch, batches = Encoder.batch, itertools.count()


def held(*arguments):
    if threading.current_thread().name == "prepare" and next(batches) >= 2:
        while not (cache_dir() / "go").exists():
            time.sleep(0.05)
    return batch(*arguments)


Encoder.batch = held
main(["serve", *sys.argv[1:]])
