"""What a student does next. A move chooses among what is on screen, and may take several steps."""

import re

from tests.wandering import inputs
from tests.wandering.checks import differences, is_same

SENDING = ("share", "keep", "enter")
SAYS_IT_GOES_BACK = re.compile(r"\b(again|back)\b")
MOST_ENTRIES = 40
RECEIPT = "#class-send p[role=status]"


def changers(screen):
    """Everything that changes the view that is shown."""
    chips = [each for each in screen.all("chip") if not each.leads_away]
    lists = [each for each in screen.all("select", "slider") if len(each.options) > 1]
    return chips + lists + screen.all("box", "number", "caption", "resume", "remove", "choose")


def ways_out(screen):
    return [each for each in screen.controls if each.leads_away and not each.is_on]


def senders(screen, *kinds):
    has_room = len(screen.entries) < MOST_ENTRIES
    return [each for each in screen.all(*kinds) if each.kind != "keep" or has_room]


def use(walk, control):
    random, screen = walk.random, walk.screen
    if control.kind == "box":
        text = inputs.likely_text(random, control)
        # The attack's word is public, and the map's axes outlast its photo.
        if screen.is_private and control.title in ("label", "query") and screen.tab != "map":
            text = secret(walk)
        walk.type(control, text)
        walk.submit(control.title)
    elif control.kind in ("select", "slider"):
        walk.choose(control, random.choice([it for it in control.options if it != control.value]))
    elif control.kind == "number":
        walk.choose(control, str(random.randrange(1, 90)))
    elif control.kind == "caption":
        walk.choose(control, secret(walk))
    elif control.kind == "choose":
        upload(walk, control)
    elif control.kind == "enter":
        send_to_class(walk, control)
    else:
        walk.tap(control)


def secret(walk):
    text = f"secret words {walk.random.randrange(10**6)}"
    walk.memory.secrets.add(text)
    return text


def upload(walk, control):
    file = inputs.some_file(walk.random, walk.screen.tab)
    walk.memory.secrets |= {file["name"], "secret-row"}
    with walk.step("upload", control, {"upload": None}, file["name"]):
        walk.device.give(control, file)


def send_to_class(walk, control):
    """The receipt is pushed in the class's own time. With none before, its coming can be seen."""
    with walk.step("enter", control):
        walk.device.tap(control)
        walk.device.wait_for(f"{RECEIPT}, .said:not([role=status], :has-text('Undo'))")
    for button in walk.screen.all("withdraw")[-1:]:
        with walk.step("withdraw", button):
            walk.device.tap(button)
            walk.device.wait_for(RECEIPT, "hidden")


def change_something(walk):
    if control := walk.pick(changers(walk.screen)):
        use_and_undo(walk, control)


def use_and_undo(walk, control):
    """If a chip then offers the way back."""
    before = walk.screen
    use(walk, control)
    titles = [each.title for each in before.controls]
    offered = [each for each in changers(walk.screen) if each.title not in titles]
    way_back = [each for each in offered if SAYS_IT_GOES_BACK.search(each.title)]
    if control.kind == "chip" and len(way_back) == 1 and not walk.memory.drafts_on(before):
        walk.tap(way_back[0])
        is_undoing = not (SAYS_IT_GOES_BACK.search(control.title) or "picture" in control.changes)
        if is_undoing and (changed := differences(before.values, walk.screen.values)):
            walk.fault("a way back leads back", f"“{way_back[0].title}” left {changed}")


def go_elsewhere(walk):
    if control := walk.pick(ways_out(walk.screen)):
        walk.tap(control)


def go_next_door(walk):
    """Views of one tab are the likeliest to disturb each other."""
    screen = walk.screen
    near = [each for each in ways_out(screen) if each.kind == "chip" and "view" in each.changes]
    near = [each for each in near if each.changes.get("tab", screen.tab) == screen.tab]
    if control := walk.pick(near or ways_out(screen)):
        walk.tap(control)


def go_elsewhere_and_come_back(walk):
    view = walk.screen.view
    walk.random.choice([go_elsewhere, go_next_door, go_next_door])(walk)
    walk.go_to(view)


def change_a_few_things(walk):
    for _ in range(3):
        change_something(walk)


def change_leave_and_come_back(walk):
    change_something(walk)
    change_something(walk)
    go_elsewhere_and_come_back(walk)


def make_a_slip(walk):
    """Much that is odd is accepted, so it takes a few tries to be refused."""
    for _ in range(3):
        if box := walk.pick(walk.screen.all("box")):
            walk.type(box, inputs.unlikely_text(walk.random, box, walk.screen))
            walk.submit(box.title)
        if walk.screen.complaints:
            return


def slip_leave_and_correct(walk):
    view = walk.screen.view
    make_a_slip(walk)
    if walk.screen.complaints and walk.random.random() < 0.8:
        go_elsewhere_and_come_back(walk)
    last, drafts = walk.memory.views.get(view), walk.memory.drafts_on(walk.screen)
    if walk.screen.view != view or not (last and drafts and drafts.keys() <= last.values.keys()):
        return
    for name in drafts:
        walk.type(walk.screen.inputs[name], last.values[name])
    walk.submit(name)
    if walk.screen.complaints:
        walk.fault("a mistake can be corrected", f"it still says {walk.screen.complaints}")


def type_and_do_something_else(walk):
    if not (box := walk.pick(walk.screen.all("box"))):
        return
    text = f"unsent{walk.random.randrange(10**6)}"
    walk.memory.unsent.add((walk.screen.tab, text))
    walk.type(box, text)
    before = walk.screen
    others = [each for each in changers(before) if each.kind != "box"]
    if not (control := walk.pick(others + senders(before, *SENDING))):
        return
    use(walk, control)
    after = walk.screen
    is_done = after.shared not in ("", before.shared) or after.entries != before.entries
    if control.kind in SENDING and (is_done or not after.complaints):
        walk.fault("unsent text is pointed out", f"{control} said {after.complaints}")


def send(walk):
    """In every way that is on offer."""
    for kind in SENDING:
        if control := walk.pick(senders(walk.screen, kind)):
            is_due = walk.screen.verdict and not walk.memory.drafts_on(walk.screen)
            use(walk, control)
            if is_due:
                confirm_sending(walk, control)


def confirm_sending(walk, control):
    screen = walk.screen
    if control.kind == "keep" and screen.all("keep"):
        if not any(is_same(each["finding"], screen.verdict) for each in screen.entries.values()):
            walk.fault("Keep keeps", f"“{screen.verdict}” is not kept: {screen.complaints}")
    elif control.kind == "share" and not screen.shared:
        walk.fault("Share shares", f"there is no link: {screen.complaints}")
    elif control.kind == "share" and not (screen.is_private or "Add a photo" in screen.verdict):
        walk.stranger.open(screen.shared.partition("&join=")[0])
        theirs = walk.stranger.look()
        if theirs.finding not in (screen.verdict, "Content note"):
            shown = f"“{theirs.finding}” at {screen.shared}, for “{screen.verdict}”"
            walk.fault("a link shows what was shared", shown)


def go_next_door_and_send(walk):
    for _ in range(2):
        go_next_door(walk)
        send(walk)


def follow_an_offer(walk):
    """A chip that is shown with a result, and takes something of it to another view."""
    for _ in range(4):
        offers = [each for each in ways_out(walk.screen) if any(each.settings.values())]
        if control := walk.pick(offers):
            return walk.tap(control)
        go_next_door(walk)
    return None


def look_around(walk):
    """In each view next door: send it, and tap something that only that view offers."""
    usual = [each.title for each in walk.screen.controls]
    names = {each.changes["view"] for each in ways_out(walk.screen) if "view" in each.changes}
    for name in walk.random.sample(sorted(names), len(names)):
        view = walk.home[0], name
        walk.memory.topics[view] = walk.screen.topic
        walk.go_to(view)
        send(walk)
        offers = [it for it in walk.screen.all("chip") if it.settings and it.title not in usual]
        if control := walk.pick([each for each in offers if "picture" not in each.settings]):
            use_and_undo(walk, control)
        go_home(walk)


def go_home(walk):
    walk.go_to(walk.home)


def send_during_a_change(walk):
    before = walk.screen
    if not (control := walk.pick([it for it in changers(before) if it.kind != "choose"])):
        return
    with walk.on_a_bad_network("late"):
        use(walk, control)
        if sender := walk.pick(senders(walk.screen, "share", "keep")):
            walk.tap(sender)
    after = walk.screen
    if control.kind == "box" and after.link.get(control.title) != before.link.get(control.title):
        walk.memory.drafts.discard((after.tab, control.title, after.values.get(control.title)))
    if sender and after.verdict and after.link != before.link and not walk.memory.drafts_on(after):
        confirm_sending(walk, sender)


def interrupt_a_change(walk):
    if not (control := walk.pick(changers(walk.screen))):
        return
    with walk.on_a_bad_network("late"):
        use(walk, control)
        others = [each for each in changers(walk.screen) if each.kind in ("chip", "select")]
        tabs = [each for each in walk.screen.all("tab") if not each.is_on]
        use(walk, walk.pick(others + tabs[:1] + walk.screen.all("stop")))


def lose_the_connection(walk):
    if control := walk.pick(changers(walk.screen) + ways_out(walk.screen)):
        with walk.on_a_bad_network(walk.random.choice(["request lost", "answer lost"])):
            use(walk, control)


def double_tap(walk):
    buttons = walk.screen.all("chip", "tab", "remove", "resume")
    if control := walk.pick(buttons + senders(walk.screen, "share", "keep")):
        walk.tap(control, times=2)


def go_back(walk):
    if walk.screen.can_go_back:
        with walk.step("back"):
            walk.device.go_back()


def reload(walk):
    with walk.step("reload"):
        walk.device.reload()


def restart_and_visit_every_view(walk):
    """How a walk ends."""
    with walk.step("restart"):
        walk.device.open(walk.screen.address.partition("?")[0] + "?tab=journal")
    for view in sorted(walk.memory.topics, key=lambda view: (walk.memory.topics[view], view)):
        walk.go_to(view)


WEIGHTS = {
    go_elsewhere: 2,
    follow_an_offer: 3,
    go_next_door_and_send: 3,
    change_a_few_things: 4,
    change_leave_and_come_back: 5,
    slip_leave_and_correct: 6,
    type_and_do_something_else: 1,
    send: 1,
    send_during_a_change: 2,
    interrupt_a_change: 1,
    lose_the_connection: 1,
    double_tap: 1,
    go_back: 1,
    reload: 1,
}


def drawn(walk, count):
    """One at a time, so that a longer walk begins as the shorter one does."""
    deck = []
    for _ in range(count):
        if not deck:  # dealt like cards, so that a short walk has some of everything
            deck = [move for move, weight in WEIGHTS.items() for _ in range(weight)]
            walk.random.shuffle(deck)
        # Faults take several moves in one place, so a walk keeps returning to where it began.
        is_homesick = walk.screen.view != walk.home and walk.random.random() < 0.5
        yield from [go_home] * is_homesick + [deck.pop()]
    yield restart_and_visit_every_view
