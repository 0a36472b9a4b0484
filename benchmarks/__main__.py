"""python -m benchmarks [NAME]...: each measurement, beside its baseline from the same run."""

import argparse
import os
import platform
import re
from pathlib import Path

from benchmarks import (
    attacks,
    class_token,
    classroom,
    fidelity,
    first_start,
    game,
    grading,
    large,
    large_page,
    live,
    memory,
    million,
    opening,
    photos,
    single,
)
from clip_lab.model.hardware import usable_cores

_NEED_PHOTOS = (
    "fidelity",
    "maps",
    "defences",
    "reading",
    "hidden-search",
    "memory",
    "round",
    "first-start",
)


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    flags = [flag for flag in ("avx2", "avx512f", "avx512_vnni") if flag in text.split()]
    return f"{name[1] if name else platform.processor()} ({', '.join(flags)})"


def main() -> None:
    arguments: argparse.Namespace
    benchmarks = {
        "single": lambda: single.run(arguments.model),
        "map-cost": lambda: single.map_cost(arguments.model),
        "clip": single.run_random_clip,
        "crowd": lambda: classroom.crowd(arguments.model),
        "opening": lambda: opening.run(arguments.model),
        "photos": lambda: photos.run(arguments.model),
        "huge": lambda: photos.huge(arguments.model),
        "restart": lambda: classroom.restart(arguments.model),
        "large": lambda: large.run(arguments.model),
        "million": lambda: million.run(arguments.model),
        "fidelity": lambda: fidelity.run(arguments.model, arguments.data / "flickr8k"),
        "maps": lambda: attacks.heat_maps(arguments.model, arguments.data),
        "search-maps": lambda: attacks.search_maps(arguments.model),
        "defences": lambda: attacks.defences(arguments.model, arguments.data),
        "reading": lambda: attacks.reading(arguments.model, arguments.data),
        "hidden-search": lambda: attacks.search_cost(arguments.model, arguments.data),
        "class-token": class_token.run,
        "live": lambda: live.run(arguments.model),
        "round": lambda: game.run(arguments.model, arguments.data / "flickr8k"),
        "first-start": lambda: first_start.run(arguments.data),
        "large-page": lambda: large_page.run(arguments.model),
        "grade": lambda: grading.run(arguments.model),
        "memory": lambda: memory.run(arguments.model, arguments.data, arguments.minutes),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    parser.add_argument("--model", default="siglip")
    parser.add_argument("--minutes", type=float, default=30, help="the length of the memory run")
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("CLIP_LAB_DATA", "../shared/data")
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(benchmarks):
        parser.error(f"there is no benchmark {min(unknown)}")
    print(f"{processor()}, {usable_cores()} cores, model {arguments.model}")
    for name in arguments.names or benchmarks:
        print(f"\n== {name}", flush=True)
        if name in _NEED_PHOTOS and not arguments.data.is_dir():
            print(f"skipped: there is no {arguments.data}; see --data")
        else:
            benchmarks[name]()


if __name__ == "__main__":
    main()
