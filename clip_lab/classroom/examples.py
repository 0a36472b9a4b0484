"""The example attacks, tried once on the best galleries that are there."""

import threading
from collections.abc import Sequence

from clip_lab.attacks.examples import AttackPreset, attack_presets, is_drawn
from clip_lab.classroom.galleries import Galleries
from clip_lab.classroom.waiting import holding
from clip_lab.errors import NotReady
from clip_lab.gallery.index import Index
from clip_lab.model.embedder import Embedder


class AttackExamples:
    def __init__(self, chosen: Sequence[AttackPreset]) -> None:
        self._chosen = chosen
        self.known: list[AttackPreset] = []
        self._tried_on: list[tuple[str, bool]] = []
        self._trying = threading.Lock()

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(preset.overlay.text for preset in self.known))

    def have_their_galleries(self, galleries: Galleries) -> bool:
        """From then on, the examples stay as they are."""
        named, searchable = {each.gallery for each in self._chosen}, galleries.searchable()
        for each in galleries:
            may_serve = each.name in named if named else each.name in searchable or not each.size
            if may_serve and each.is_pending:
                return False
            if each.index and not named and self._come_for_good_from(each.index):
                break
        return True

    def _come_for_good_from(self, index: Index) -> bool:
        is_source = any(it.gallery == index.name and it.is_label_sure for it in self.known[:1])
        return (
            is_source and not is_drawn(index.collection) and (index.name, False) in self._tried_on
        )

    def current(
        self, stored: Embedder, galleries: Galleries, seconds: float, only_latest: bool = False
    ) -> list[AttackPreset]:
        """Whoever asks first does the work. Others wait `seconds`, unless earlier ones will do."""
        indexes = list(filter(None, (galleries[name].so_far for name in galleries.searchable())))
        state = [(index.name, bool(index.awaited)) for index in indexes]
        will_do = bool(self.known) and not (only_latest and state != self._tried_on)
        try:
            with holding(self._trying, 0 if will_do else seconds, "trying the example attacks"):
                if state != self._tried_on or not self.known:
                    tried = attack_presets(stored, indexes, self._chosen)
                    self.known = [preset for preset, _ in tried]
                    self._tried_on = state
        except NotReady:
            if not will_do:
                raise
        return self.known
