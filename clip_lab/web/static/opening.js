// Opening a journal from elsewhere: a saved file, or what came along from a frame.

import { offerUndo } from "./commands.js";
import * as journal from "./journal.js";
import { ask, keep } from "./keeping.js";
import * as lesson from "./lesson.js";
import * as screen from "./screen.js";
import * as server from "./server.js";

const limits = JSON.parse(document.body.dataset.limits);

/** What `ownTab.takeAlong` has left to do. */
export async function settleIn({ saved, toKeep, isLeftBehind }) {
  const control = document.querySelector("#class-notices span");
  if (isLeftBehind)
    screen.say("Your work did not come along. Go back to the course page, and tap its button again.", { control });
  if (saved && journal.isAnothers(saved)) askWhose(saved, control);
  else if (saved) await merge(saved, control, true);
  if (!toKeep) return;
  keep(control, toKeep);
  screen.say("Keeping your result. Stay here until that is done.", { control, isGood: true });
}

export async function openSaved(file, control) {
  const refuse = (why) => screen.say(`${file.name} was not opened. ${why}`, { control });
  const read = async (signal) => {
    if (file.size > limits.journalBytes) return refuse(`It is larger than ${limits.journalBytes / 2 ** 20} MB.`);
    return server
      .readJournal(file, signal)
      .catch((error) => (error instanceof server.Refused ? refuse(error.message) : Promise.reject(error)));
  };
  const saved = await ask(control, `Reading ${file.name}`, read);
  if (saved && journal.isAnothers(saved)) askWhose(saved, control);
  else if (saved) await merge(saved, control);
}

function askWhose(saved, control) {
  const action = { title: "Open it anyway", run: () => merge(saved, control), seconds: 120 };
  screen.say(
    `That is the journal of ${saved.name}, and this one is of ${journal.name()}. Nothing has been opened, since that would mix the two.`,
    { control, action },
  );
}

/** If it `isExpected`, only trouble is worth a word. */
async function merge(saved, control, isExpected = false) {
  const { size, conflicts, take } = await journal.together(saved);
  if (size > limits.journalEntries) {
    return screen.say(
      `That journal was not opened. With those here, it makes ${size} results; the limit is ${limits.journalEntries}.`,
      { control },
    );
  }
  if (isExpected && !saved.entries.length && !Object.keys(saved.answers).length && !saved.name) return;
  const putBack = await take();
  lesson.refresh();
  const now = `You now have ${size} kept and ${Object.keys(journal.answers()).length} answered.`;
  const both = conflicts.length
    ? ` You wrote different things on two devices in ${conflicts.map(titleOf).join(", ")}. Both are there; delete what you do not want.`
    : "";
  if (both || !isExpected)
    offerUndo(`Opened ${saved.name ? `the journal of ${saved.name}` : "a journal"}. ${now}${both}`, putBack, control);
}

function titleOf(item) {
  const key = item.slice(item.indexOf("/") + 1);
  return item.startsWith("note/")
    ? `the note on result ${journal.entries().findIndex(({ id }) => id === key) + 1}`
    : `“${journal.answer(key).title || key}”`;
}
