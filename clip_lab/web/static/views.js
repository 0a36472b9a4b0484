// Which view is shown, and getting the next one. A request holds a view's whole settings and what
// the student has changed since, and is repeated until it is answered, replaced or stopped.
// Beside it goes `how`, which the server never sees:
//   control, typed   what was used, and the drafts that went along
//   isNewEntry       Back is to return to the view before; not so for an `isTweak`
//   isQuiet          nobody asked for it, so it shows no progress and is not remembered
//   isFresh          the work was deleted, so nothing on screen may stay, and nothing is stored

import * as address from "./address.js";
import * as drafts from "./drafts.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import { watchStatus } from "./status.js";
import { noteMark } from "./tally.js";
import * as work from "./work.js";

const REFRESH_MS = 3000; // while a gallery is being indexed

let shown = null; // the last view that came to an end: { tab, settings, link, isPrivate, controls, result }
let pending = null; // { request, how, stopper, view, work }
let refreshTimer;
const unanswered = new Map(); // a tab -> the request that was still on its way when it was left

/** The view that a link would stand for. */
export const current = () => shown ?? pending?.view;
/** The view that the student means by "this". If that is not settled yet, they are told so. */
export function meant(control) {
  const view = pending && !pending.how.isQuiet ? pending.view : shown;
  const isTyped = Object.values(drafts.untried(screen.currentTab())).some((text) => text.trim());
  if (view && !isTyped) return view;
  screen.clearMessages();
  screen.say(isTyped ? "What you typed has not been run yet. Run it, and then tap this again." : "Your last change is still on its way. Tap this again when it is there.", { control });
}

/** Go to a view, and show as much of it as works. */
export function arrive({ tab = screen.firstTab, settings, fromLink = false, changes = [], isArrival = true }, how = {}) {
  const known = screen.isTab(tab) ? tab : screen.firstTab;
  if (known !== screen.currentTab() || how.isFresh) {
    if (how.isFresh) unanswered.clear();
    else if (pending?.request.changes.length) unanswered.set(screen.currentTab(), pending.request);
    const left = unanswered.get(tab);
    if (left && (how.isNewEntry || JSON.stringify(left.settings) === JSON.stringify(settings))) {
      ({ settings, fromLink = false } = left);
      changes = [...left.changes, ...changes];
    }
    unanswered.delete(tab);
    shown = null;
    screen.showTab(known);
    // At once, so that Back works however long the view takes.
    if (how.isNewEntry) address.write({ tab, settings: {}, link: `?tab=${tab}` }, true);
    how = { ...how, isNewEntry: false };
  }
  ask({ tab, settings, fromLink, changes, isArrival }, how);
}

/** Show no view at all, as while its result is being predicted. */
export function leave() {
  pending?.stopper.abort();
  clearTimeout(refreshTimer);
  shown = pending = null;
  screen.hideWorking();
  screen.clearMessages();
  screen.showTab(undefined);
}

export function openTab(tab, changes) {
  arrive({ tab, settings: work.lastSettings(tab) ?? {}, changes: changes ? [changes] : [] }, { isNewEntry: true });
}

/** A change made in the result is about that result, even if another is on its way. */
export function change(changes, how = {}) {
  const isInResult = Boolean(how.control?.closest("[data-region=result]"));
  const follows = pending && (!shown || !isInResult || pending.isOnScreen);
  const base = follows ? pending.request : { tab: shown.tab, settings: shown.settings, changes: [] };
  const earlier = follows ? pending.how : {};
  ask(
    { ...base, changes: [...base.changes, changes], isArrival: base.isArrival && !shown },
    { ...how, isNewEntry: earlier.isNewEntry || !how.isTweak, typed: { ...earlier.typed, ...how.typed } },
  );
  pending.isOnScreen = isInResult;
}

/** The same view again, since what it shows has changed. A quiet one leaves messages alone. */
export function refresh(how = { isQuiet: true }) {
  if (pending) ask(pending.request, { ...pending.how, keepsMessages: true });
  else if (shown) ask({ tab: shown.tab, settings: shown.settings, changes: [], isArrival: true }, how);
}

export function refreshIfWorkChanged() {
  const latest = pending ?? shown;
  if (latest && latest.work !== JSON.stringify(work.describe())) refresh();
}

export function stop() {
  const stopped = pending;
  if (!stopped) return;
  stopped.stopper.abort();
  const action = { title: "Go on", run: () => ask(stopped.request, stopped.how) };
  fail(stopped, "Stopped. What was finished is kept, and so is everything that you added.", action);
}

async function ask(request, how) {
  pending?.stopper.abort();
  clearTimeout(refreshTimer);
  const mine = (pending = { request, how, stopper: new AbortController() });
  const { signal } = mine.stopper;
  if (!how.isQuiet) {
    if (!how.keepsMessages) screen.clearMessages();
    screen.markStale(true);
    screen.showWorking("Working…");
  }
  const onWait = (why) => screen.showWorking(`${why} This view will fill in by itself.${work.exists() ? " All that you added is safe." : ""}`);
  let result;
  try {
    result = await server.patiently((tries) => fetchView(mine, tries), signal, onWait);
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof server.Refused)) throw error;
    return fail(mine, error.message);
  }
  if (!signal.aborted) succeed(mine, result);
}

async function fetchView(mine, tries) {
  const request = () => {
    mine.work = JSON.stringify(work.describe());
    return { ...mine.request, hasSeenNote: work.hasSeenContentNote() };
  };
  const result = await server.job("view", request, mine.stopper.signal, (event) => onEvent(mine, event), (uploads) => lendAll(uploads, mine));
  if (tries) watchStatus(); // the server may be another one by now
  return result;
}

async function lendAll(uploads, { how, stopper }) {
  for (const [number, upload] of uploads.entries()) {
    screen.showWorking(`Sending ${upload.name}, ${number + 1} of ${uploads.length}`, number / uploads.length);
    try {
      await server.lend(upload, stopper.signal);
    } catch (error) {
      if (!(error instanceof server.Refused)) throw error;
      await work.remove(upload.handle);
      if (!work.TABS_OF_MANY.includes(upload.tab)) throw error;
      screen.say(`Not added: ${error.message}`, { control: how.control });
    }
  }
}

function onEvent(mine, { type, html, ...rest }) {
  if (type === "controls") {
    mine.view = { tab: screen.currentTab(), controls: html, ...rest };
    screen.show("controls", html);
  } else if (mine.how.isQuiet) {
    return;
  } else if (type === "partial") {
    mine.isOnScreen = true;
    screen.answer(mine.how.control, () => screen.show("result", html));
    screen.markStale(false);
    noteUnderWay(mine);
  } else {
    screen.showWorking(rest.text, rest.share);
    if (mine.view) noteUnderWay(mine);
  }
}

/** A verdict or a long job can be left, and come back to, before its view has come to an end. */
function noteUnderWay(mine) {
  if (mine.isNoted) return;
  address.write(mine.view, mine.how.isNewEntry);
  Object.assign(mine, { how: { ...mine.how, isNewEntry: false }, isNoted: true });
  remember(mine.view, mine.how);
}

function succeed(mine, { html, notices, mayChange, hasClass }) {
  screen.offerClass(hasClass);
  screen.answer(mine.how.control, () => end({ ...mine.view, result: html, work: mine.work }, mine.how.isNewEntry));
  notices.forEach((notice) => screen.say(notice));
  if (mine.request.changes.some((changes) => "gold" in changes)) screen.echo(noteMark());
  remember(shown, mine.how);
  if (mayChange) refreshTimer = setTimeout(refresh, REFRESH_MS);
}

function remember(view, { isQuiet, isFresh }) {
  if (isQuiet || isFresh) return;
  for (const { name } of work.remember(view)) screen.say(`To make room, your oldest upload here (${name}) was removed.`);
}

/** The last good view stays. If there is none, at least the controls do. */
function fail({ request, how, view, isNoted, work: described }, message, action) {
  drafts.giveBack(request.tab, how.typed ?? {});
  const bare = { tab: screen.currentTab(), settings: {}, link: `?tab=${screen.currentTab()}`, controls: "" };
  const kept = shown ?? { ...bare, ...view, result: "" };
  // A gallery's list of pictures is the student's work, so it never goes back to an earlier one.
  const controls = request.tab === work.GALLERY_TAB && view ? view.controls : kept.controls;
  end({ ...kept, controls, work: described }, false);
  if (isNoted) remember(kept, how);
  screen.say(message, { control: how.control, action });
}

function end(view, isNewEntry) {
  [shown, pending] = [view, null];
  screen.hideWorking();
  screen.markStale(false);
  screen.show("controls", view.controls);
  screen.show("result", view.result);
  address.write(view, isNewEntry);
}
