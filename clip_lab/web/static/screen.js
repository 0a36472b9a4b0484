// What is on the screen. Nothing here decides anything, or asks the server.

import * as drafts from "./drafts.js";
import { morph, parsed } from "./morph.js";
import { redrawSticker } from "./sticker.js";

const QUIET_MS = 400; // an answer that comes sooner needs no progress bar
const ECHO_MS = 5000;
const find = (selector) => document.querySelector(selector);
const [panel, bar] = [find("[role=tabpanel]"), find("#working")];
const painters = [];
const TITLE = document.title;
let barTimer;
let echoTimer;

export const tabButtons = [...document.querySelectorAll("[role=tab]")];
const waysIn = [...document.querySelectorAll("[data-tabs]")]; // and the title, which leads to the start page
export const buttonOf = (tab) => waysIn.find((button) => button.dataset.tabs.split(" ").includes(tab));
export const isTab = (tab) => Boolean(buttonOf(tab));
export const currentTab = () => panel.dataset.tab || undefined;
export const currentView = () => ({ tab: currentTab(), view: panel.dataset.view || undefined });
export const isShowing = (tab, view = "") => tab === currentTab() && view === panel.dataset.view;
export const firstTab = waysIn[0].dataset.tab;

/** `paint` adds what only the browser knows, whenever a view or the student's work has changed. */
export const alsoPaint = (paint) => painters.push(paint);

/** With no `tab`, the panel goes. */
export function showTab(tab, view) {
  if (buttonOf(tab) !== buttonOf(currentTab())) find("#pages").replaceChildren();
  Object.assign(panel, { id: `tab-${tab}`, hidden: !tab });
  Object.assign(panel.dataset, { tab: tab ?? "", view: view ?? "" });
  for (const nav of document.querySelectorAll("nav")) nav.hidden = !tab;
  if (tab) panel.setAttribute("aria-labelledby", buttonOf(tab).id);
  for (const button of tabButtons) {
    const isChosen = button === buttonOf(tab);
    if (isChosen) button.dataset.tab = tab; // so that it leads back to the same view
    button.setAttribute("aria-selected", String(isChosen));
  }
  document.title = tabButtons.includes(buttonOf(tab)) ? `${buttonOf(tab).textContent} · ${TITLE}` : TITLE;
  find("#why").replaceChildren();
  find("#result-lead").style.minHeight = "";
  fill("controls", "");
  fill("result", "");
  find("[data-command=share]").hidden = Boolean(tab);
  showOwnWork();
}

/** All of a view, or with none whatever is there of it. */
export function show(view) {
  markStale(false);
  if (!view) return;
  fill("result", view.result ?? "");
  // The controls are under the headline, so a shorter one must not pull them from under the finger.
  find("#result-lead").style.minHeight = view.result ? `${find("#result-lead").offsetHeight}px` : "";
  showControls(view);
  find("[data-command=share]").hidden = view.result === undefined;
}

export function showControls({ settings, pages, why, controls }) {
  panel.dataset.view = settings.view ?? "";
  morph(find("#pages"), parsed(pages));
  morph(find("#why"), parsed(why));
  fill("controls", controls);
  showOwnWork();
  drafts.paint();
  redrawSticker();
}

/** `region` is "controls" or "result". */
function fill(region, html) {
  const draftOf = (input) => (input.nodeName === "SELECT" ? undefined : drafts.get(input.dataset));
  const [rest, revealed] = [parsed(html), find("[data-reveal]")];
  const isTyped = (input) => draftOf(input) !== undefined;
  for (const part of ["lead", "more"]) {
    const marked = document.createDocumentFragment();
    marked.append(...rest.querySelectorAll(`[data-${part}]`));
    morph(find(`#${region}-${part}`), marked, isTyped);
  }
  morph(find(`#${region}`), rest, isTyped);
  if (find("[data-reveal]") !== revealed) find("[data-reveal]")?.scrollIntoView({ block: "nearest" });
  for (const input of panel.querySelectorAll("[data-field]")) {
    if (isTyped(input) && input.value !== draftOf(input)) input.value = draftOf(input);
  }
}

/** Call `repaint`, and then see to it that the student can read the verdict on what they did. */
export function answer(control, repaint) {
  const staysPut = control?.closest("[data-tweak], [data-place], [data-dial], [aria-expanded], .mark");
  const before = { top: control?.getBoundingClientRect().top, verdict: find(".finding")?.textContent };
  repaint();
  const verdict = find(".finding");
  if (!control || !verdict) return;
  // What is being worked with stays under the finger, and a verdict out of sight is echoed.
  if (control.isConnected && staysPut && !find("[data-reveal]"))
    scrollBy(0, control.getBoundingClientRect().top - before.top);
  const { top, bottom } = verdict.getBoundingClientRect();
  if (top >= 0 && bottom <= innerHeight) return;
  if (!staysPut) (verdict.closest("#result-lead") ? panel : verdict).scrollIntoView({ block: "start" });
  else if (verdict.textContent !== before.verdict) echo(verdict.textContent);
}

/** For a moment, at the top of the screen. */
export function echo(text) {
  if (!text) return;
  Object.assign(find("#echo"), { textContent: text, hidden: false });
  clearTimeout(echoTimer);
  echoTimer = setTimeout(() => (find("#echo").hidden = true), ECHO_MS);
}

/** The pictures, captions, marks and journal that only the browser has. */
export const showOwnWork = () => painters.forEach((paint) => paint());

export function markStale(isStale) {
  for (const region of document.querySelectorAll("[data-region=result]")) region.setAttribute("aria-busy", isStale);
}

/**
 * A message. It goes with the next request, unless its action is to be on offer for some seconds.
 * @param {string} text
 * @param {object} [how]
 * @param {Element} [how.control] it stands beside this, if that is still there
 * @param {{ title: string, run: () => unknown, seconds?: number }} [how.action]
 * @param {Element[]} [how.more] to follow the text
 * @param {boolean} [how.isGood] nothing has gone wrong
 */
export function say(text, { control, action, more = [], isGood = false } = {}) {
  const message = Object.assign(document.createElement("p"), {
    className: `notice said ${isGood ? "good" : ""}`,
    textContent: text,
  });
  message.setAttribute("role", isGood ? "status" : "alert");
  message.dataset.isLocal = "true";
  message.append(...more);
  if (action) {
    const button = Object.assign(document.createElement("button"), { className: "chip", textContent: action.title });
    button.onclick = action.run;
    message.append(button);
    if (action.seconds) {
      message.dataset.stays = "true";
      button.addEventListener("click", () => message.remove());
      setTimeout(() => message.remove(), 1000 * action.seconds);
    }
  }
  let place = control?.isConnected && control.closest(".fields, .chips, .pair");
  while (place?.nextElementSibling?.matches(".said")) place = place.nextElementSibling;
  place
    ? place.after(message)
    : find(!panel.hidden ? "#notices" : find("#lesson").hidden ? "#class-notices" : "#step").append(message);
  if (control || action) message.scrollIntoView({ block: "nearest" });
}

/** What is filled in around `button`, or nothing if the browser has objected to it. */
export function filledIn(button) {
  const form = button.closest("[data-form]");
  clearMessages();
  if (![...form.querySelectorAll("input")].every((input) => input.reportValidity())) return [];
  return [...form.querySelectorAll("input:not([type=radio]), input:checked")].map((input) =>
    input.type === "number" ? input.valueAsNumber : input.value,
  );
}

export function clearMessages() {
  document.querySelectorAll(".said:not([data-stays])").forEach((message) => message.remove());
  find("#share").replaceChildren();
}

export function offerClass(isRunning) {
  find("#class-offer").hidden = !isRunning;
}

export function showShare(html) {
  find("#share").innerHTML = html;
  find("#share").scrollIntoView({ block: "nearest" });
}

/** Without a `share` of the way, the bar only moves to and fro. */
export function showWorking(text, share, mayStop = true) {
  bar.querySelector("span").textContent = text;
  bar.querySelector("button").hidden = !mayStop;
  const meter = bar.querySelector("progress");
  share ? (meter.value = share) : meter.removeAttribute("value");
  barTimer ??= setTimeout(() => (bar.hidden = false), QUIET_MS);
}

export function hideWorking() {
  clearTimeout(barTimer);
  barTimer = null;
  bar.hidden = true;
}
