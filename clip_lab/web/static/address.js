// The address bar and the browser's history. The address holds a view's public link and the step
// of a lesson, and the history entry the view's whole settings.

import { tellAddress } from "./frame.js";
import * as work from "./work.js";

const SCROLL_MS = 300; // Safari allows a hundred changes to the history in thirty seconds
const parameters = (...names) =>
  new URLSearchParams([...new URLSearchParams(location.search)].filter(([name]) => names.includes(name)));
const kept = parameters("embed", "__theme").toString();
let step = ""; // the parameters that name it
let inClass = parameters("join").toString();

/** The request for the view that the current history entry, or else the address, stands for. Settings with no tab are the first topic's. */
export function read() {
  const { tab, view, settings, key, isOpening, scroll } = history.state ?? {};
  if (isOpening) return work.wayBackToView(tab, view);
  if (key) return { tab, settings: work.privateView(key)?.settings ?? { view }, scroll };
  if (settings) return { tab, settings, scroll };
  const link = Object.fromEntries(new URLSearchParams(location.search));
  const own = work.uploads(link.tab).findLast((upload) => upload.link && withKept(upload.link) === location.search);
  if (own) return { tab: own.tab, settings: own.settings };
  const isForTheStart = link.join || link.lesson || Object.keys(link).every((name) => name === "__theme");
  const firstTopic = document.querySelector("[role=tab]").dataset.tabs.split(" ")[0];
  return { tab: link.tab ?? (isForTheStart ? undefined : firstTopic), settings: link, fromLink: true };
}

export const readStep = () => Object.fromEntries(parameters("lesson", "step"));

/** Later addresses name this `{ lesson, step }`, or none. As a new entry, it has no view yet. */
export function enterStep(place, isNewEntry) {
  step = new URLSearchParams(place).toString();
  if (isNewEntry) change(true, null, "");
}

/** The address names the live class with this `code` from now on, or none. */
export function enterClass(code) {
  inClass = code ? `join=${code}` : "";
  const rest = [...new URLSearchParams(location.search)].filter(
    ([name]) => !["join", "lesson", "step", "embed", "__theme"].includes(name),
  );
  change(false, history.state, `?${new URLSearchParams(rest)}`);
}

/** The address stands for no view. */
export const clear = () => change(false, null, "");

/** A new entry, at once, so that Back works however long its view takes. */
export function opening(tab, view) {
  change(true, { tab, view, isOpening: true }, `?${new URLSearchParams({ tab, ...(view && { view }) })}`);
}

export function write({ tab, settings, link, isPrivate }, isNewEntry) {
  const now = history.state && read();
  const isSame = now?.tab === tab && JSON.stringify(now.settings) === JSON.stringify(settings);
  const isPushed = isNewEntry && !isSame;
  const isSecret = isPrivate && Object.keys(settings).length > 0;
  const key = isSecret && work.keepPrivateView(settings, (!isPushed && history.state?.key) || undefined);
  change(isPushed, key ? { tab, view: settings.view, key } : { tab, settings }, link);
}

/** The browser would go back to a place before the view that has it is there. */
export function rememberScrolling() {
  let timer;
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(noteScroll, SCROLL_MS);
  });
}

function noteScroll() {
  if (!document.querySelector("#result[aria-busy=true]:empty"))
    toHistory("replaceState", { ...history.state, scroll: scrollY });
}

function change(isPushed, state, link) {
  if (isPushed) noteScroll();
  toHistory(
    isPushed ? "pushState" : "replaceState",
    state && { scroll: isPushed ? 0 : history.state?.scroll, ...state },
    withKept(link),
  );
  tellAddress(withKept(link));
}

function toHistory(method, state, link = undefined) {
  try {
    history[method](state, "", link);
  } catch {
    // Some course hubs' frames forbid it; "Share this view" still works.
  }
}

function withKept(link) {
  return `?${[link.slice(1), step, inClass, kept].filter(Boolean).join("&")}`;
}
