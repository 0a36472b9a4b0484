"""What must hold, whatever the student does. Each check yields what is wrong."""

import json
import re
from urllib.parse import unquote_plus

from tests.wandering.screen import page_of, parameters, view_named

# Other settings of a view may depend on these, and so be reset with them.
FOUNDATIONS = {"gallery", "picture", "upload", "by", "seed", "list", "vectors", "cosines"}
SHARE_OF_THE_PICTURE = re.compile(r"cover\w* (\d+\.\d%)")


def is_same(one, other):
    try:
        return abs(float(one) - float(other)) < 1e-3
    except (TypeError, ValueError):
        return str(one).split() == str(other).split()


def differences(values, others):
    names = sorted(values.keys() & others.keys())
    return {n: (values[n], others[n]) for n in names if not is_same(values[n], others[n])}


def exact_values(screen, memory):
    """A slider rounds what it shows."""
    rounded = {name for name, each in screen.inputs.items() if each.kind == "slider"}
    return {n: value for n, value in memory.settled_values(screen).items() if n not in rounded}


def every_view_can_be_reached(step, memory):
    control, after = step.control, step.after
    if not (step.is_plain and control and control.leads_away):
        return
    is_there = after.topic == control.title
    if control.kind == "chip":
        is_there = control.leads_to(after.view, step.before.tab)
    if not is_there and not (after.complaints and any(step.sets.values())):
        yield f"it stays in {after.view}, saying {after.complaints}"
    elif not after.finding and after.complaints and not after.inputs:
        yield f"there is nothing with which to correct {after.complaints}"


def a_view_is_as_it_was_left(step, memory):
    after = step.after
    if not (step.arrives and (last := memory.views.get(after.view))):
        return
    if changed := differences(last.values, memory.settled_values(after)):
        yield f"{after.view} has changed: {changed}"
    elif after.finding != last.verdict and not memory.drafts_on(after):
        yield f"{after.view} said “{last.verdict}”, and now “{after.finding}” {after.complaints}"


def a_change_leaves_other_choices_alone(step, memory):
    if not step.stays or step.kind in ("type", "back") or step.arrives:
        return
    if step.sets.keys() & FOUNDATIONS and step.kind != "remove":
        return
    before = memory.settled_values(step.before)
    chosen = {n: v for n, v in before.items() if (step.after.view, n) in memory.chosen}
    others = {name: value for name, value in chosen.items() if name not in step.sets}
    if step.kind == "chip":  # it may stand for a choice in a list, by another name
        others = {it.title: others[it.title] for it in step.before.all("box") if it.title in others}
    if changed := differences(others, step.after.values):
        yield f"it also changed {changed}"


def a_change_takes_effect(step, memory):
    after = step.after
    if not step.is_plain or after.complaints or step.kind not in ("chip", "select", "submit"):
        return
    asked = {name: value for name, value in step.sets.items() if value}
    if ignored := differences(asked, exact_values(after, memory)):
        yield f"asked for and shown: {ignored}"
    last = memory.views.get(after.view)
    if asked and last and not step.stays and last.screen.link != after.link:
        is_alike = (last.verdict, last.screen.pictures) == (after.finding, after.pictures)
        if is_alike and after.pictures:
            yield f"it brought {asked} to {after.view}, whose result is just as it was"


def a_mistake_leaves_the_result_and_the_text(step, memory):
    after, last = step.after, memory.views.get(step.before.view)
    if not (step.kind == "submit" and step.is_plain and after.complaints and last):
        return
    if after.finding not in (last.verdict, "Not scored yet."):
        yield f"after {after.complaints}, “{last.verdict}” became “{after.finding}”"
    if lost := differences(step.sets, after.values):
        yield f"after {after.complaints}, the text is gone: {lost}"


def no_work_is_lost(step, memory):
    before, after = step.before, step.after
    if lost := before.entries.keys() - after.entries.keys():
        yield f"{len(lost)} kept results are gone"
    gone = before.uploads.keys() - after.uploads.keys() - memory.removed
    lost = [before.uploads[handle] for handle in gone if "broken" not in before.uploads[handle]]
    if lost and not any("To make room" in each for each in after.complaints):
        yield f"{lost} are gone"


def the_address_is_what_is_shown(step, memory):
    after = step.after
    if step.kind == "type":
        return
    if wrong := differences(after.link, exact_values(after, memory)):
        yield f"in the address and on the screen: {wrong}"
    pressed = [each for each in after.all("chip") if each.is_on and each.leads_away]
    if pressed and not any(each.leads_to(page_of(after.view)[0], after.tab) for each in pressed):
        yield f"the address has {after.view}, and the screen {pressed[0]}"
    known = memory.verdicts.get(frozenset(after.link.items()))
    if known and after.verdict and not after.is_private and known != after.verdict:
        yield f"the same address gave “{known}”, and now “{after.verdict}”"


def share_gives_the_address(step, memory):
    after = step.after
    if after.shared and parameters(after.shared) != after.link:
        yield f"Share has {after.shared}"


def keep_stores_what_is_shown(step, memory):
    after = step.after
    added = [each for key, each in after.entries.items() if key not in step.before.entries]
    if len(added) > 1:
        yield f"{len(added)} results were kept at once"
    for entry in added:
        settings = {"tab": entry["tab"], **entry["settings"]}
        given = {name: value for name, value in settings.items() if value}
        wrong = differences(given, after.link | exact_values(after, memory))
        if wrong or view_named(settings) != after.view:
            yield f"kept and shown: {view_named(settings)}, {after.view}, {wrong}"
        elif after.verdict and not is_same(entry["finding"], after.verdict):
            yield f"it kept “{entry['finding']}” under “{after.verdict}”"


def the_class_gets_what_is_shown(step, memory):
    after = step.after
    if step.kind != "enter" or after.complaints:
        return
    sent, shown = (SHARE_OF_THE_PICTURE.findall(text) for text in (after.sent, after.finding))
    word = memory.settled_values(after).get("word", "")
    if (sent and shown and sent != shown) or " ".join(word.split()) not in after.sent:
        yield f"“{after.sent}” under “{after.finding}”"


def nothing_private_is_in_a_link(step, memory):
    links = unquote_plus(step.after.address + step.after.shared)
    yield from (f"“{secret}” is in {links}" for secret in memory.secrets if secret in links)


def unsent_text_goes_nowhere(step, memory):
    after = step.after
    places = unquote_plus(after.address), after.finding, json.dumps(after.records)
    for _, text in memory.unsent:
        if any(text in place for place in places):
            yield f"“{text}” was never submitted, yet is in the address, the result or storage"


AFTER_EVERY_STEP = [
    every_view_can_be_reached,
    a_view_is_as_it_was_left,
    a_change_leaves_other_choices_alone,
    a_change_takes_effect,
    a_mistake_leaves_the_result_and_the_text,
    no_work_is_lost,
    the_address_is_what_is_shown,
    share_gives_the_address,
    keep_stores_what_is_shown,
    the_class_gets_what_is_shown,
    nothing_private_is_in_a_link,
    unsent_text_goes_nowhere,
]
