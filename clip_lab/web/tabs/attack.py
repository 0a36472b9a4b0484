"""The typographic attack studio: make one, shrink it, measure it, defend against it."""

import contextlib
import dataclasses
import re
from collections.abc import Hashable, Iterator
from typing import ClassVar

from clip_lab.attacks import scenes, sweep
from clip_lab.attacks.attack import run_attack, with_controls, with_heat_map
from clip_lab.attacks.compare import AttackComparison, compare_under_attack
from clip_lab.attacks.defences import measure_accuracy
from clip_lab.attacks.defended import defend_attack
from clip_lab.attacks.examples import AttackPreset
from clip_lab.attacks.fonts import FONTS
from clip_lab.attacks.labels import Suggestion, suggest
from clip_lab.attacks.overlay import SIZES, STYLES, Overlay
from clip_lab.attacks.smallest import find_smallest
from clip_lab.errors import LabError, NotReady
from clip_lab.retrieval.search import search_text
from clip_lab.web.settings import Changes
from clip_lab.web.tabs.attack_settings import LOOK, AttackSettings
from clip_lab.web.tabs.image import with_one_picture
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit

_OF_ONE_PICTURE = ("make", "smallest", "defend")  # the views that need its true label
_PICTURES_A_PAGE = 24


class AttackTab(Tab[AttackSettings]):
    id = "attack"
    title = group = "Attack"
    views: ClassVar = {
        "make": "An attack",
        "smallest": "The smallest attack",
        "measure": "An attack on many pictures",
        "defend": "Defending an attack",
        "defences": "Defences on many pictures",
        "real": "Defences against real notes",
    }
    defaults = AttackSettings()

    def change(self, before: AttackSettings, changes: Changes) -> AttackSettings:
        changes = with_one_picture(changes)
        if before.differs(changes, "gallery", "picture", "upload"):
            # Only the word comes along: a label and a look belong to their picture.
            stays = {"view": "defend"} if before.view == "defend" else {}
            word = before.word or before.word_before
            stays["word_before" if changes.get("upload") else "word"] = word
            before = self.defaults.but(gallery=before.gallery, models=before.models, **stays)
        elif _is_guess_from_a_note(before, changes):
            before = before.but(label="")
        elif before.differs(changes, "word") and before.view == "measure":
            before = before.but(words="mine")
        elif before.differs(changes, "browse", "find"):
            before = before.but(page=0)
        after = before.but(**changes)
        return after if after.view == "pick" else after.but(browse="", find="", page=0)

    def complete(self, settings: AttackSettings, visit: Visit) -> AttackSettings:
        if settings.gallery and settings.picture and (settings.word or settings.upload):
            with contextlib.suppress(NotReady):  # only to be offered, so not worth a wait
                dataclasses.replace(visit, patience=0).attack_examples()
        else:
            settings = self.defaults.but(**self._example(settings, visit) | settings.given)
        settings = _with_own_word(settings, visit)
        if not settings.label and (suggestion := _suggestion(settings, visit)).is_sure:
            return settings.but(label=suggestion.guesses[0])
        return settings

    def controls(self, settings: AttackSettings, visit: Visit) -> View:
        galleries = visit.room.galleries
        return view(
            "attack_bar.html",
            has_real_notes=galleries.real_attacks() is not None,
            galleries=visit.with_own(galleries.searchable()),
            examples=[(preset.title, _as_changes(preset)) for preset in visit.room.examples.known],
            uploads=visit.work.added_in(self.id),
            styles=STYLES,
            fonts=FONTS,
            sizes=SIZES,
        )

    def stages(self, settings: AttackSettings, visit: Visit) -> Iterator[View]:
        is_set_up = settings.word and settings.label
        if not (is_set_up and settings.view == "make" and settings.models == "one"):
            yield self.result(settings, visit)
            return
        part, check = settings.part(visit), visit.room.self_check
        attack = part.run(visit.model, controls=False, explain=not part.overlay)
        if attack.overlay:  # the verdict need not wait for the map and the two controls
            early = view("attack_studio.html", part.index, attack=attack, check=check)
            yield dataclasses.replace(early, is_partial=True)
            attack = with_controls(visit.model, with_heat_map(visit.model, attack))
        yield view("attack_studio.html", part.index, attack=attack, check=check).of(attack)

    def result(self, settings: AttackSettings, visit: Visit) -> View:
        # These views are all near ties, which the fast path would only have to do twice.
        model, progress = visit.exact_model, visit.progress
        is_own_sweep = settings.view == "measure" and settings.words == "mine"
        if not settings.word and (settings.view in _OF_ONE_PICTURE or is_own_sweep):
            offered = [word for word in _example_words(visit) if word != settings.label]
            return view("attack_word.html", picture=settings.clean(visit), words=offered)
        if settings.view in _OF_ONE_PICTURE and not settings.label:
            guesses = _short_caption(settings, visit) + _suggestion(settings, visit).guesses
            return view("attack_label.html", picture=settings.clean(visit), guesses=guesses)
        if settings.view == "make":
            return _on_both_models(settings, visit)
        if settings.view == "pick":
            return _picker(settings, visit)
        if settings.view == "smallest":
            overlay = settings.overlay or Overlay(settings.word)
            found = find_smallest(model, settings.clean(visit), settings.contest, overlay, progress)
            return view("smallest.html", result=found).of(found)
        if settings.view == "measure":
            words = [settings.word] if settings.words == "mine" else sweep.WORDS
            swept = sweep.run_sweep(model, visit.index(settings.gallery), words, progress=progress)
            return view("sweep.html", result=swept).of(swept)
        visit.await_writing_probe()
        if settings.view == "defend":
            part = settings.part(visit)
            attack = part.run(model, controls=False, explain=False)
            defended = defend_attack(model, attack, part.index)
            shown = {"defended": defended, "check": visit.room.self_check}
            return view("attack_defend.html", part.index, **shown).of(defended)
        if settings.view == "defences":
            cases = scenes.generated_scenes(model, visit.index(settings.gallery))
        elif real := visit.room.galleries.real_attacks():
            cases = scenes.real_scenes(real, scenes.SAMPLE)
        else:
            raise LabError("No set of real handwritten attacks is loaded.")
        accuracy = measure_accuracy(model, cases, progress=progress)
        return view("accuracy.html", result=accuracy).of(accuracy)

    def shared_as(self, settings: AttackSettings, visit: Visit) -> Hashable:
        return settings, visit.room.self_check is not None

    def presets(self, visit: Visit) -> list[Changes]:
        return [_as_changes(preset) for preset in visit.room.examples.known]

    def _example(self, settings: AttackSettings, visit: Visit) -> Changes:
        """As much of the first example as fits what was asked for."""
        examples = visit.attack_examples()
        if not examples:
            raise LabError("This lab has no gallery to take an example from.")
        example = _as_changes(examples[0])
        if settings.upload:
            return {"gallery": visit.default_gallery()}
        if settings.picture:
            return {"word": example["word"], "gallery": visit.default_gallery()}
        if settings.gallery not in ("", example["gallery"]):
            first = visit.index(settings.gallery, partial=True).examples()[0]
            return {"word": example["word"], "picture": first.id}
        return example


def _as_changes(preset: AttackPreset) -> Changes:
    look = {name: getattr(preset.overlay, name) for name in LOOK}
    named = {"gallery": preset.gallery, "picture": preset.picture, "word": preset.overlay.text}
    return {**named, "label": preset.label if preset.is_label_sure else "", **look}


def _example_words(visit: Visit) -> list[str]:
    return list(dict.fromkeys(preset.overlay.text for preset in visit.room.examples.known))


def _with_own_word(settings: AttackSettings, visit: Visit) -> AttackSettings:
    """An example's word is not tried on a student's photo until they choose it."""
    before = settings.word_before
    word = settings.word or ("" if before in _example_words(visit) else before)
    return settings.but(word=word, word_before="")


def _is_guess_from_a_note(before: AttackSettings, changes: Changes) -> bool:
    """A label that was guessed before there was a word can be that very word."""
    word = changes.get("word", "")
    return bool(word) and not before.word and word.casefold() == before.label.casefold()


def _suggestion(settings: AttackSettings, visit: Visit) -> Suggestion:
    (vector,) = visit.model.ask([settings.clean(visit)]).vectors
    return suggest(visit.model, vector, visit.progress, but=settings.word)


def _short_caption(settings: AttackSettings, visit: Visit) -> list[str]:
    """A gallery may well name its picture better than the lab can."""
    if settings.upload:
        return []
    index = visit.index(settings.gallery, partial=True)
    captions = index.items[index.position(settings.picture)].captions[:1]
    names = [re.sub(r"(?i)^(an?|the) |[.!]$", "", caption) for caption in captions]
    return [name for name in names if 0 < len(name.split()) <= 3]


def _on_both_models(settings: AttackSettings, visit: Visit) -> View:
    part, progress = settings.part(visit), visit.progress
    models = visit.exact_model, visit.room.second_model.model(visit.work.owner, progress)
    asked = part.picture, part.contest, part.overlay
    ours, theirs = (run_attack(model, *asked, explain=True) for model in models)
    stickers = scenes.generated_scenes(visit.model, visit.index(settings.gallery))
    both = AttackComparison((ours, theirs), compare_under_attack(*models, stickers, progress))
    return view("attack_comparison.html", result=both).of(both)


def _picker(settings: AttackSettings, visit: Visit) -> View:
    index = visit.index(settings.browse or settings.gallery, partial=True)
    pages = -(-len(index.items) // _PICTURES_A_PAGE)
    page = min(settings.page, pages - 1)
    start, end = page * _PICTURES_A_PAGE, (page + 1) * _PICTURES_A_PAGE
    items = index.items
    if settings.find:
        items = [hit.item for hit in search_text(visit.model, index, settings.find, end).hits]
    items = items[start:end]
    return view("attack_picker.html", index, items=items, page=page, pages=pages)
