"""Which line of the gradebook a hand-in belongs on. In doubt, on none."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from clip_lab.course.grading.accounts import name_words
from clip_lab.course.grading.gradebook import Line, Sheet
from clip_lab.course.grading.hand_ins import HandIn
from clip_lab.course.grading.scores import Graded
from clip_lab.errors import LabError


@dataclass
class Entered:
    count: int = 0
    by_typed_name: list[str] = field(default_factory=list)  # no id confirms these
    replaced: list[str] = field(default_factory=list)  # with the mark that they had
    unscored: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)  # lines that several hand-ins fit
    only_handed_in: list[str] = field(default_factory=list)
    only_in_gradebook: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lists = {
            "Matched by the typed name alone": self.by_typed_name,
            "Had another mark, now replaced": self.replaced,
            "Given no mark, with answers still to score": self.unscored,
            "Given no mark, since several hand-ins fit": self.ambiguous,
            "Handed in, but not in the gradebook": self.only_handed_in,
            "In the gradebook, with no hand-in": self.only_in_gradebook,
        }
        lines = [f"{what}: {'; '.join(who)}." for what, who in lists.items() if who]
        return "\n".join([f"Entered {self.count} in the gradebook.", *lines])


def enter_marks(sheet: Sheet, students: Sequence[Graded]) -> Entered:
    if students and not students[0].possible:
        raise LabError("No step of this lesson has points, so there is no mark to enter.")
    entered, claims = Entered(), defaultdict[Line, list[Graded]](list)
    for graded in students:
        for line in _by_account(sheet, graded.student.hand_in):
            claims[line].append(graded)
    placed = {graded.student.key for theirs in claims.values() for graded in theirs}
    free = [line for line in sheet.lines if line not in claims]  # anyone can type any name
    for graded in (each for each in students if each.student.key not in placed):
        if len(named := _called(graded.student.hand_in.name, free)) == 1:
            claims[named[0]].append(graded)
            entered.by_typed_name.append(graded.student.label)
        else:
            entered.only_handed_in.append(graded.student.label)
    for line in sheet.lines:
        theirs = claims.get(line, [])
        if len(theirs) > 1:  # as in a group whose members each handed in their own
            theirs = [it for it in theirs if _called(it.student.hand_in.name, [line])] or theirs
        if len(theirs) != 1:
            (entered.ambiguous if theirs else entered.only_in_gradebook).append(
                f"{line.name} ({line.id})"
            )
        elif (total := theirs[0].total) is None:
            entered.unscored.append(theirs[0].student.label)
        else:
            if earlier := sheet.enter(line, total, theirs[0].possible):
                entered.replaced.append(f"{line.name} ({earlier})")
            entered.count += 1
    return entered


def _by_account(sheet: Sheet, hand_in: HandIn) -> list[Line]:
    account = hand_in.account
    if account.hub != sheet.hub:
        return []
    numbered = [line for line in sheet.lines if line.id == account.id]
    if sheet.hub == "Canvas":
        # A student's own file name can look like Canvas's, and its number be someone else's.
        is_borne_out = any(
            all(word in "".join(name_words(account.name)) for word in name_words(line.name))
            for line in numbered
        )
        typed = _called(hand_in.name, sheet.lines)
        return numbered if is_borne_out or not typed or typed == numbered else []
    # In Moodle the number may be a group's, and the same as some participant's.
    words = name_words(account.name)
    own = [
        it
        for it in numbered
        if name_words(it.name) <= words or words <= name_words(it.cells[0].rstrip("0123456789"))
    ]
    return own or [line for line in sheet.lines if words in map(name_words, line.cells[1:])]


def _called(name: str, lines: Sequence[Line]) -> list[Line]:
    words = name_words(name)
    return [line for line in lines if words and name_words(line.name) == words]
