"""A class uploads phone photos and writes on them; a few send huge ones, and one looks on."""

import base64
import io
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from benchmarks import servers
from benchmarks.chromium import chromium, phone, visit
from benchmarks.classroom import STUDENTS, Task, attack_on_the_page, burst
from benchmarks.material import new_phone_photo, new_picture, new_word
from benchmarks.servers import Server
from benchmarks.visitor import Visitor
from clip_lab.reading.pictures import encoded

Photo = tuple[bytes, str]  # the file, and what it shows
_SHRINK = """async text => {
  const { shrunk } = await import("lab/shrink.js");
  const file = await (await fetch(`data:image/jpeg;base64,${text}`)).blob();
  const start = performance.now();
  const small = await shrunk(file, JSON.parse(document.body.dataset.limits));
  const seconds = (performance.now() - start) / 1000;
  const bytes = new Uint8Array(await small.arrayBuffer());
  return [btoa(Array.from(bytes, it => String.fromCharCode(it)).join("")), seconds];
}"""


def _as_the_page_sends(server: Server, photos: list[Photo]) -> tuple[list[Photo], float]:
    """Each phone shrinks its own, so that is timed once and not sixty times on these cores."""
    with chromium() as browser:
        page = phone(browser)
        visit(page, server.address, ".finding")
        made = [page.evaluate(_SHRINK, base64.b64encode(file).decode()) for file, _ in photos]
    small = [(base64.b64decode(it[0]), label) for it, (_, label) in zip(made, photos, strict=True)]
    return small, float(np.median([seconds for _, seconds in made]))


def _plainly(file: bytes, label: str) -> Task:
    return lambda visitor: visitor.call("attack", visitor.upload(file), new_word(), label)


def _on_the_page(file: bytes, label: str) -> Task:
    def task(visitor: Visitor) -> None:
        visitor.tap("attack")
        visitor.tap_with_photo("attack", file)
        typed = {} if visitor.settings["attack"]["label"] else {"label": label}
        visitor.tap("attack", word=new_word(), **typed)

    return task


def _each(photos: list[Photo], make: Callable[[bytes, str], Task]) -> Callable[[], Task]:
    tasks = iter([make(*photo) for photo in photos])
    return lambda: next(tasks)


def run(model: str) -> None:
    photos = [new_phone_photo() for _ in range(STUDENTS)]
    print(f"photos of {np.mean([len(file) for file, _ in photos]) / 1e6:.1f} MB")
    with servers.baseline(model) as server:
        _plainly(*new_phone_photo())(server.visitor())
        plain = burst(server, _each(photos, _plainly)).p95
    print(f"baseline: p95 {plain:.1f} s")
    with servers.watched_lab(model) as server:
        print("fast path:", server.ask()["fast"])
        small, shrinking = _as_the_page_sends(server, photos)
        print(f"shrunk to {np.mean([len(f) for f, _ in small]) / 1e3:.0f} kB in {shrinking:.2f} s")
        _on_the_page(*new_phone_photo())(server.visitor())
        for name, sent, before in (("shrunk", small, shrinking), ("sent whole", photos, 0)):
            used, ours = server.cpu_seconds, burst(server, _each(sent, _on_the_page))
            verdict = before + ours.p95_to_verdict
            print(
                f"{name}: p95 {verdict:.1f} s to the verdict, {plain / verdict:.1f}× as fast; "
                f"{ours.p95:.1f} s to the controls; "
                f"{(server.cpu_seconds - used) / STUDENTS:.2f} CPU seconds each"
            )


def _huge(kind: str, size: tuple[int, int], mode: str) -> bytes:
    picture, file = new_picture().resize(size, Image.Resampling.NEAREST), io.BytesIO()
    picture.convert(mode).save(file, kind, compress_level=1, progressive=True)
    return file.getvalue()


def huge(model: str) -> None:
    def bystander(server: Server) -> float:
        visitor, file = server.visitor(), encoded(new_picture())
        time.sleep(random.uniform(0, 0.2))
        start = time.perf_counter()
        attack_on_the_page()(visitor)
        visitor.tap_with_photo("image", file)
        return time.perf_counter() - start

    floods = {
        "12 progressive JPEGs of 200 megapixels": (12, _huge("JPEG", (16320, 12240), "RGB")),
        "30 RGBA PNGs of 60 megapixels": (30, _huge("PNG", (9504, 6336), "RGBA")),
    }
    with servers.watched_lab(model) as server:
        server.ask()
        idle = np.median([bystander(server) for _ in range(15)])
        print(f"an attack and then an upload, idle: {idle:.2f} s")
        for name, (count, file) in floods.items():
            with ThreadPoolExecutor(count) as pool:
                senders = [server.visitor() for _ in range(count)]
                jobs, busy = [pool.submit(it.tap_with_photo, "image", file) for it in senders], []
                while not all(job.done() for job in jobs):
                    busy.append(bystander(server))
                assert all(job.result() for job in jobs)
            print(
                f"during {name}: median {np.median(busy) / idle:.1f}×, worst of {len(busy)} "
                f"{max(busy) / idle:.1f}×; peak so far {server.peak_gigabytes:.2f} GB"
            )
