// A phone in a live class. The server pushes the class's card and place; the page goes along for as
// long as the student has not wandered off. The address says which class it is in.

import * as address from "./address.js";
import * as contributions from "./contributions.js";
import * as drafts from "./drafts.js";
import * as journal from "./journal.js";
import * as lesson from "./lesson.js";
import { morph, parsed } from "./morph.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import * as views from "./views.js";
import * as work from "./work.js";

const find = (selector) => document.querySelector(selector);
let code;
let state = {}; // all that the server has pushed
let trouble = "";
let isPulled = false; // the next place is gone to, wherever the student is
let isIn = false; // the class has answered, so its record is in storage
let stopper;

/** `isAtOnce`: the student has just asked for the class, and for no view of their own. */
export async function join(typed, isAtOnce, control = undefined) {
  stopper?.abort();
  const { signal } = (stopper = new AbortController());
  code = typed.toUpperCase().replace(/[^A-Z0-9]/g, "");
  [state, isPulled, isIn] = [{}, isAtOnce, false];
  const onTrouble = (why) => {
    trouble = `${why} Trying again; nothing of yours is lost.`;
    contributions.hear(undefined);
    paint();
  };
  const refusal = await server.follow(
    "class/follow",
    () => ({ code, owner: work.ownerName() }),
    signal,
    (parts) => hear(parts, control),
    onTrouble,
  );
  if (refusal && !signal.aborted) leave(refusal, control);
}

function hear(parts, control) {
  const stored = contributions.record();
  const before = state.place ?? (stored?.code === code ? stored.place : undefined);
  Object.assign(state, parts);
  if (state.status === "ended") return end();
  if (state.status === "unknown" && !before)
    return leave(`No class has the code “${code}”. Check it on the projector.`, control);
  trouble = state.status === "on" ? "" : "The lab has restarted. Waiting for the presenter; nothing of yours is lost.";
  if (state.status === "on") {
    if (!isIn) enter();
    views.play(state.place.game ?? "");
    for (const part of ["about", "card", "send"]) if (part in parts) morph(find(`#class-${part}`), parsed(parts[part]));
    const hasMoved = before?.id !== state.place.id;
    if (isPulled || !before) goTo(state.place);
    else if (hasMoved && isAt(before)) goTo(state.place, before);
    isPulled = false;
    if (hasMoved) contributions.update({ place: state.place });
    noteReveals(parts);
  }
  contributions.hear(
    state.status === "on" ? structuredClone({ votes: state.votes, receipts: state.receipts }) : undefined,
  );
  paint();
}

function enter() {
  contributions.begin(code, {
    onChange: paint,
    onRefusal: (why) =>
      screen.say(why, { control: find("#class-send:not([hidden]) .fields") ?? find("#class-notices span") }),
  });
  isIn = true;
  address.enterClass(code);
  find("#class-offer input").value = code; // for the way back
}

function isAt({ isAnywhere, lesson: lessonId, step, view }) {
  const walked = lesson.currentStep()?.key;
  return (
    Boolean(isAnywhere) || (lessonId ? walked === `${lessonId}/${step}` : !walked && screen.currentTab() === view?.tab)
  );
}

/** A view that the class had at the place `before` stays as the student has made it. */
function goTo(place, before) {
  if (place.isAnywhere) showSomething();
  else if (place.lesson) lesson.walk(place.lesson, place.step);
  else if (!place.view || JSON.stringify(place.view) !== JSON.stringify(before?.view)) {
    if (place.view) drafts.drop({ tab: place.view.tab, view: place.view.settings.view });
    lesson.showOnly(place.view);
  }
  scrollTo(0, 0);
}

function showSomething() {
  if (!screen.currentTab() && !lesson.currentStep()) views.arrive({ settings: {} });
}

/** A prediction that was made and answered before the class stays as it was. */
function noteInJournal(key, changes = {}) {
  if (!journal.answer(key)?.reveal) journal.updateAnswer(key, { ...state[`answer/${key}`], ...changes });
}

function noteReveals(parts) {
  for (const [name, part] of Object.entries(parts)) {
    if (name.startsWith("answer/") && part.reveal) noteInJournal(name.slice("answer/".length));
  }
}

function end() {
  if (contributions.record()?.code === code) contributions.forget();
  find("#class-offer input").value = "";
  leave("The class has ended. Your predictions are in your journal, under My work.", undefined, true);
  screen.offerClass(false);
}

function leave(message, control, isGood = false) {
  stopper.abort();
  if (isIn) screen.offerClass(true);
  [code, state, trouble, isIn] = [undefined, {}, "", false];
  views.play("");
  contributions.hear(undefined);
  address.enterClass(undefined);
  screen.clearMessages();
  showSomething();
  paint();
  if (message) screen.say(message, { control: control ?? find("#class-notices span"), isGood });
}

export function paint() {
  if (isIn && contributions.record()?.code !== code) return leave(); // the work was deleted
  const isHere = isIn && isAt(state.place);
  document.documentElement.classList.toggle("in-class", isIn);
  find("#class").hidden = !isIn;
  find("#class-card").hidden = !isHere;
  find("#class-send").hidden = !(isHere && state.place.round);
  find("#class-away").hidden = !isIn || isHere;
  find("#class-away span").textContent = state.place?.title ?? "";
  Object.assign(find("#class-trouble"), { textContent: trouble, hidden: !trouble });
  for (const button of document.querySelectorAll("[data-choice]")) {
    button.setAttribute("aria-pressed", String(button.dataset.choice === contributions.voteOn(state.place?.poll)));
  }
  for (const line of document.querySelectorAll("[data-sending]")) line.textContent = progressOf(line.dataset.sending);
}

function progressOf(key) {
  if (contributions.isSending(key)) return "Sending…";
  const vote = contributions.voteOn(key);
  const earlier = journal.answer(key)?.reveal ? " Your journal keeps the prediction that you made before." : "";
  return vote === undefined ? "" : `Your vote is in: ${vote}. You can change it until the answer is shown.${earlier}`;
}

export function start() {
  const asked = new URLSearchParams(location.search);
  find("#class-offer input").value ||= contributions.record()?.code ?? "";
  if (asked.get("join")) join(asked.get("join"), !asked.has("tab") && !asked.has("lesson"));
}

export const COMMANDS = {
  joinClass(button) {
    const [typed] = screen.filledIn(button);
    if (typed?.trim()) join(typed, true, button);
  },
  leaveClass: () => leave(),
  rejoin: () => goTo(state.place),
  wander(button) {
    button.closest("details").open = false;
    showSomething();
  },
  vote(button) {
    screen.clearMessages();
    const prediction = button.dataset.choice ?? screen.filledIn(button)[0];
    if (prediction === undefined) return;
    contributions.vote(state.place.poll, prediction);
    noteInJournal(state.place.poll, { prediction });
  },
  async enter(control) {
    const { round } = state.place;
    const view = await views.meant(control);
    if (!view) return;
    // The attack on the screen, which in Smallest is not the one in the settings.
    const differences = find("[role=tabpanel] [data-entry]")?.dataset.entry;
    if (differences) contributions.enter(round, { settings: { ...view.settings, ...JSON.parse(differences) } });
    else screen.say("There is no attack on the screen to send. Make one first.", { control });
  },
  describe(button) {
    const [text] = screen.filledIn(button);
    if (text?.trim()) contributions.enter(state.place.round, { text });
  },
  withdraw: ({ dataset }) => contributions.withdraw(dataset.round),
};
