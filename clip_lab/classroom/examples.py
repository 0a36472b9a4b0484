"""The example attacks, tried once on the best galleries that are there."""

import threading
from collections.abc import Sequence

from clip_lab.attacks.examples import GALLERIES, AttackPreset, attack_presets
from clip_lab.classroom.galleries import Galleries, ServedGallery
from clip_lab.classroom.waiting import holding
from clip_lab.errors import NotReady
from clip_lab.model.embedder import Embedder


class AttackExamples:
    def __init__(self, chosen: Sequence[AttackPreset]) -> None:
        self._chosen = chosen
        self.known: list[AttackPreset] = []
        self._tried_on: list[tuple[str, bool, bool]] = []
        self._trying = threading.Lock()

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(preset.overlay.text for preset in self.known))

    def have_their_galleries(self, galleries: Galleries) -> bool:
        """From then on, the examples stay as they are."""
        if not galleries.activity:
            return True
        sources = self._sources(galleries)
        is_own = not any(each.name in GALLERIES for each in sources)
        if is_own and not galleries.best(galleries.searchable()):
            return False
        return not any(each.is_pending for each in sources)

    def current(
        self, stored: Embedder, galleries: Galleries, seconds: float, only_latest: bool = False
    ) -> list[AttackPreset]:
        """Whoever asks first does the work. Others wait `seconds`, unless earlier ones will do."""
        state = [
            (each.name, bool(each.so_far), bool(each.index)) for each in self._sources(galleries)
        ]
        indexes = list(filter(None, (galleries[name].so_far for name in galleries.searchable())))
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

    def _sources(self, galleries: Galleries) -> list[ServedGallery]:
        usable = [each for each in galleries if not each.failure]
        usual = [each for each in usable if each.name in GALLERIES]
        named = {each.gallery for each in self._chosen}
        first = [galleries[name] for name in galleries.searchable()[:1]]
        return [each for each in usable if each.name in named] + (usual or first)
