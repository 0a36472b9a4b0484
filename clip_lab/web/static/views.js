// Which view is shown, and getting the next one. A request holds a view's whole settings and what
// the student has changed since, and is repeated until it is answered, replaced or stopped.
// Settings are accepted when they give a result. Only then are they stored, shared or sent.

import * as address from "./address.js";
import * as drafts from "./drafts.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import { watchStatus } from "./status.js";
import * as work from "./work.js";

/**
 * @typedef {Record<string, any>} Settings
 *
 * @typedef {object} ViewRequest As web/view_request.py reads it.
 * @property {string} tab
 * @property {Settings} settings
 * @property {Settings} [subject]
 * @property {Settings[]} changes
 * @property {boolean} [fromLink]
 * @property {boolean} [isArrival]
 *
 * @typedef {object} Cause Why a request is made, which the server never sees.
 * @property {Element} [control] what was used
 * @property {drafts.Draft[]} [typed] what was submitted with it
 * @property {boolean} [isNewEntry] Back is to return to the view before
 * @property {boolean} [isQuiet] nobody asked for it, so it shows no progress
 * @property {boolean} [isForgotten] its result is not to be stored
 * @property {boolean} [keepsMessages]
 * @property {number} [scroll] where the page stood when this entry of the history was left
 *
 * @typedef {object} View The server's `controls` event, and then its result.
 * @property {string} tab
 * @property {Settings} settings
 * @property {Settings} subject
 * @property {Settings} setup
 * @property {string} link
 * @property {boolean} isPrivate
 * @property {string} pages
 * @property {string} why
 * @property {string} controls
 * @property {string} [result] absent if these settings gave none
 *
 * @typedef {"accepted" | "refused" | "replaced"} Outcome
 * @typedef {Readonly<{ request: ViewRequest, cause: Cause, outcome: Promise<Outcome> }>} Question
 */

const REFRESH_MS = 3000; // while a gallery is being indexed
const acceptListeners = [];

/** @type {View | null} */
let shown = null;
/** @type {Question | null} What the student has asked for, until any of it is on the screen. */
let unanswered = null;
/** @type {Map<string, Question>} By view. */
const leftUnanswered = new Map();
/** @type {View | null} The latest controls, which may be for settings that give no result. */
let offered = null;
let stopper = new AbortController();
let sentWork = "";
let refreshTimer;
let game = "";

/** The accepted view on the screen. */
export const current = () => (shown?.result === undefined ? undefined : shown);
export const isChanging = () => Boolean(unanswered);
export const onAccept = (listener) => acceptListeners.push(listener);

/**
 * The view that the student means by "this", once it has settled. If there is none, they are told why.
 * @returns {Promise<View | undefined>}
 */
export async function meant(control) {
  const decline = (why) => void screen.say(why, { control });
  while (unanswered) {
    const { request, outcome } = unanswered;
    const ending = await outcome;
    if (ending === "refused" || (ending === "replaced" && !unanswered)) return undefined; // or stopped
    if (ending === "replaced" && unanswered.request !== request)
      return decline("The view changed first. Tap that again.");
  }
  screen.clearMessages();
  if (drafts.isAnyUntried()) return decline("What you typed has not been run yet. Run it, and then tap this again.");
  return current() ?? decline("There is no result here yet.");
}

/** Go to a view as the student last had it, or with no `view` to the last one of that tab. */
export function open({ tab, view = work.lastViewIn(tab) }, changes = {}) {
  const asked = Object.keys(changes).length ? [changes] : [];
  if (!screen.isShowing(tab, view)) address.opening(tab, view);
  else if (shown && asked.length) return change(changes);
  work.noteOpened(tab, view);
  return arrive({ ...work.wayBackToView(tab, view), changes: asked });
}

/**
 * Go to a view with these very settings. If it `isArrival`, as much of them as works will do.
 * @param {Partial<ViewRequest> & { scroll?: number }} place
 * @param {Cause} cause
 */
export function arrive({ tab = screen.firstTab, changes = [], scroll, ...rest }, cause = {}) {
  const request = { tab, settings: {}, changes, isArrival: !changes.length, ...rest };
  if (screen.isShowing(tab, request.settings.view) && !cause.isForgotten) return ask(request, { ...cause, scroll });
  if (cause.isForgotten) leftUnanswered.clear();
  else if (unanswered?.request.changes.length) leftUnanswered.set(JSON.stringify(screen.currentView()), unanswered);
  shown = offered = null;
  if (cause.isNewEntry) address.opening(tab, request.settings.view);
  screen.showTab(screen.isTab(tab) ? tab : screen.firstTab, request.settings.view);
  const left = takeUpAgain(request);
  if (!left) return ask(request, { ...cause, scroll, isNewEntry: false });
  return ask(
    { ...request, changes: [...left.request.changes, ...changes], isArrival: false },
    { typed: left.cause.typed },
  );
}

/** What was on its way when this view was left, unless the view or its subject has changed since. */
function takeUpAgain(/** @type {ViewRequest} */ { settings, subject }) {
  const key = JSON.stringify(screen.currentView());
  const left = leftUnanswered.get(key);
  leftUnanswered.delete(key);
  const now = { ...settings, ...subject };
  return left && Object.entries(left.request.settings).every(([name, value]) => now[name] === value) ? left : undefined;
}

/** Show no view at all, as while its result is being predicted. */
export function leave() {
  stopper.abort();
  clearTimeout(refreshTimer);
  shown = offered = unanswered = null;
  screen.hideWorking();
  screen.clearMessages();
  screen.showTab(undefined);
}

/** A change made in the result is about that result, even if another is on its way. */
export function change(changes, /** @type {Cause} */ cause = { isNewEntry: true }) {
  const earlier = shown && cause.control?.closest("[data-region=result]") ? null : unanswered;
  const base = earlier?.request ?? (shown && again(shown));
  if (!base) return Promise.resolve("refused");
  const typed = [...(earlier?.cause.typed ?? []), ...(cause.typed ?? [])];
  const isNewEntry = Boolean(shown) && (cause.isNewEntry || earlier?.cause.isNewEntry);
  return ask({ ...base, changes: [...base.changes, changes], isArrival: false }, { ...cause, typed, isNewEntry });
}

/** The same view again, since what it shows has changed. */
export function refresh(/** @type {Cause} */ cause = { isQuiet: true, isForgotten: true }) {
  if (unanswered) ask(unanswered.request, { ...unanswered.cause, keepsMessages: true });
  else if (shown) ask({ ...again(shown), isArrival: true }, cause);
}

/** In a game a try gets only its verdict, so that the whole room can have theirs. */
export function play(/** @type {string} */ name) {
  const isShownOtherwise = name !== game && shown?.tab === "attack";
  game = name;
  if (isShownOtherwise) queueMicrotask(() => refresh()); // unless the class has led elsewhere by then
}

export function refreshIfWorkChanged() {
  if (sentWork !== JSON.stringify(work.describe())) refresh();
}

export function stop() {
  if (stopper.signal.aborted) return;
  stopper.abort();
  const stopped = unanswered;
  const run = () => (stopped ? ask(stopped.request, stopped.cause) : refresh({}));
  stay();
  screen.say("Stopped. What was finished is kept, and so is everything that you added.", {
    action: { title: "Go on", run },
  });
}

/** @returns {ViewRequest} */
const again = ({ tab, settings }) => ({ tab, settings, changes: [] });

/**
 * @param {ViewRequest} request
 * @param {Cause} cause
 * @returns {Promise<Outcome>}
 */
function ask(request, cause) {
  stopper.abort();
  clearTimeout(refreshTimer);
  const { signal } = (stopper = new AbortController());
  if (!cause.isQuiet) {
    if (!cause.keepsMessages) screen.clearMessages();
    screen.markStale(true);
    screen.showWorking("Working…");
  }
  const outcome = new Promise((settle) => {
    signal.addEventListener("abort", () => settle("replaced"));
    fetchView(request, cause, signal, settle);
  });
  unanswered = cause.isQuiet ? null : Object.freeze({ request, cause, outcome });
  return outcome;
}

/**
 * @param {ViewRequest} request
 * @param {Cause} cause
 * @param {AbortSignal} signal
 * @param {(outcome: Outcome) => void} settle
 */
async function fetchView(request, cause, signal, settle) {
  let isAccepted = false;
  const showResult = (html) => {
    accept(
      { ...offered, result: html },
      request,
      isAccepted ? { ...cause, isNewEntry: false, scroll: undefined } : cause,
    );
    isAccepted = true;
    settle("accepted");
  };
  const hear = (event) => {
    if (event.type === "controls") screen.showControls((offered = event));
    else if (cause.isQuiet) return;
    else if (event.type === "partial") showResult(event.html);
    else screen.showWorking(event.text, event.share);
  };
  const body = () => {
    sentWork = JSON.stringify(work.describe());
    return { ...request, hasSeenNote: work.hasSeenContentNote(), game: request.tab === "attack" ? game : "" };
  };
  const attempt = async (tries) => {
    const answer = await server.job("view", body, signal, hear, (uploads) => lendAll(uploads, cause.control, signal));
    if (tries) watchStatus(); // the server may be another one by now
    return answer;
  };
  const onWait = (why) =>
    screen.showWorking(
      `${why} This view will fill in by itself.${work.exists() ? " All that you added is safe." : ""}`,
    );
  const { answer, refusal } = await server.patiently(attempt, signal, onWait);
  if (signal.aborted) return;
  if (refusal) settle("refused");
  else showResult(answer.html);
  stopper.abort(); // there is nothing left to stop
  if (refusal) return refuse(refusal, request, cause);
  screen.hideWorking();
  screen.offerClass(answer.hasClass);
  answer.notices.forEach((notice) => screen.say(notice));
  if (answer.mayChange) refreshTimer = setTimeout(refresh, REFRESH_MS);
  if (!cause.isForgotten) acceptListeners.forEach((listener) => listener());
}

function refuse(message, /** @type {ViewRequest} */ request, /** @type {Cause} */ cause) {
  drafts.noteRefused(cause.typed ?? []);
  if (!shown && request.changes.length) ask({ ...request, changes: [], isArrival: true }, {});
  else stay();
  screen.say(message, { control: cause.control });
}

async function lendAll(uploads, control, signal) {
  for (const [number, upload] of uploads.entries()) {
    screen.showWorking(`Sending ${upload.name}, ${number + 1} of ${uploads.length}`, number / uploads.length);
    try {
      await server.lend(upload, signal);
    } catch (error) {
      if (!(error instanceof server.Refused)) throw error;
      await work.remove(upload.handle);
      if (!work.TABS_OF_MANY.includes(upload.tab)) throw error;
      screen.say(`Not added: ${error.message}`, { control });
    }
  }
}

/**
 * @param {View} view
 * @param {ViewRequest} request
 * @param {Cause} cause
 */
function accept(view, request, cause) {
  [shown, unanswered] = [view, null];
  drafts.noteAccepted(cause.typed ?? []);
  address.write(view, cause.isNewEntry);
  screen.answer(cause.control, () => screen.show(view));
  if (cause.scroll !== undefined) scrollTo(0, cause.scroll);
  if (cause.isForgotten) return;
  const isOwnSetup = request.changes.some((changes) => !("picture" in changes));
  for (const { name } of work.remember(view, isOwnSetup))
    screen.say(`To make room, your oldest upload here (${name}) was removed.`);
}

/** With the last result, or at least with the controls. */
function stay() {
  [shown, unanswered] = [current() ?? offered, null];
  screen.hideWorking();
  screen.show(shown);
}
