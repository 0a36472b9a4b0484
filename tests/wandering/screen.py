"""One look at the page, as plain values."""

import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from clip_lab.views import TOPICS

FIRST_VIEWS = {
    "map": "pictures",
    "probe": "grid",
    "attack": "make",
    "recall": "curve",
    "toy": "turn",
}
INPUTS = ("box", "number", "select", "slider")
OWN_GALLERY = "my pictures"
NO_VERDICT = re.compile(r"Content note|Not scored yet|Caption your|Type .*in the box")


def page_of(view):
    """The views that are on one page with it. The page's link leads to the first."""
    pages = (
        [(it.tab, it.name) for it in views] for topic in TOPICS.values() for views in topic.values()
    )
    return next((page for page in pages if view in page), [view])


def parameters(link):
    return {name: value for name, value in parse_qsl(urlsplit(link).query) if name != "join"}


def view_named(settings):
    tab = settings.get("tab", "")
    return tab, settings.get("view") or FIRST_VIEWS.get(tab, "")


@dataclass
class Control:
    number: int
    kind: str  # "tab", "chip", "caption", one of INPUTS, or a button's command
    title: str  # of an input, its field
    changes: dict
    value: str
    options: list
    example: str
    handle: str  # of the upload that it is about
    is_on: bool

    @property
    def leads_away(self):
        return self.kind == "tab" or bool({"tab", "view"} & self.changes.keys())

    @property
    def settings(self):
        """What a chip sets, apart from where it leads."""
        return {name: value for name, value in self.changes.items() if name not in ("tab", "view")}

    def leads_to(self, view, tab_now):
        tab, name = view
        is_named = self.changes.get("view", name) == name
        return self.leads_away and self.changes.get("tab", tab_now) == tab and is_named

    def __str__(self):
        return f"{self.kind} “{self.title}” {json.dumps(self.changes) * bool(self.changes)}".strip()


@dataclass
class Screen:
    address: str
    controls: list
    finding: str
    pictures: list
    complaints: list
    shared: str  # the link that Share shows
    sent: str  # what the class says that it has received
    can_go_back: bool
    records: dict  # IndexedDB's

    @classmethod
    def read(cls, text):
        parts = json.loads(text)
        return cls(**parts | {"controls": [Control(**each) for each in parts["controls"]]})

    def all(self, *kinds):
        return [each for each in self.controls if each.kind in kinds]

    @property
    def link(self):
        return parameters(self.address)

    @property
    def view(self):
        return view_named(self.link)

    @property
    def tab(self):
        return self.view[0]

    @property
    def topic(self):
        return next((each.title for each in self.all("tab") if each.is_on), "")

    @property
    def inputs(self):
        """Where a box and a list set the same field, the box speaks for it."""
        return {each.title: each for kind in reversed(INPUTS) for each in self.all(kind)}

    @property
    def values(self):
        captions = {each.title: each.value for each in self.all("caption")}
        return {name: each.value.strip() for name, each in self.inputs.items()} | captions

    @property
    def verdict(self):
        return "" if NO_VERDICT.search(self.finding) else self.finding

    @property
    def is_private(self):
        is_named = {"(upload)", OWN_GALLERY} & {*self.link.values()}
        is_resumed = any(each.is_on for each in self.all("resume"))
        return bool(is_named) or is_resumed or self.tab in ("mine", "journal")

    @property
    def entries(self):
        return {key: each for key, each in self.records.items() if key.startswith("entry/")}

    @property
    def uploads(self):
        """Their names, by handle."""
        records = [each for key, each in self.records.items() if key.startswith("upload/")]
        return {each["handle"]: each["name"] for each in records}
