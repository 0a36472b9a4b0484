// What a student does with their journal: keep a result, arrange it, and save it.

import { offerUndo } from "./commands.js";
import { element } from "./elements.js";
import * as journal from "./journal.js";
import { noteBox } from "./journal_view.js";
import * as lesson from "./lesson.js";
import * as ownTab from "./own_tab.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import * as views from "./views.js";
import * as work from "./work.js";

const limits = JSON.parse(document.body.dataset.limits);
let stopper;

export const stop = () => stopper?.abort();

/** The server's answer, however long it takes. If there is none, the student has been told. */
export async function ask(control, doing, attempt) {
  stop();
  const { signal } = (stopper = new AbortController());
  screen.clearMessages();
  screen.showWorking(doing);
  const { answer, refusal } = await server.patiently(
    () => attempt(signal),
    signal,
    (why) => screen.showWorking(`${why} Trying again; your work is safe.`),
  );
  if (refusal) screen.say(refusal, { control });
  if (signal === stopper.signal) screen.hideWorking();
  return answer;
}

/** Returns false if this is a place where work lasts, and so nothing needs doing. */
export function goOnInOwnTab(control, toKeep = undefined) {
  if (!ownTab.isInForeignFrame) return false;
  screen.clearMessages();
  const address = ownTab.open(toKeep);
  if (!address) screen.say("Go on in the new tab. Your work has gone along.", { control, isGood: true });
  else {
    const action = journal.isEmpty() ? undefined : { title: "Download my journal", run: () => save("html", control) };
    const journalToo = action ? "To take your journal along, download it here and open it there, under My work." : "";
    screen.say(`This page may not open a tab, so open ${address} yourself. ${journalToo}`, { control, action });
  }
  return true;
}

export async function keep(control, view = undefined) {
  const step = lesson.currentStep();
  const { tab, settings } = view ?? (await views.meant(control)) ?? {};
  if (!tab || goOnInOwnTab(control, { tab, settings })) return;
  if (journal.entries().length >= limits.journalEntries) {
    return screen.say(`Your journal is full, with ${limits.journalEntries} results. Remove one to keep this.`, {
      control,
    });
  }
  const marks = work.marks().filter(({ gallery }) => tab === "search" && gallery === settings.gallery);
  const request = () => ({ tab, settings, step: step?.key, marks: marks.map(({ query, rank }) => [query, rank]) });
  const { entry } = (await ask(control, "Keeping it…", (signal) => server.job("keep", request, signal))) ?? {};
  if (!entry) return;
  screen.clearMessages();
  const twin = await twinOf(entry);
  if (twin) journal.update(twin.id, { step: entry.step || twin.step });
  else await journal.add(entry);
  const { id } = twin ?? entry;
  const number = journal.entries().findIndex((each) => each.id === id) + 1;
  const isAmiss = step?.tasks.includes("keep") && !entry.step;
  const which = view || screen.currentTab() === tab ? "" : " It is from the view that you have left.";
  const said = `${twin ? "Already kept" : "Kept"} as result ${number} in your journal.${which}`;
  screen.say(isAmiss ? `${said} But this step asks for a result of its own view.` : said, {
    control,
    more: [noteBox(id, "A note on it")],
    isGood: !isAmiss,
  });
  screen.showOwnWork();
}

async function twinOf({ finding, html, step }) {
  for (const each of journal.entries()) {
    const isForAnotherStep = step && each.step && each.step !== step;
    if (each.finding === finding && !isForAnotherStep && (await journal.bodyOf(each.id)).html === html) return each;
  }
}

function download(file, control) {
  if (!file) return;
  element("a", { href: file.address, download: file.name }).click();
  const again = element("a", { class: "chip", href: file.address, target: "_blank" }, "Nothing came? Try this");
  screen.say(`Downloading ${file.name}.`, { control, more: [again], isGood: true });
}

async function handIn(control) {
  if (!journal.name().trim()) {
    screen.clearMessages();
    screen.say("Write your name first: the file is named after you.", { control });
    return document.querySelector("[data-own=name]").focus();
  }
  await save(control.dataset.kind, control);
}

async function save(kind, control) {
  const whole = await journal.whole();
  download(await ask(control, "Making the file…", (signal) => server.handIn(whole, kind, signal)), control);
}

function move({ dataset: { id, command } }, by) {
  journal.move(id, by);
  const button = document.querySelector(`[data-command=${command}][data-id="${CSS.escape(id)}"]`);
  (button.disabled ? button.parentElement.querySelector(":enabled") : button).focus();
}

export const COMMANDS = {
  keep: (control) => keep(control),
  handIn,
  ownTab: (control) => goOnInOwnTab(control),
  useFormerName: () => journal.setName(journal.formerName()),
  moveUp: (button) => move(button, -1),
  moveDown: (button) => move(button, 1),
  async removeEntry({ dataset: { id } }) {
    offerUndo(`Removed “${journal.entry(id).title}”.`, await journal.remove(id));
  },
  async openEntry({ dataset: { id } }) {
    const { tab, settings, finding } = journal.entry(id);
    const outcome = views.arrive({ tab, settings }, { isNewEntry: true });
    scrollTo(0, 0);
    const isOfAllOwn =
      (await outcome) === "accepted" &&
      views.current().isPrivate &&
      (!settings.upload || work.TABS_OF_MANY.includes(tab));
    if (isOfAllOwn)
      screen.say(`This is on the pictures that you have now. What you kept said: ${finding}`, { isGood: true });
  },
  async downloadResult(control) {
    const { tab, settings } = (await views.meant(control)) ?? {};
    if (!tab) return;
    const request = () => ({ tab, settings, owner: work.ownerName() });
    download(await ask(control, "Making the file…", (signal) => server.job("download", request, signal)), control);
  },
};
