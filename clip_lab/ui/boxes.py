"""Text boxes belong to the visitor, who may go on typing while an answer is on its way."""

from collections.abc import Mapping
from typing import Any

from clip_lab.ui.links import Settings


class Boxes:
    """One tab's boxes during one request. `agreed` holds what page and server last both had."""

    def __init__(self, sent: Mapping[str, Any], agreed: dict[str, Any], is_submit: bool) -> None:
        self._sent, self._agreed = sent, agreed
        # A box that merely still shows an older setting must not undo a newer one.
        self.typed = {
            name: value
            for name, value in sent.items()
            if value != agreed[name] and value is not None and (is_submit or str(value).strip())
        }

    def to_rewrite(self, settings: Settings, tapped: Mapping[str, Any]) -> dict[str, Any]:
        """The boxes whose setting was changed by something other than typing in them."""
        rewritten = {}
        for name, value in self._sent.items():
            is_theirs = value is None or (name in self.typed and str(value).strip())
            if _alike(value, settings[name]):
                self._agreed[name] = value
            elif name in tapped or not is_theirs:
                rewritten[name] = self._agreed[name] = settings[name]
        return rewritten


def _alike(shown: Any, setting: Any) -> bool:
    return (shown.strip() if isinstance(shown, str) else shown) == setting
