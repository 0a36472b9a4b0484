"""The course's lessons. Only the browser knows how far each has come, so it fills this in."""

from clip_lab.classroom.access import Access
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View


class Lessons(View[Settings]):
    def show(self, settings: Settings, access: Access) -> Shown:
        return Shown("lessons/list.html")


VIEWS = [Lessons("lessons", "The lessons", Settings(), needs_model=False, ahead=True)]
