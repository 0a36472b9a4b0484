"""Every view on 100,000 SYNTHETIC shard items, and on a Parquet file of one large row group."""

import io
import os
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from benchmarks import servers
from benchmarks.material import new_text
from benchmarks.servers import Server
from clip_lab.files import cache_dir
from clip_lab.measures.ranking import unit
from clip_lab.model.embedder import key_of
from clip_lab.model.encoder import load_encoder
from clip_lab.model.store import VectorFile
from clip_lab.reading.pictures import file_key
from clip_lab.views import VIEWS

_DIMENSIONS = 768
_EMBED_ANEW = {"shifts", "measure", "defences", "real", "languages", "models", "smallest"}


def run(model: str) -> None:
    for count, side in ((100_000, 8), (4000, 240)):
        with (
            tempfile.TemporaryDirectory() as scratch,
            mock.patch.dict(os.environ, CLIP_LAB_CACHE=scratch),
        ):
            file = Path(scratch) / "synthetic" / "0.parquet"
            _write(model, file, count, side)
            print(f"{count:,} pictures in one row group of {file.stat().st_size / 1e6:.0f} MB")
            options = f"--model={model}", "--port={port}", "--only", f"--gallery={file.parent}"
            with servers.running(sys.executable, "app.py", *options, "--no-fast") as server:
                _visit(server)


def _write(model: str, file: Path, count: int, side: int) -> None:
    random, model_id = np.random.default_rng(0), load_encoder(model).checkpoint.id

    def noise() -> bytes:
        pixels = random.integers(0, 256, (side, side, 3), np.uint8)
        Image.fromarray(pixels).save(content := io.BytesIO(), "JPEG", quality=90)
        return content.getvalue()

    files, texts = [noise() for _ in range(count)], [f"noise number {n}" for n in range(count)]
    genders = random.choice(["female", "male"], count)
    file.parent.mkdir()
    pq.write_table(pa.table({"caption": texts, "gender": genders, "jpg": files}), file)
    pictures, errors = random.standard_normal((2, count, _DIMENSIONS), np.float32)
    vectors = *unit(pictures), *unit(unit(pictures) + 0.2 * errors)
    store = VectorFile(cache_dir() / "vectors-v1" / f"{model_id}.vectors", model_id)
    store.append(dict(zip([*map(file_key, files), *map(key_of, texts)], vectors, strict=True)))


def _visit(server: Server) -> None:
    server.visitor().tap("search", query=new_text())
    print(f"  the first search after {time.perf_counter() - server.started:.0f} s", flush=True)
    while b"data-may-change" in server.visitor().get("/page/status"):
        time.sleep(1)
    seconds = {}
    for name, view in VIEWS.items():
        if (part := name.partition("/")[2]) not in _EMBED_ANEW and name != "added":
            visitor, started = server.visitor(), time.perf_counter()
            try:
                visitor.load_thumbnails(visitor.tap(view.tab, part))
            except RuntimeError as error:
                print(f"  {name}: {str(error)[-150:]}")
            seconds[name] = time.perf_counter() - started
    started = time.perf_counter()
    server.visitor().tap("search", query=new_text())
    slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:5]
    print(
        f"  a new search {time.perf_counter() - started:.2f} s; of {len(seconds)} views the median "
        f"takes {np.median(list(seconds.values())):.2f} s, and the slowest "
        f"{', '.join(f'{name} {seconds[name]:.1f} s' for name in slowest)}; "
        f"peak {server.peak_gigabytes:.2f} GB",
        flush=True,
    )
