"""What is asked of glibc has its effect, by glibc's own account."""

import platform
import subprocess
import sys

import pytest

_EIGHT_THREADS = """
import ctypes, threading
from clip_lab import allocator
{request}
all_hold_memory = threading.Barrier(8)
threads = [
    threading.Thread(target=lambda: (bytearray(10_000), all_hold_memory.wait())) for _ in range(8)
]
for step in (threading.Thread.start, threading.Thread.join):
    for thread in threads:
        step(thread)
ctypes.CDLL("libc.so.6").malloc_stats()
"""


def heaps_after(request):
    command = [sys.executable, "-c", _EIGHT_THREADS.format(request=request)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr.count("Arena")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are not asked")
def test_threads_share_two_heaps():
    assert heaps_after("allocator.share_two_heaps()") == 2 < heaps_after("")
