"""The lessons, and what the student has kept. Only the browser knows that, so it fills this in."""

from clip_lab.classroom.access import Access
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View


class Journal(View[Settings]):
    def show(self, settings: Settings, access: Access) -> Shown:
        return Shown("journal/holders.html")


VIEWS = [Journal("journal", "The journal", Settings(), needs_model=False, ahead=True)]
