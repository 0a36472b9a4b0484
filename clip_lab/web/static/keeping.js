// What a student does with their journal: keep a result, arrange it, save it, and open it again.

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
async function ask(control, doing, attempt) {
  stop();
  const { signal } = (stopper = new AbortController());
  screen.clearMessages();
  screen.showWorking(doing);
  try {
    return await server.patiently(() => attempt(signal), signal, (why) => screen.showWorking(`${why} Trying again; your work is safe.`));
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof server.Refused)) throw error;
    screen.say(error.message, { control });
  } finally {
    if (signal === stopper.signal) screen.hideWorking();
  }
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

/** What `ownTab.takeAlong` has left to do. */
export async function settleIn({ saved, toKeep, isLeftBehind }) {
  const control = document.querySelector("#class-notices span");
  if (isLeftBehind) screen.say("Your work did not come along. Go back to the course page, and tap its button again.", { control });
  if (saved && journal.isAnothers(saved)) askWhose(saved, control);
  else if (saved) await merge(saved, control, true);
  if (!toKeep) return;
  keep(control, toKeep);
  screen.say("Keeping your result. Stay here until that is done.", { control, isGood: true });
}

async function keep(control, view = views.meant(control)) {
  const [{ tab, settings } = {}, step] = [view, lesson.currentStep()];
  if (!tab || goOnInOwnTab(control, { tab, settings })) return;
  if (journal.entries().length >= limits.journalEntries) {
    return screen.say(`Your journal is full, with ${limits.journalEntries} results. Remove one to keep this.`, { control });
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
  const said = `${twin ? "Already kept" : "Kept"} as result ${number} in your journal.`;
  screen.say(isAmiss ? `${said} But this step asks for a result of its own view.` : said, { control, more: [noteBox(id, "A note on it")], isGood: !isAmiss });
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

export async function openSaved(file, control) {
  const refuse = (why) => screen.say(`${file.name} was not opened. ${why}`, { control });
  const read = async (signal) => {
    if (file.size > limits.journalBytes) return refuse(`It is larger than ${limits.journalBytes / 2 ** 20} MB.`);
    return server.readJournal(file, signal).catch((error) => (error instanceof server.Refused ? refuse(error.message) : Promise.reject(error)));
  };
  const saved = await ask(control, `Reading ${file.name}`, read);
  if (saved && journal.isAnothers(saved)) askWhose(saved, control);
  else if (saved) await merge(saved, control);
}

function askWhose(saved, control) {
  const action = { title: "Open it anyway", run: () => merge(saved, control), seconds: 120 };
  screen.say(`That is the journal of ${saved.name}, and this one is of ${journal.name()}. Nothing has been opened, since that would mix the two.`, { control, action });
}

/** If it `isExpected`, only trouble is worth a word. */
async function merge(saved, control, isExpected = false) {
  const { size, conflicts, take } = await journal.together(saved);
  if (size > limits.journalEntries) {
    return screen.say(`That journal was not opened. With those here, it makes ${size} results; the limit is ${limits.journalEntries}.`, { control });
  }
  if (isExpected && !saved.entries.length && !Object.keys(saved.answers).length && !saved.name) return;
  const putBack = await take();
  lesson.refresh();
  const now = `You now have ${size} kept and ${Object.keys(journal.answers()).length} answered.`;
  const both = conflicts.length ? ` You wrote different things on two devices in ${conflicts.map(titleOf).join(", ")}. Both are there; delete what you do not want.` : "";
  if (both || !isExpected) offerUndo(`Opened ${saved.name ? `the journal of ${saved.name}` : "a journal"}. ${now}${both}`, putBack, control);
}

function titleOf(item) {
  const key = item.slice(item.indexOf("/") + 1);
  return item.startsWith("note/") ? `the note on result ${journal.entries().findIndex(({ id }) => id === key) + 1}` : `“${journal.answer(key).title || key}”`;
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
  openEntry({ dataset: { id } }) {
    const { tab, settings } = journal.entry(id);
    views.arrive({ tab, settings }, { isNewEntry: true });
    scrollTo(0, 0);
  },
  async downloadPicture(control) {
    const { tab, settings } = views.meant(control) ?? {};
    if (!tab) return;
    const request = () => ({ tab, settings, owner: work.ownerName() });
    download(await ask(control, "Making the file…", (signal) => server.job("picture", request, signal)), control);
  },
};
