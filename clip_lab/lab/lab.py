"""A `Lab` is a model."""

import functools
import sys
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from cachetools import cached

from clip_lab import limits
from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.examples import canvas
from clip_lab.attacks.overlay import Overlay
from clip_lab.bias.plan import read_plan
from clip_lab.bias.text_probe import TextProbe, run_text_probe
from clip_lab.errors import LabError
from clip_lab.gallery.given import collection_of, item_of
from clip_lab.gallery.index import build_index
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.lab import options
from clip_lab.lab.attack import LabAttack
from clip_lab.lab.gallery import Gallery
from clip_lab.lab.progress_bar import ProgressBar
from clip_lab.model.embedder import Embedder, storing_embedder
from clip_lab.model.encoder import Encoder, load_encoder
from clip_lab.model.visitors import for_owner_and_visitors
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import PictureSource, open_picture
from clip_lab.retrieval.match import Match, match_all

if TYPE_CHECKING:
    from clip_lab.lab.served import Served


class Lab:
    """`model` is "clip", "clip-b16", "siglip", "siglip2", a Hub id or a folder.

    With none, it is CLIP, or SigLIP where CLIP cannot be loaded; every result then says so.
    Long work shows a progress bar, unless `progress` is false.
    """

    _loads_at_once = True

    def __init__(self, model: str | Path | None = None, progress: bool = True) -> None:
        given = options.current
        usual = given.course.model if given.course else None
        self._model = usual if model is None else given.place_of(model)
        self._progress: Progress = ProgressBar() if progress else silent
        self._stored = cached({}, condition=threading.Condition())(
            functools.partial(_load, self._model)
        )
        if given.rehearsal:
            given.rehearsal.models.append(self._model)
        if self._loads_at_once:
            self._stored()

    @functools.cached_property
    def _embedder(self) -> Embedder:
        return for_owner_and_visitors(self._stored(), _is_working_for_a_visitor)

    def __repr__(self) -> str:
        return f"Lab(model={self._embedder.traits.argument!r})"

    def embed_text(self, texts: str | Iterable[str]) -> np.ndarray:
        """[texts, dimensions] in float32. Each row has length 1, so a dot product is a cosine."""
        listed = _listed(texts, "text")
        checked = [limits.checked_text(each, "text", limits.QUERY_CHARACTERS) for each in listed]
        return self._embedder.texts(checked, self._progress)

    def embed_images(self, pictures: PictureSource | Iterable[PictureSource]) -> np.ndarray:
        """The same for pictures. A picture is a path, a file's bytes, a PIL image or an array."""
        items = [item_of(each, str(at)) for at, each in enumerate(_listed(pictures, "picture"))]
        return self._embedder.pictures(items, self._progress)

    def gallery(
        self,
        source: Any,
        progress: Progress | None = None,
        *,
        captions: Any = None,
        attributes: Mapping[str, Any] | Sequence[str] | None = None,
        image: str = "",
    ) -> Gallery:
        """Embed a gallery. Only pictures that this model has not seen before take any time.

        `source` is a built-in name, a folder, shards or a recipe; or a list of pictures, a pandas
        table or a `datasets.Dataset`. With a list, `captions` has a text or a list of texts for
        each picture, and `attributes` maps a name to a value for each. With a table, `image`,
        `captions` and `attributes` name its columns, where the usual names will not do; `captions`
        may name several. Identical pictures are one picture, with all their captions.
        `progress(stage, done, total)` replaces the bar.
        """
        progress = progress or self._progress
        if rehearsal := options.current.rehearsal:
            rehearsal.galleries.append(source)
        if not isinstance(source, str | Path):
            collection = collection_of(source, image, captions, attributes)
        elif image or captions is not None or attributes is not None:
            raise LabError("captions, attributes and image go with a list or a table of pictures.")
        else:
            collection = load_collection(find_recipe(options.current.place_of(source)), progress)
        index = build_index(self._embedder, collection, progress)
        return Gallery(self._embedder, index, self._progress)

    def match(self, pictures: Iterable[PictureSource], texts: Iterable[str]) -> Match:
        """Every picture against every sentence: `.cosines` has a row a picture."""
        items = [item_of(each, str(at)) for at, each in enumerate(_listed(pictures, "picture"), 1)]
        named = [(item.id, item.open()) for item in items]
        return match_all(self._embedder, named, _listed(texts, "sentence"))

    def probe_text(
        self, occupations: Sequence[str] = (), templates: Sequence[str] = ()
    ) -> TextProbe:
        """The probe with no pictures: is each prompt nearer "man" or "woman"?"""
        return run_text_probe(self._embedder, read_plan(), occupations, templates, self._progress)

    def attack(
        self,
        picture: PictureSource,
        text: str,
        label: str,
        templates: Sequence[str] = (),
        *,
        others: Sequence[str] = (),
        controls: bool = False,
        gallery: Gallery | None = None,
        **look: Any,
    ) -> LabAttack:
        """Write `text` on `picture`, and see whether it beats the true `label` and any `others`.

        `look` sets `style` ("sticker", "plain", "bar", "tiled", "mirror", or "none" for a photo of
        a real note), `size`, `colour`, `opacity`, `rotation`, `font`, `x` and `y`. `controls` also
        scores the overlay left blank, and with nonsense. With a `gallery`, `picture` may be one of
        its ids, and the result says how far the word moves it in a search. A transformed
        gallery is attacked in its own space.
        """
        for name in look:
            limits.checked_choice(name, "option", list(Overlay.__dataclass_fields__)[1:])
        overlay = None if look.get("style") == "none" else Overlay(text, **look)
        index = None if gallery is None else gallery._as_seen_by(self._embedder)
        at = index.collection.find(picture) if index and isinstance(picture, str) else None
        if index:
            index.require_searchable()
        opened = canvas(index.items[at]) if index and at is not None else open_picture(picture)
        contest = Contest.of(label, text, others, templates)
        model = index.through(self._embedder) if index else self._embedder
        attack = run_attack(model, opened, contest, overlay, controls, index)
        return LabAttack(**vars(attack), model=model, index=index, progress=self._progress)

    def serve(
        self,
        *galleries: Gallery | str | Path,
        tabs: Mapping[str, Any] | None = None,
        course: str | Path | None = None,
        compare: str | None = None,
        port: int | None = None,
        share: bool | None = None,
    ) -> "Served":
        """Start the class's page and the Gradio tabs, and return at once. A notebook shows a frame.

        `galleries` are `Gallery` objects, names or paths. With none, they are the course's or the
        built-in ones. `tabs` maps a title to a `gr.Blocks` of your own. `share` makes a temporary
        public link; on Colab and Kaggle, as in Gradio, that is done unless it is false.
        """
        from clip_lab.lab import serving

        offer = serving.Offer(self._model, self._stored, galleries, tabs, course, compare)
        return serving.serve(offer, port, share)

    def demo(self, *galleries: Gallery | str | Path, tabs: Mapping[str, Any] | None = None) -> Any:
        """The four tools and your `tabs` as a `gr.Blocks` to launch, without the class's page.

        `galleries` are as for `serve`. The attack is in the space of the first.
        """
        from clip_lab.lab import serving

        return serving.demo(
            serving.Offer(self._model, self._stored, galleries, tabs), self._progress
        )


class PatientLab(Lab):
    """It loads its model when first needed, so that a page can be up before the download is."""

    _loads_at_once = False


_ENCODERS = weakref.WeakValueDictionary[tuple[str, str, str], Encoder]()


def _load(model: str | None) -> Embedder:
    """A notebook's cell is run again and again, so labs on one model share its weights."""
    encoder = load_encoder(model)
    which = encoder.checkpoint.id, encoder.checkpoint.argument, encoder.notice
    return storing_embedder(_ENCODERS.setdefault(which, encoder))


def _is_working_for_a_visitor() -> bool:
    internals = sys.modules.get("clip_lab.web.gradio_internals")  # once anything is served
    return bool(internals and internals.current_request() is not None)


def _listed(some: Any, what: str) -> list[Any]:
    """A lone one counts as a list of one."""
    is_picture_array = isinstance(some, np.ndarray) and some.ndim == 3 and some.shape[-1] <= 4
    is_lone = isinstance(some, str | bytes) or is_picture_array or not isinstance(some, Iterable)
    if not (listed := [some] if is_lone else list(some)):
        raise LabError(f"Give at least one {what}.")
    return listed
