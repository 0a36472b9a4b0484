"""A folder for each view, with all that belongs to it. docs/development.md shows how to add one."""

import importlib
from typing import Any

from clip_lab.views.common.view import View

# A topic in the page's top row -> a page in its second -> the folders of that page's views.
_FOLDERS = {
    "Search": {
        "Text": ["search"],
        "Picture": ["image"],
        "Match": ["match"],
        "Map": ["map"],
        "Towers": ["towers"],
    },
    "Recall": {
        "Curve": ["curve"],
        "Misses": ["misses"],
        "Shifts": ["shifts"],
        "Languages": ["languages"],
        "Two models": ["models"],
        "Example": ["turn", "cosines"],
    },
    "Probe": {
        "Chart": ["grid"],
        "Yours": ["own"],
        "Delete axis": ["axis"],
        "Labour": ["labour"],
        "Text": ["text"],
        "More": ["beyond"],
    },
    "Attack": {
        "Make": ["make", "pick"],
        "Defend": ["defend", "defences", "real"],
        "Smallest": ["smallest"],
        "Measure": ["measure"],
    },
    "My work": {
        "Journal": ["journal"],
        "My pictures": ["mine"],
    },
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
