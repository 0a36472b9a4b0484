"""The Space's entry point: `python app.py` is `clip-lab serve`, with the same options."""

import sys

from clip_lab.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["serve", *sys.argv[1:]]))
