// What is on the screen. Nothing here decides anything, or asks the server.

import * as drafts from "./drafts.js";
import { morph, parsed } from "./morph.js";
import { redrawSticker } from "./sticker.js";
import { showTally } from "./tally.js";
import * as work from "./work.js";

const QUIET_MS = 400; // an answer that comes sooner needs no progress bar
const ECHO_MS = 5000;
const find = (selector) => document.querySelector(selector);
const [panel, bar] = [find("[role=tabpanel]"), find("#working")];
const pictureAddresses = new Map(); // an upload's handle -> { address, isConverted }, with a promise of its blob: URL
const painters = [];
const TITLE = document.title;
let barTimer;
let echoTimer;

export const tabButtons = [...document.querySelectorAll("[role=tab]")];
export const buttonOf = (tab) => tabButtons.find((button) => button.dataset.tabs.split(" ").includes(tab));
export const isTab = (tab) => Boolean(buttonOf(tab));
export const currentTab = () => panel.dataset.tab || undefined;
export const firstTab = tabButtons[0].dataset.tab;

/** `paint` adds what only the browser knows, whenever a view or the student's work has changed. */
export const alsoPaint = (paint) => painters.push(paint);

/** With no `tab`, the panel goes. */
export function showTab(tab) {
  Object.assign(panel, { id: `tab-${tab}`, hidden: !tab }).dataset.tab = tab ?? "";
  find("nav").hidden = !tab;
  if (tab) panel.setAttribute("aria-labelledby", buttonOf(tab).id);
  for (const button of tabButtons) {
    const isChosen = button === buttonOf(tab);
    if (isChosen) button.dataset.tab = tab; // so that it leads back to the same view
    button.setAttribute("aria-selected", isChosen);
    button.tabIndex = isChosen ? 0 : -1;
    if (isChosen) document.title = `${button.textContent} · ${TITLE}`;
  }
  show("controls", "");
  show("result", "");
  find("[data-command=share]").hidden = Boolean(tab);
}

/** `region` is "controls" or "result". */
export function show(region, html) {
  const draftOf = (input) => (input.nodeName === "SELECT" ? undefined : drafts.get(currentTab(), input.dataset.field));
  const [rest, lead, revealed] = [parsed(html), document.createDocumentFragment(), find("[data-reveal]")];
  lead.append(...rest.querySelectorAll("[data-lead]"));
  const isTyped = (input) => draftOf(input) !== undefined;
  morph(find(`#${region}-lead`), lead, isTyped);
  morph(find(`#${region}`), rest, isTyped);
  for (const chosen of panel.querySelectorAll(".views [aria-pressed=true]")) {
    chosen.parentElement.scrollLeft = chosen.offsetLeft + chosen.offsetWidth / 2 - chosen.parentElement.clientWidth / 2;
  }
  if (find("[data-reveal]") !== revealed) find("[data-reveal]")?.scrollIntoView({ block: "nearest" });
  for (const input of panel.querySelectorAll("[data-field]")) {
    if (draftOf(input) !== undefined && input.value !== draftOf(input)) input.value = draftOf(input);
  }
  find("[data-command=share]").hidden = false;
  showOwnWork();
  redrawSticker(currentTab());
  showTally();
}

/** Call `repaint`, and then see to it that the student can read the verdict on what they did. */
export function answer(control, repaint) {
  const staysPut = control?.closest("[data-tweak], [data-place], [data-dial], [aria-expanded], .mark");
  const before = { top: control?.getBoundingClientRect().top, verdict: find(".finding")?.textContent };
  repaint();
  const verdict = find(".finding");
  if (!control || !verdict) return;
  // What is being worked with stays under the finger, and a verdict out of sight is echoed.
  const isRow = control.isConnected && control.matches("[aria-expanded], .mark");
  if (isRow && !find("[data-reveal]")) scrollBy(0, control.getBoundingClientRect().top - before.top);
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

/** The pictures, captions and journal that only the browser has. */
export function showOwnWork() {
  for (const input of panel.querySelectorAll("[data-caption]")) {
    const caption = work.upload(input.dataset.caption)?.caption ?? "";
    if (input.value !== caption) input.value = caption;
  }
  for (const [handle, { address, isConverted }] of pictureAddresses) {
    const isStale = !work.upload(handle) || work.upload(handle).isConverted !== isConverted;
    if (isStale && pictureAddresses.delete(handle)) address.then(URL.revokeObjectURL);
  }
  for (const image of panel.querySelectorAll("img[data-upload]")) {
    addressOf(image.dataset.upload).then((address) => {
      if (address && image.src !== address) image.src = address;
    });
  }
  painters.forEach((paint) => paint());
}

function addressOf(handle) {
  if (!pictureAddresses.has(handle)) {
    const address = work.bytesOf(handle).then((bytes) => bytes && URL.createObjectURL(new Blob([bytes])));
    pictureAddresses.set(handle, { address, isConverted: work.upload(handle)?.isConverted });
  }
  return pictureAddresses.get(handle).address;
}

export function markStale(isStale) {
  for (const region of document.querySelectorAll("[data-region=result]")) region.setAttribute("aria-busy", isStale);
}

/**
 * A message, beside the `control` that caused it if that is still there. It goes with the next
 * request, unless its `action` ({ title, run, seconds }) is to be on offer for some seconds.
 * `more` are elements to follow the text, and `isGood` says that nothing has gone wrong.
 */
export function say(text, { control, action, more = [], isGood = false } = {}) {
  const message = Object.assign(document.createElement("p"), { className: `notice said ${isGood ? "good" : ""}`, textContent: text });
  message.setAttribute("role", isGood ? "status" : "alert");
  message.dataset.isLocal = true;
  message.append(...more);
  if (action) {
    const button = Object.assign(document.createElement("button"), { className: "chip", textContent: action.title });
    button.onclick = action.run;
    message.append(button);
    if (action.seconds) {
      message.dataset.stays = true;
      button.addEventListener("click", () => message.remove());
      setTimeout(() => message.remove(), 1000 * action.seconds);
    }
  }
  let place = control?.isConnected && control.closest(".fields, .chips, .pair");
  while (place?.nextSibling?.dataset?.isLocal) place = place.nextSibling;
  place ? place.after(message) : find(!panel.hidden ? "#notices" : find("#lesson").hidden ? "#class-notices" : "#step").append(message);
  if (control || action) message.scrollIntoView({ block: "nearest" });
}

/** What is filled in around `button`, or nothing if the browser has objected to it. */
export function filledIn(button) {
  const form = button.closest("[data-form]");
  clearMessages();
  if (![...form.querySelectorAll("input")].every((input) => input.reportValidity())) return [];
  return [...form.querySelectorAll("input:not([type=radio]), input:checked")].map((input) => (input.type === "number" ? input.valueAsNumber : input.value));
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
