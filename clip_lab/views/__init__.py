"""A folder for each view, with all that belongs to it. docs/development.md shows how to add one."""

import importlib
from typing import Any

from clip_lab.views.common.view import View

# A topic in the page's top row -> a page in its second -> the folders of that page's views.
# A page opens on its first view, and links to the others under "Go further".
_FOLDERS = {
    "Start": {"Start": ["start"]},
    "Search": {
        "Search": ["search", "image"],
        "Match": ["match"],
        "The space": ["towers", "map"],
    },
    "Recall": {
        "How often": ["curve", "misses", "calibration", "models"],
        "By hand": ["turn", "cosines"],
        "Under shift": ["shifts", "languages"],
    },
    "Probe": {
        "Who is found": ["grid", "own", "labour", "beyond"],
        "The cause": ["cause", "text"],
        "Fixes": ["axis"],
    },
    "Attack": {
        "Fool it": ["make", "pick", "smallest"],
        "Defend it": ["defend"],
        "How often": ["measure", "defences", "real"],
    },
    "More": {"More": ["added"]},
    "Lessons": {"Lessons": ["lessons"]},
    "My work": {"Journal": ["journal"], "My pictures": ["mine"]},
}


def _views_in(folders: list[str]) -> list[View[Any]]:
    return [
        view for name in folders for view in importlib.import_module(f".{name}", __name__).VIEWS
    ]


TOPICS = {
    topic: {page: _views_in(folders) for page, folders in pages.items()}
    for topic, pages in _FOLDERS.items()
}
VIEWS = {view.key: view for pages in TOPICS.values() for views in pages.values() for view in views}
