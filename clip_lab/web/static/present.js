// The presenter's page, as the projector or as a remote. The server draws it; this sends the moves.

import { element, targetOf } from "./elements.js";
import { inPieces, updated } from "./ledger.js";
import { watchForLostPictures } from "./lost_pictures.js";
import { morph, parsed } from "./morph.js";
import { currentKey, setKey, storeClass, storedClass } from "./present_key.js";
import * as server from "./server.js";

const POINTER_MS = 2500;
const DOUBLE_TAP_MS = 700;
const find = (selector) => document.querySelector(selector);
const root = document.documentElement.classList;
let role = new URLSearchParams(location.search).get("as");
let { bookmark, ledger } = storedClass();
let resuming = Promise.resolve();
let isRestoring = false;
let hasWatched = false; // without a break, so that it cannot have missed the class's end
let lookingAt = ""; // the entry that a remote has open, for itself alone
let moving = Promise.resolve();
let moveStopper = new AbortController();
let isStuck = false; // a move is waiting for something that is not ready
let watchStopper;
let pointerTimer;
let mayGoOnAt = 0;

function showOnly(id) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
}

function say(text) {
  Object.assign(find("#trouble"), { textContent: text, hidden: !text });
}

async function watch() {
  watchStopper?.abort();
  const { signal } = (watchStopper = new AbortController());
  if (!currentKey()) return showOnly("door");
  if (!["projector", "remote"].includes(role)) return showOnly("roles");
  root.add(role);
  const page = location.origin + location.pathname.replace(/present$/, "");
  const request = () => ({ key: currentKey(), page, is_remote: role === "remote", looking_at: lookingAt });
  const refusal = await server.follow("present/watch", request, signal, show, onTrouble);
  if (!refusal || signal.aborted) return;
  showOnly("door");
  say(refusal);
}

/** A screen that cannot hear of a withdrawal must not go on showing the entry. */
function onTrouble(why) {
  root.add("cut-off");
  say(`${why} Trying again; the class will go on from this step.`);
}

function show(parts) {
  for (const region of document.querySelectorAll("[data-part]")) {
    if (region.dataset.part in parts) morph(region, parsed(parts[region.dataset.part]));
  }
  if ("main" in parts) fit();
  if (root.contains("cut-off")) say("");
  if (parts.bookmark !== null) root.remove("cut-off");
  if ("isLocal" in parts) find("#local").hidden = !parts.isLocal;
  if ("bookmark" in parts || parts.ended) hearOf(parts.bookmark, parts.ended);
  if (parts.ledger && !isRestoring) keepLedger(parts);
}

function hearOf(latest = null, ended = []) {
  const isBehind = bookmark && (!latest || (latest.code === bookmark.code && latest.moves < bookmark.moves));
  if (!isBehind || ended.includes(bookmark.code)) return settleOn(latest);
  if (latest || hasWatched) return resume();
  find("#left-off span").textContent = bookmark.code;
  find("#left-off").hidden = false;
  showOnly("lessons");
}

function resume() {
  find("#left-off").hidden = true;
  resuming = act(
    "resume",
    () => ({ bookmark }),
    undefined,
    () => find("#running").hidden && showOnly("lessons"),
  );
}

/** One from before a restart is first given back, and then the server's is heard anew. */
async function keepLedger(parts) {
  hasWatched = !document.hidden;
  if (!ledger || ledger.life === parts.ledger.life) return storeClass(bookmark, (ledger = updated(ledger, parts)));
  const pieces = inPieces(ledger);
  isRestoring = true;
  await resuming;
  for (const piece of pieces) await act("restore", () => piece);
  [ledger, isRestoring] = [undefined, false];
  watch();
}

/** Nobody scrolls a projector, so each column is made smaller until all of it shows. */
function fit() {
  for (const column of document.querySelectorAll(".projector .beat:not(.round) > div")) {
    for (let scale = 1; scale > 0.4; scale -= 0.03) {
      column.style.setProperty("--fit", String(scale));
      if (column.scrollHeight <= column.clientHeight + 1) break;
    }
  }
}

function settleOn(latest) {
  if (latest?.moves !== bookmark?.moves) root.remove("inviting");
  if (latest?.code !== bookmark?.code) ledger = undefined;
  // A double tap or a bounce must neither reveal a vote that it has just opened, nor skip the answer.
  if (latest?.moves !== bookmark?.moves && [latest?.beat, bookmark?.beat].includes("vote"))
    mayGoOnAt = Date.now() + DOUBLE_TAP_MS;
  storeClass((bookmark = latest), ledger);
  find("#left-off").hidden = true;
  showOnly(latest ? "running" : "lessons");
  fit();
}

/** The server's answer, however long it takes. If there is none, the presenter has been told. */
async function act(path, fields = () => ({}), signal = new AbortController().signal, onWait = () => {}) {
  const request = () => ({ key: currentKey(), code: bookmark?.code ?? "", ...fields() });
  const wait = (why) => {
    onWait();
    say(`${why} Trying again.`);
  };
  const { answer, refusal } = await server.patiently(
    () => server.job(`present/${path}`, request, signal, ({ text }) => say(text)),
    signal,
    wait,
  );
  if (refusal && path === "resume") settleOn(null);
  say(refusal ?? "");
  if (answer && "bookmark" in answer) settleOn(answer.bookmark);
  return answer;
}

/** Quick clicks are taken in turn. One that is stuck gives way, so that they never pile up. */
function move(where) {
  if (isStuck) {
    moveStopper.abort();
    [moveStopper, isStuck] = [new AbortController(), false];
  }
  const [{ signal }, clickedAt] = [moveStopper, Date.now()];
  find("[data-fold=menu]")?.removeAttribute("open");
  moving = moving.then(async () => {
    if (signal.aborted || !bookmark || (where.by > 0 && clickedAt < mayGoOnAt)) return;
    const { moves } = bookmark;
    await act(
      "move",
      () => ({ moves, ...where }),
      signal,
      () => (isStuck = true),
    );
    if (!signal.aborted) isStuck = false;
  });
}

const moderate = (action, entry = "") => act("moderate", () => ({ action, entry }));

function suggest(box) {
  const fields = { moves: bookmark.moves, text: box.value };
  box.blur(); // so that the clicker works again
  act("suggest", () => fields);
}

function open(entry) {
  if (role !== "remote") return moderate("open", entry);
  lookingAt = entry;
  watch();
}

/** On the projector, a clicker first closes whatever lies over the step. */
function advance(by) {
  if (root.contains("inviting")) root.remove("inviting");
  else if (role === "projector" && find(".opened")) open("");
  else move({ by });
}

const COMMANDS = {
  start: ({ lesson }) => act("start", () => ({ lesson })),
  next: () => advance(1),
  back: () => advance(-1),
  invite: () => root.toggle("inviting", !root.contains("inviting") && (role === "remote" || !find(".in-lobby"))),
  fullScreen: () =>
    (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()).catch(
      () => {},
    ),
  open: ({ entry }) => open(entry),
  close(dataset) {
    if (role === "remote" && "isShown" in dataset) moderate("open");
    open("");
  },
  approve: ({ entry }) => moderate("approve", entry),
  show: ({ entry }) => moderate("show", entry),
  takeDown: ({ entry }) => moderate("take down", entry),
  strike: ({ entry }) => moderate("strike", entry),
  putBack: ({ entry }) => moderate("put back", entry),
  resume,
  discard: () => act("end"),
  reopen() {
    find("[data-fold=menu]").removeAttribute("open");
    act("reopen", () => ({ moves: bookmark.moves }));
  },
  takeAllDown: () => moderate("take all down"),
  async tallies() {
    const file = await act("tallies");
    if (file) element("a", { href: file.address, download: file.name }).click();
  },
  /** It takes a second tap, since nothing brings a class back. */
  end(_, button) {
    if (Date.now() - button.dataset.asked > DOUBLE_TAP_MS) return act("end");
    button.dataset.asked ??= Date.now();
    button.textContent = "Delete all votes and entries? Tap again";
  },
};

// A clicker sends Page Up and Down, and B or a full stop to blank the screen.
const KEYS = {
  ArrowRight: "next",
  PageDown: "next",
  ArrowLeft: "back",
  PageUp: "back",
  Escape: "close",
  q: "invite",
  f: "fullScreen",
  b: "takeAllDown",
  ".": "takeAllDown",
};

addEventListener("keydown", (event) => {
  const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (
    !command ||
    find("#running").hidden ||
    (targetOf(event).matches("select, input") && !event.key.startsWith("Page")) ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey
  )
    return;
  event.preventDefault();
  if (command === "close") root.remove("inviting");
  if (!event.repeat) COMMANDS[command]({});
});
addEventListener("click", (event) => {
  const chosenRole = targetOf(event).closest("#roles a")?.getAttribute("href");
  if (chosenRole) {
    event.preventDefault(); // a browser that stores nothing would lose the key
    history.replaceState(null, "", chosenRole);
    role = new URLSearchParams(chosenRole).get("as");
    return watch();
  }
  /** @type {HTMLElement} */
  const control = targetOf(event).closest("[data-command]");
  if (control) COMMANDS[control.dataset.command](control.dataset, control);
});
addEventListener("change", (event) => {
  const target = targetOf(event);
  if (!target.matches("[data-jump]") || !target.value) return;
  move({ step: target.value });
  target.value = "";
  target.blur();
});
addEventListener("submit", (event) => {
  event.preventDefault();
  if (targetOf(event).matches("[data-suggest]")) return suggest(targetOf(event).querySelector("input"));
  setKey(find("#door input").value);
  find("#door").querySelector("form").reset();
  say("");
  watch();
});
addEventListener("pointermove", () => {
  root.add("pointing");
  clearTimeout(pointerTimer);
  pointerTimer = setTimeout(() => root.remove("pointing"), POINTER_MS);
});
document.addEventListener("visibilitychange", () => (hasWatched = false));
addEventListener("resize", fit);
document.addEventListener("load", fit, true); // of a picture
addEventListener("hashchange", watch);
watchForLostPictures();
watch();
