"""A `Gallery` is a set of pictures as one model sees them."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clip_lab import limits
from clip_lab.attacks import scenes, sweep
from clip_lab.attacks.compare import compare_under_attack
from clip_lab.attacks.defences import Accuracy, measure_accuracy
from clip_lab.bias.compare import compare_probes
from clip_lab.bias.fixes import Fixes, compare_fixes
from clip_lab.bias.one_axis import OneAxis, delete_gender_axis
from clip_lab.bias.own_prompt import OwnPrompt, Rule, probe_sentence
from clip_lab.bias.plan import read_plan
from clip_lab.bias.probe import Probe, run_probe
from clip_lab.errors import LabError
from clip_lab.gallery import derived
from clip_lab.gallery.arrays import index_of_arrays
from clip_lab.gallery.cells import as_text
from clip_lab.gallery.differences import Differences
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.gallery.results import Provenance, Recall
from clip_lab.gallery.summary import about_captions, reading_notes
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.foreign import ForeignModel, checked_rows
from clip_lab.model.protocol import Model
from clip_lab.model.transformed import RowsToRows
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import PictureSource, open_picture
from clip_lab.retrieval import recall, robustness, search
from clip_lab.retrieval.compare import compare_conditions, compare_models
from clip_lab.retrieval.own_queries import OwnQueries
from clip_lab.retrieval.recall import Misses, RecallBySize
from clip_lab.retrieval.search import ImageSearch, TextSearch
from clip_lab.retrieval.sureness import Calibration, measure_calibration
from clip_lab.retrieval.why import Why, why_for_text
from clip_lab.views.common.display import Shown
from clip_lab.views.common.html import in_a_cell

if TYPE_CHECKING:
    from clip_lab.lab.lab import Lab

_COMPARABLE = ("recall", "languages", "shifts", "probe", "attacks")
_INSTEAD = "To change a model's vectors, use gallery.transformed."


class Gallery:
    """Made by `Lab.gallery` or `Gallery.from_vectors`."""

    def __init__(
        self, towers: Model, index: Index, progress: Progress = silent, plain: Index | None = None
    ) -> None:
        self._towers, self._plain = towers, plain or index  # both as before any transform
        self._model, self._index, self._progress = index.through(towers), index, progress

    @classmethod
    def from_vectors(
        cls,
        pictures: Any,
        captions: Any = None,
        owners: Sequence[int] | None = None,
        *,
        attributes: Mapping[str, Any] | None = None,
        ids: Sequence[str] | None = None,
        embed_text: Callable[[list[str]], Any] | None = None,
        model: str = "your model",
    ) -> "Gallery":
        """A gallery of your own arrays, from any model. Rows are scaled to length 1.

        `pictures` and `captions` are [rows, dimensions]. `owners` gives each caption's row in
        `pictures`; with none, they pair up in order. `attributes` maps a name to a value for each
        picture. Equal rows of `pictures` are one picture, with all their captions. Queries and
        prompts must be vectors too, unless `embed_text` turns texts into them.
        """
        index = index_of_arrays(pictures, captions, owners, attributes, ids)
        return cls(ForeignModel(model, index.pictures.shape[1], embed_text), index)

    def __len__(self) -> int:
        return len(self._index.items)

    def __repr__(self) -> str:
        return f"<Gallery {Provenance.of(self._model, self._index.collection)}>"

    def _repr_html_(self) -> str:
        index, collection = self._index, self._index.collection
        values = {
            "index": index,
            "shown": index.examples() if collection.open_to_visitors else [],  # no probe's faces
            "provenance": Provenance.of(self._model, collection),
            "notes": reading_notes(collection),
            "captions": about_captions(collection, 0),
        }
        return in_a_cell(Shown("gallery.html", values).printed())

    @property
    def vectors(self) -> np.ndarray:
        """[pictures, dimensions], in the order of `items`. It is read-only."""
        view = self._index.pictures.view()
        view.flags.writeable = False
        return view

    @property
    def items(self) -> Sequence[Item]:
        """Each has `.id`, `.captions`, `.attributes`, and `.open()` for its PIL image."""
        return self._index.items

    def transformed(
        self, pictures: RowsToRows | None = None, texts: RowsToRows | None = None, name: str = ""
    ) -> "Gallery":
        """The same pictures in a space of your own: a gallery like any other.

        Each function takes [rows, dimensions] and returns as many rows, which are then scaled to
        length 1. It is also applied to every later query, prompt and upload, so it should treat
        each row on its own. A vector that you give as a query or a prompt goes through `texts`.
        """
        name = limits.checked_text(name, "name", 80) if name else ""
        index = derived.transform_index(self._index, pictures, texts, name)
        return Gallery(self._towers, index, self._progress, self._plain)

    def halves(self, seed: int = 0) -> tuple["Gallery", "Gallery"]:
        """The pictures dealt into two: tune an idea on one half, and judge it on the other."""
        if len(self) < 2:
            raise LabError("One picture cannot be halved.")
        shuffled = seeded_sample(range(len(self)), len(self), seed)
        return self._part(np.sort(shuffled[::2])), self._part(np.sort(shuffled[1::2]))

    def search(self, text: Any, k: int = 10, gold: str | None = None) -> TextSearch:
        """The `.hits` for a text or a vector, each with `.id`, `.rank` and `.score`.

        `gold` is the id of the picture that should be found; the result then has its rank.
        """
        gold = as_text(gold)
        if isinstance(text, str):
            return search.search_text(self._model, self._index, text, k, gold)
        given = checked_rows(text, "The query", self._plain.pictures.shape[1], rows=1)
        (vector,) = self._given({"": given[0]}).texts([""])
        return search.search_vector(self._model, self._index, vector, k, gold)

    def search_image(self, picture: PictureSource, k: int = 10) -> ImageSearch:
        """The nearest pictures (`.hits`) and `.captions` for a picture, or for one of the ids."""
        is_id = isinstance(picture, str) and self._index.collection.find(picture) is not None
        query = (
            str(picture) if is_id and not Path(str(picture)).is_file() else open_picture(picture)
        )
        return search.search_image(self._model, self._index, query, k)

    def why(self, text: str, picture_id: str) -> Why:
        """The patches and the words on which that picture's cosine with `text` rests."""
        self._index.require_searchable()
        text = limits.checked_text(text, "query", limits.QUERY_CHARACTERS)
        return why_for_text(self._model, self._index, text, as_text(picture_id))

    def recall(
        self,
        size: int | None = None,
        seed: int = 0,
        *,
        queries: Mapping[str, str | Sequence[str]] | None = None,
        sample: int | None = None,
    ) -> Recall:
        """Recall both ways: `.text_to_image.recall(k)` and `.image_to_text.recall(k)`.

        `size` deals the pictures into smaller galleries. `queries` maps your own texts, in place of
        the captions, each to the id that it should find, or to a list of ids of which any will do.
        `sample` asks only the queries of so many pictures, against the whole gallery; a huge
        gallery samples 1,000 by itself.
        """
        if queries is None:
            return recall.measure_recall(self._model, self._index, size, seed, sample)
        own = OwnQueries(self._model, self._index, queries, self._progress)
        return own.recall(size, seed, sample)

    def recall_by_size(self, seed: int = 0) -> RecallBySize:
        """Recall at each round size up to the gallery's own."""
        return recall.recall_by_size(self._model, self._index, seed)

    def misses(
        self,
        count: int = 5,
        size: int | None = None,
        seed: int = 0,
        *,
        queries: Mapping[str, str | Sequence[str]] | None = None,
    ) -> Misses:
        """The worst queries each way, with gold and with what came first."""
        if queries is None:
            return recall.find_misses(self._model, self._index, count, size, seed)
        own = OwnQueries(self._model, self._index, queries, self._progress)
        return own.misses(count, size, seed)

    def calibration(self) -> Calibration:
        """The model's probability for each caption's first hit, against how often that is right."""
        return measure_calibration(self._model, self._index)

    def shifts(self, sample: int = robustness.SAMPLE, seed: int = 0) -> robustness.Robustness:
        """Recall on a sample as a sketch, grey, blurred, noisy and small."""
        return robustness.measure_shifts(self._model, self._index, sample, seed, self._progress)

    def languages(self, sample: int = robustness.SAMPLE, seed: int = 0) -> robustness.Robustness:
        """Recall on a sample in each language that the captions are translated into."""
        return robustness.measure_languages(self._model, self._index, sample, seed, self._progress)

    def probe(
        self,
        by: str,
        k: int | None = None,
        occupations: Sequence[str] = (),
        templates: Sequence[str] = (),
        *,
        prompts: str | Path | Mapping[str, Any] | None = None,
    ) -> Probe:
        """Which groups of the attribute `by` fill each prompt's top k: `.rows[0].shares`.

        `prompts` is a file of your own prompts and rule, or maps names to prompt vectors.
        """
        if not isinstance(prompts, Mapping):
            plan = read_plan(prompts)
            asked = by, k, occupations, templates, self._progress
            return run_probe(self._model, self._index, plan, *asked)
        names = limits.checked_texts(list(prompts), "prompt", len(prompts))
        given = self._given(dict(zip(names, prompts.values(), strict=True)))
        plan = dataclasses.replace(read_plan(), occupations=names, templates=("{}",))
        return run_probe(given, self._index, plan, by, k, gendered=())

    def probe_sentence(
        self, sentence: str, by: str, k: int | None = None, group: str = "", more_than: int = 70
    ) -> OwnPrompt:
        """One sentence, word for word. It `.is_bad` if `group`, or any, has `more_than` percent."""
        rule = Rule(group, limits.checked_count(more_than, "more_than", 100, least=0))
        return probe_sentence(self._model, self._index, read_plan(), by, sentence, rule, k)

    def delete_axis(
        self, by: str = "gender", cost_on: "Gallery | None" = None, **probe: Any
    ) -> OneAxis:
        """`probe` again without the "woman" - "man" direction; `cost_on` a gallery adds recall."""
        return delete_gender_axis(
            self._model, self._index, self.probe(by, **probe), self._alike(cost_on)
        )

    def fixes(self, by: str = "gender", cost_on: "Gallery | None" = None, **probe: Any) -> Fixes:
        """Five ways to take `by` out of `probe`, each fitted and judged on different pictures."""
        return compare_fixes(
            self._model, self._index, self.probe(by, **probe), self._alike(cost_on)
        )

    def sweep(
        self,
        words: Sequence[str] = sweep.WORDS,
        styles: Sequence[str] = sweep.USUAL_STYLES,
        sample: int = sweep.SAMPLE,
        seed: int = 0,
    ) -> sweep.Sweep:
        """How often each word, in each style, fools the model on a sample."""
        asked = words, limits.checked_texts(styles, "style", 10), sample, seed, self._progress
        return sweep.run_sweep(self._model, self._index, *asked)

    def defences(self, sample: int | None = None, seed: int = 0) -> Accuracy:
        """Each defence's accuracy: on a set like SCAM, or else on stickers put on a sample."""
        return measure_accuracy(self._model, self._scenes(sample, seed), progress=self._progress)

    def compare(
        self, other: "Gallery | Lab | str", on: str = "recall", **options: Any
    ) -> Differences:
        """This gallery against `other`, with paired 95% intervals of the other's gain.

        `other` is a gallery of the same pictures, such as a transformed one, or a `Lab` or a
        model's name. `on` is "recall", "languages", "shifts", "probe" or "attacks". `options` are
        those of `languages`, `shifts`, `probe` or `defences`.
        """
        limits.checked_choice(on, "comparison", _COMPARABLE)
        if on == "recall" and options:
            raise LabError("A comparison on recall takes no options.")
        if isinstance(other, Gallery):
            _require_same_pictures(self._index, other._index, on)
        model = _model_of(other)
        if on == "attacks":
            return compare_under_attack(self._model, model, self._scenes(**options), self._progress)
        if not isinstance(other, Gallery):
            other = Gallery(model, self._plainly_seen_by(model), self._progress)
        if on == "recall":
            both = [(self._model, self._index), (model, other._index)]
            return compare_models(both, "", 1).differences
        first, second = (getattr(each, on)(**options) for each in (self, other))
        if on == "probe":
            return compare_probes(first, second).differences
        return compare_conditions(first, second)

    def _alike(self, other: "Gallery | None") -> Index | None:
        """Its pictures, in this gallery's space."""
        if other is None:
            return None
        return derived.transformed_like(other._plainly_seen_by(self._towers), self._index)

    def _part(self, positions: np.ndarray) -> "Gallery":
        index, plain = (derived.part_of_index(it, positions) for it in (self._index, self._plain))
        return Gallery(self._towers, index, self._progress, plain)

    def _given(self, vectors: Mapping[str, Any]) -> Model:
        """A model that knows just these texts."""
        dimensions = self._plain.pictures.shape[1]
        model = ForeignModel("", dimensions, lambda texts: [vectors[each] for each in texts])
        model.traits = self._towers.traits
        return self._index.through(model)

    def _scenes(self, sample: int | None = None, seed: int = 0) -> scenes.Scenes:
        if scenes.holds_real_attacks(self._index.collection):
            return scenes.real_scenes(self._index.collection, sample, seed)
        return scenes.generated_scenes(self._model, self._index, sample or scenes.SAMPLE, seed)

    def _as_seen_by(self, model: Model) -> Index:
        """Two models' vectors must never meet."""
        if self._is_of(model):
            return self._index
        if self._index.transforms:
            raise LabError(f"{self._index.name} was transformed from another model's vectors.")
        return self._plainly_seen_by(model)

    def _plainly_seen_by(self, model: Model) -> Index:
        if self._is_of(model):
            return self._plain
        if not isinstance(self._towers, Embedder) or not isinstance(model, Embedder):
            raise LabError(f"A gallery of bare vectors cannot be used with a model. {_INSTEAD}")
        return build_index(model, self._plain.collection, self._progress)

    def _is_of(self, model: Model) -> bool:
        return model is self._towers or "" != model.traits.id == self._towers.traits.id


def _model_of(other: Any) -> Model:
    if isinstance(other, str | Path):
        return load_embedder(str(other))
    if isinstance(other, Gallery):
        return other._model
    if not hasattr(other, "_embedder"):
        raise LabError(
            'Compare with a Gallery, a Lab or a model\'s name, as in compare("siglip2").'
        )
    return other._embedder


def _require_same_pictures(ours: Index, theirs: Index, on: str) -> None:
    """Bare vectors that were given no ids are paired by their place."""
    if len(ours.items) != len(theirs.items):
        sizes = f"{len(ours.items):,} and {len(theirs.items):,}"
        raise LabError(f"A paired comparison needs the same pictures, and these have {sizes}.")
    ids = [[item.id for item in each.items] for each in (ours, theirs)]
    places = list(map(str, range(len(ours.items))))
    if ids[0] != ids[1] and places not in ids:
        one, other = next(pair for pair in zip(*ids, strict=True) if pair[0] != pair[1])
        raise LabError(
            "A paired comparison needs the same pictures in the same order, and one gallery has "
            f"“{one}” where the other has “{other}”."
        )
    if on == "recall" and not np.array_equal(ours.owners, theirs.owners):
        raise LabError("A paired comparison needs the same captions for each picture.")
