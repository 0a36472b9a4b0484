"""A student's report, and their private, temporary gallery."""

import dataclasses
import functools
from typing import Any, ClassVar

import gradio as gr

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.experiments.recall import find_misses, measure_recall
from clip_lab.files import digest
from clip_lab.gallery.index import build_index
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.recipes import Recipe
from clip_lab.pictures import encoded, fitted, open_picture
from clip_lab.report.document import MISSES, Report
from clip_lab.ui import links, uploads
from clip_lab.ui.classroom import OWN_GALLERY
from clip_lab.ui.links import UPLOAD, Field, Settings
from clip_lab.ui.tabs.attack import AttackTab
from clip_lab.ui.tabs.base import Controls, Tab, Visit
from clip_lab.ui.tabs.probe import ProbeTab
from clip_lab.ui.tabs.recall import RecallTab
from clip_lab.ui.tabs.search import SearchTab

_RECIPE = Recipe(OWN_GALLERY, probe_only=False, argument="YOUR_FOLDER")
_KEPT_SIDE = 448


def _captions(value: Any, _name: str) -> tuple[str, ...]:
    if not isinstance(value, list) or len(value) > limits.OWN_PICTURES:
        raise LabError("The captions could not be read.")
    return tuple(links.text(most=limits.QUERY_CHARACTERS).parse(each, "caption") for each in value)


class MyWorkTab(Tab):
    id = "mine"
    title = "My work"
    fields: ClassVar[dict[str, Field]] = {
        # Both are commands: they are carried out, and not kept.
        "captions": Field((), _captions, in_link=False),
        "delete": Field(False, lambda value, _: value is True, in_link=False),
    }

    def build(self) -> Controls:
        label = f"A private gallery: add up to {limits.OWN_PICTURES} pictures"
        files = gr.File(label=label, file_count="multiple", elem_classes="files")
        return Controls({}, (), files, files.upload)

    def is_private(self, settings: Settings) -> bool:
        return True

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        own = visit.visitor.gallery
        if changes.get("delete"):
            visit.visitor.forget_uploads()
            for by_tab in (visit.visitor.settings, visit.visitor.ran):
                for tab in [tab for tab, each in by_tab.items() if links.is_private(each)]:
                    del by_tab[tab]
        elif own and changes.get("captions"):
            captioned = [
                dataclasses.replace(item, captions=(caption,) if caption else ())
                for item, caption in zip(own.items, changes["captions"], strict=False)
            ]
            _keep(visit, captioned + list(own.items[len(captioned) :]), [])
        return before

    def receive(self, payload: Any, visit: Visit) -> Settings:
        items = list(visit.visitor.gallery.items) if visit.visitor.gallery else []
        files = payload if isinstance(payload, list) else [payload]
        if len(items) + len(files) > limits.OWN_PICTURES:
            raise LabError(
                f"That would make {len(items) + len(files)} pictures; the limit is "
                f"{limits.OWN_PICTURES}. None was added."
            )
        skipped = []
        for number, file in enumerate(files):
            visit.progress("Reading your pictures", number, len(files))
            path = uploads.uploaded_file(file)
            try:
                small = encoded(fitted(open_picture(path), _KEPT_SIDE))
            except LabError as error:
                skipped.append(Skipped(path.name, str(error)))
                continue
            key, name = digest("bytes", small), path.name
            while any(item.id == name for item in items):  # phones call every photo image.jpg
                name += "+"
            if all(item.key != key for item in items):
                items.append(Item(name, key, functools.partial(open_picture, small)))
        if not items:
            raise LabError(" ".join(each.reason for each in skipped))
        _keep(visit, items, skipped)
        return {}

    def result(self, settings: Settings, visit: Visit) -> str:
        own = visit.visitor.gallery
        recall = measure_recall(visit.embedder, own) if own and own.captions else None
        report = _report(visit)
        return visit.render(
            "my_work.html", own=own, recall=recall, report=report, files=report.files()
        )


def _keep(visit: Visit, items: list[Item], skipped: list[Skipped]) -> None:
    collection = Collection(_RECIPE, items, skipped)
    visit.visitor.gallery = build_index(visit.embedder, collection, visit.progress)


def _report(visit: Visit) -> Report:
    """The visitor's last result in each tab, computed again in float32."""
    ran, exact = visit.visitor.ran, visit.room.embedder(visit.progress, fast=False)
    parts: dict[str, Any] = {}
    settings = ran.get(RecallTab.id) or ran.get(SearchTab.id)
    if settings and (index := visit.ready_index(settings["gallery"])) and index.captions:
        size = min(settings.get("size") or len(index.items), len(index.items))
        parts["recall"] = measure_recall(exact, index, size, settings.get("seed", 0))
        parts["misses"] = find_misses(exact, index, MISSES)
    if (settings := ran.get(ProbeTab.id)) and settings["by"]:
        parts["probe"] = ProbeTab().probe(settings | {"view": "grid"}, visit)
    if settings := ran.get(AttackTab.id):
        is_upload = settings["picture"] == UPLOAD
        if visit.ready_index(settings["gallery"]) and (
            not is_upload or AttackTab.id in visit.visitor.uploads
        ):
            parts["attack"] = AttackTab().attack(settings, visit, exact)
            parts["attacked_id"] = "" if is_upload else settings["picture"]
    return Report(visit.room.plan, exact.encoder.checkpoint.argument, **parts)
