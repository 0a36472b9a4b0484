"""What the student has been promised so far."""

from dataclasses import dataclass, field

from tests.wandering.screen import Control, Screen

LOOK = {"style", "size", "colour", "opacity", "rotation", "font", "x", "y"}
# What the views of a tab share. Changing it in one may change the others.
SUBJECTS = {
    "recall": {"gallery"},
    "probe": {"gallery"},
    "map": {"gallery", "query", "upload"},
    "attack": {"gallery", "picture", "upload", "word", "label", *LOOK},
}


@dataclass
class Step:
    """One thing that the student did, from rest to rest."""

    kind: str  # a control's kind, or "type", "back", "reload" or "restart"
    before: Screen
    after: Screen = None
    control: Control = None
    sets: dict = field(default_factory=dict)  # the settings that it is meant to change
    is_plain: bool = True  # false if something else happened before it had come to an end

    @property
    def arrives(self):
        """Whether it only goes to a view."""
        is_link = self.control and self.control.leads_away and not any(self.sets.values())
        return self.is_plain and bool(is_link or self.kind in ("reload", "restart"))

    @property
    def stays(self):
        return self.is_plain and self.before.view == self.after.view


@dataclass
class Accepted:
    screen: Screen
    values: dict  # without drafts
    verdict: str


@dataclass
class Memory:
    views: dict = field(default_factory=dict)  # as each was last accepted
    topics: dict = field(default_factory=dict)  # each view that was seen -> its role=tab
    verdicts: dict = field(default_factory=dict)  # by public link
    chosen: set = field(default_factory=set)  # (view, field) that the student has set
    drafts: set = field(default_factory=set)  # (tab, field, text) not known to be accepted
    unsent: set = field(default_factory=set)  # (tab, text) never submitted
    secrets: set = field(default_factory=set)
    removed: set = field(default_factory=set)  # handles

    def drafts_on(self, screen):
        values = screen.values.items()
        return {name: text for name, text in values if (screen.tab, name, text) in self.drafts}

    def settled_values(self, screen):
        drafts = self.drafts_on(screen)
        return {name: value for name, value in screen.values.items() if name not in drafts}

    def forget(self, is_affected):
        self.views = {view: it for view, it in self.views.items() if not is_affected(view, it)}

    def expect(self, step):
        """Before the checks: let go of whatever this step was free to change."""
        before, after = step.before, step.after
        self.secrets |= after.uploads.keys()
        if step.kind == "remove":
            self.removed.add(step.control.handle)
        if step.kind == "submit":
            self.unsent = {(tab, text) for tab, text in self.unsent if tab != before.tab}
            if step.is_plain and not after.complaints:
                self.drafts -= {(before.tab, *each) for each in step.sets.items()}
        if step.kind == "back" or not step.is_plain:
            self.forget(lambda view, _: view[0] in (before.tab, after.tab))
        if step.sets.keys() & SUBJECTS.get(after.tab, set()):
            self.forget(lambda view, _: view[0] == after.tab and view != after.view)
        if before.tab == "mine" and (step.sets or not step.is_plain):
            self.forget(lambda _, accepted: accepted.screen.is_private)

    def learn(self, step):
        """After the checks."""
        screen = step.after
        self.topics[screen.view] = screen.topic
        if screen.verdict and not screen.is_private:
            self.verdicts[frozenset(screen.link.items())] = screen.verdict
        last = self.views.get(screen.view)
        is_refused = screen.complaints and last and last.screen.link == screen.link
        if step.kind == "type" or (is_refused and step.kind == "submit"):
            return
        self.views.pop(screen.view, None)
        if screen.verdict:
            self.views[screen.view] = Accepted(screen, self.settled_values(screen), screen.verdict)
        values = screen.values.items()
        self.chosen -= {
            (screen.view, n) for n, value in values if step.before.values.get(n) != value
        }
        if step.kind in ("submit", "select", "slider", "caption"):
            self.chosen |= {(screen.view, name) for name in step.sets}
