"""A stand-in for the page's script: it keeps the work and the settings, and sends them along."""

import dataclasses
import html
import re
import secrets
from dataclasses import dataclass

from clip_lab.classroom.access import Access
from clip_lab.classroom.preparation import Preparation
from clip_lab.classroom.room import Classroom
from clip_lab.classroom.work import CopiesMissing, Work, WorkingCopies, read_upload
from clip_lab.course.course_file import read_course
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import run_view
from clip_lab.errors import LabError, NotReady
from clip_lab.gallery.index import Index
from clip_lab.progress import silent
from clip_lab.reading.pictures import encoded
from clip_lab.web.renderer import Renderer
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.view_request import ViewRequest
from tests.support import blotches


def plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


class Lab:
    """All that a server holds."""

    def __init__(
        self, model, *galleries, compare=None, wait=True, on_ready=lambda: None, course=None
    ):
        galleries = [each if isinstance(each, Index) else str(each) for each in galleries]
        names = tuple(each for each in galleries if isinstance(each, str))
        served = {"model": str(model), "galleries": names}
        self.course = dataclasses.replace(read_course(course), **served)
        self.room = Classroom(self.course, compare, galleries)
        self.thumbnails, self.copies = Thumbnails(), WorkingCopies()
        self.renderer = Renderer(self.course, self.thumbnails)
        Preparation(self.room, False, on_ready).start()
        if wait:
            self.room.settled.wait()

    @property
    def model_calls(self):
        return self.room.embedders.stored.encoder.calls


@dataclass
class Screen:
    around: str = ""  # the links to other views, and the Why
    controls: str = ""
    partial: str = ""
    result: str = ""
    link: str = ""
    notices: tuple = ()
    may_change: bool = False

    @property
    def html(self):
        return self.around + self.controls + self.result

    def __contains__(self, text):
        return any(
            text in each for each in (html.unescape(self.html), plain(self.html), *self.notices)
        )

    @property
    def headline(self):
        return plain(re.search('class="headline"[^>]*>(.*?)</h2>', self.html, re.DOTALL)[1])


class Student:
    def __init__(self, lab, progress=silent):
        self.lab, self.progress = lab, progress
        self.owner, self.uploads, self.files = secrets.token_hex(16), [], {}
        # By tab, the settings of its last view and its subject; and each view's own settings.
        self.last, self.subjects, self.own = {}, {}, {}

    def add(self, tab, name="a.png", content=70, caption=""):
        """`content` is bytes, or the seed of a picture."""
        handle = secrets.token_hex(16)
        self.uploads.append({"handle": handle, "tab": tab, "name": name, "caption": caption})
        is_seed = isinstance(content, int)
        self.files[handle] = encoded(blotches(content), "PNG") if is_seed else content
        return handle

    def tap(self, tab, view=None, **changes):
        last = self.last.get(tab, {})
        if view in (None, last.get("view")):
            return self._ask(tab=tab, settings=last, changes=[changes])
        own, subject = self.own.get((tab, view), {"view": view}), self.subjects.get(tab, {})
        return self._ask(
            tab=tab, settings=own, subject=subject, changes=[changes], is_arrival=not changes
        )

    def come_back(self, tab):
        return self._ask(tab=tab, settings=self.last[tab], is_arrival=True)

    def follow(self, tab="search", **link):
        return self._ask(tab=tab, settings=link, from_link=True, is_arrival=True)

    def result_of(self, tab):
        """The object behind that tab's last view."""
        view = read_settings(self.lab.course, tab, self.last[tab])
        return run_view(*view, self.access()).result

    def access(self):
        return Access(
            self.lab.room, self.progress, 0, Work.read(self.owner, self.uploads, self.lab.copies)
        )

    def _ask(self, **request):
        screen, events = Screen(), []
        try:
            self.lab.renderer.show(ViewRequest(**request), self.access(), events.append)
        except CopiesMissing as missing:
            for upload in map(read_upload, self.uploads):
                if upload.handle in missing.handles:
                    self.lab.copies.receive(self.owner, upload, self.files[upload.handle])
            return self._ask(**request)
        except (LabError, NotReady) as error:
            screen.notices = (str(error),)
        for event in events:
            if event["type"] == "controls":
                offered = event
                screen.around, screen.controls, screen.link = (
                    event["pages"] + event["why"],
                    event["controls"],
                    event["link"],
                )
            else:
                setattr(screen, event["type"], event["html"])
            if event["type"] == "result":
                screen.notices, screen.may_change = tuple(event["notices"]), "mayChange" in event
                self._remember(offered["tab"], offered["settings"], offered["subject"])
        return screen

    def _remember(self, tab, settings, subject):
        self.last[tab] = self.own[tab, settings.get("view")] = settings
        self.subjects[tab] = self.subjects.get(tab, {}) | subject
