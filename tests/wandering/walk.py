"""One student's way through the lab: each step is taken, checked and remembered."""

import collections
import contextlib
import random

from tests.wandering.checks import AFTER_EVERY_STEP
from tests.wandering.memory import Memory, Step
from tests.wandering.screen import page_of


class Walk:
    def __init__(self, seed, device, stranger):
        self.random, self.memory, self.log = random.Random(seed), Memory(), []
        self.device, self.stranger = device, stranger
        self.screen = device.look()
        self.home = self.screen.view
        self.memory.learn(Step("restart", self.screen, self.screen))
        self._uses, self._is_held = collections.Counter(), False

    def fault(self, check, what):
        raise AssertionError(f"{check.replace('_', ' ')}: {what}")

    def pick(self, controls):
        """At random, with a liking for what is untried. Twenty tiles of one kind count as one."""
        kinds = collections.defaultdict(list)
        for each in controls:
            name = {"chip": tuple(each.settings), "slider": ""}.get(each.kind, each.title)
            leads_to = each.changes.get("tab"), each.changes.get("view")
            kinds[self.screen.view, each.kind, name, leads_to].append(each)
        if not kinds:
            return None
        (kind,) = self.random.choices([*kinds], [1 / (1 + self._uses[it]) ** 2 for it in kinds])
        self._uses[kind] += 1
        return self.random.choice(kinds[kind])

    @contextlib.contextmanager
    def step(self, kind, control=None, sets=None, detail="", is_plain=True):
        """Around an action on the device."""
        self.log.append(f"    {'/'.join(self.screen.view)}: {kind}, {control or ''} {detail}")
        step = Step(kind, self.screen, None, control, sets or {}, is_plain and not self._is_held)
        yield step
        self.screen = step.after = self.device.look()
        self.memory.expect(step)
        if self._is_held:  # the screen is between two views, and promises nothing
            return
        for check in AFTER_EVERY_STEP:
            for what in check(step, self.memory):
                self.fault(check.__name__, what)
        while self.device.errors:
            self.fault("the console is clean", self.device.errors.pop())
        self.memory.learn(step)

    @contextlib.contextmanager
    def on_a_bad_network(self, fate):
        """The steps inside are all taken before the first is answered."""
        self.device.hold_requests()
        with self.step("hold", detail=f"until the last of these, then: {fate}", is_plain=False):
            self._is_held = True
            yield
            self.device.release_requests(fate)
            self._is_held = False

    def tap(self, control, times=1):
        sets = control.settings
        if control.kind == "submit":
            sets = self.memory.drafts_on(self.screen)
        elif control.kind in ("resume", "remove"):
            sets = {"upload": None}
        with self.step(control.kind, control, sets, "twice" * (times > 1), is_plain=times == 1):
            self.device.tap(control, times)

    def choose(self, control, value):
        with self.step(control.kind, control, {control.title: value}, repr(value)):
            self.device.fill(control, value)
            if control.kind in ("number", "caption"):
                self.device.press(control, "Enter" if control.kind == "number" else "Tab")

    def type(self, box, text):
        self.memory.drafts.add((self.screen.tab, box.title, text.strip()))
        with self.step("type", box, detail=repr(text)):
            self.device.fill(box, text)

    def submit(self, name):
        box, buttons = self.screen.inputs[name], self.screen.all("submit")
        has_lines = name in ("sentences", "vectors")  # there, Enter starts a new one
        if buttons and (has_lines or self.random.random() < 0.5):
            return self.tap(next((b for b in buttons if b.number > box.number), buttons[-1]))
        with self.step("submit", box, self.memory.drafts_on(self.screen), "by Enter"):
            return self.device.press(box, "Enter")

    def go_to(self, view):
        """By the plainest way that the screen offers, if there is one."""
        tried = []
        while self.screen.view != view:
            ways = [each for each in self._ways_to(view) if str(each) not in tried]
            if not ways:
                return
            tried.append(str(ways[0]))
            self.tap(ways[0])

    def _ways_to(self, view):
        screen = self.screen
        if screen.topic != self.memory.topics[view]:
            return [each for each in screen.all("tab") if each.title == self.memory.topics[view]]
        chips = sorted(screen.all("chip"), key=lambda each: len(each.settings))
        if screen.tab == view[0]:
            chips = [each for each in chips if "view" in each.changes]
        direct = [each for each in chips if each.leads_to(view, screen.tab)]
        # The rest of a page is reached from its first view.
        return direct + [each for each in chips if each.leads_to(page_of(view)[0], screen.tab)]
