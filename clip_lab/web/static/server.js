// Talking to the server. It remembers nothing, so any request here can simply be made again.

import * as work from "./work.js";

const PAGE = work.newToken(); // for the limit on requests at once
const SILENCE_MS = 25_000; // the server's heartbeat is three times as frequent

/** Nothing is wrong with the request, so it is worth repeating. */
export class TryAgain extends Error {}
/** The server's own sentence about what is wrong. */
export class Refused extends Error {}

const NO_CONNECTION = "No connection to the lab.";

async function post(path, body, signal, headers = {}) {
  const options = { method: "POST", body, signal, headers: { "X-Page": PAGE, ...headers } };
  const response = await reaching(fetch(`page/${path}`, options));
  if (response.status === 403 && path.startsWith("present/"))
    throw new Refused("That is not this lab's presenter key.");
  if (response.status === 422) throw new Refused(await reaching(response.text()));
  if (response.status === 413) throw new Refused("The host refused that as too large.");
  if (response.status === 503 && isOfType(response, "text/plain")) throw new TryAgain(await reaching(response.text()));
  if (!response.ok) throw new TryAgain([429, 503].includes(response.status) ? "The lab is busy." : NO_CONNECTION);
  return response;
}

const isOfType = (response, type) => response.headers.get("Content-Type")?.startsWith(type);
const postJson = (path, fields, signal) =>
  post(path, JSON.stringify(fields), signal, { "Content-Type": "application/json" });
const resultIn = async (response) => (await reaching(response.json())).at(-1);

function reaching(promise) {
  return promise.catch(() => Promise.reject(new TryAgain(NO_CONNECTION)));
}

/** Run a job to its result, lending the server whatever uploads it turns out to need. */
export async function job(path, request, signal, onEvent = (_event) => {}, lendAll = lendEach) {
  const sent = new Set();
  for (;;) {
    const end = await stream(path, { ...request(), work: work.describe() }, signal, onEvent);
    if (end.type === "result") return end;
    if (end.type === "error") throw new Refused(end.text);
    if (end.type === "wait") throw new TryAgain(end.text);
    if (end.handles.some((handle) => sent.has(handle))) throw new TryAgain("The lab is busy.");
    end.handles.forEach((handle) => sent.add(handle));
    await lendAll(end.handles.map(work.upload).filter(Boolean), signal);
    signal.throwIfAborted();
  }
}

async function lendEach(uploads, signal) {
  for (const upload of uploads) await lend(upload, signal);
}

/**
 * Repeat `attempt(tries)` until it is answered, refused or stopped. `onWait` hears why it waits.
 * @returns {Promise<{ answer?: any, refusal?: string }>} neither, if it was stopped
 */
export async function patiently(attempt, signal, onWait = (_why) => {}) {
  for (let tries = 0; !signal.aborted; tries++) {
    try {
      const answer = await attempt(tries);
      return signal.aborted ? {} : { answer };
    } catch (error) {
      if (signal.aborted) break;
      if (error instanceof Refused) return { refusal: error.message };
      if (!(error instanceof TryAgain)) throw error;
      onWait(error.message);
      await pause(tries, signal);
    }
  }
  return {};
}

/** Hear what a live class pushes, through any number of lost connections, until stopped. Returns the sentence of a refusal. */
export async function follow(path, request, signal, onState, onTrouble) {
  for (let tries = 0; !signal.aborted; tries++) {
    const connection = new AbortController();
    const drop = () => connection.abort();
    const until = { signal: connection.signal };
    // A phone that has slept or changed networks may hold a dead connection for long.
    signal.addEventListener("abort", drop, until);
    addEventListener("offline", drop, until);
    document.addEventListener("visibilitychange", () => document.hidden || drop(), until);
    const hear = (state) => {
      tries = 0;
      if (!signal.aborted) onState(state);
    };
    try {
      return (await stream(path, request(), connection.signal, hear)).text;
    } catch (error) {
      if (error instanceof Refused) return error.message;
      if (signal.aborted) break;
      if (!(error instanceof TryAgain)) throw error;
      if (tries) onTrouble(error.message);
    } finally {
      drop();
    }
    await pause(tries, signal);
  }
}

/** Hands each event of a job to `onEvent`, and returns the one that ends it. */
async function stream(path, request, signal, onEvent) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  signal.addEventListener("abort", hangUp);
  try {
    const response = await postJson(path, request, connection.signal);
    if (isOfType(response, "application/json")) {
      const events = await reaching(response.json());
      signal.throwIfAborted();
      events.slice(0, -1).forEach((event) => onEvent(event));
      return events.at(-1);
    }
    const reader = response.body.getReader();
    const decoder = new TextDecoder();
    for (let unread = ""; ;) {
      const { value, done } = await reaching(reader.read());
      if (done || signal.aborted) throw new TryAgain(NO_CONNECTION);
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      const lines = (unread + decoder.decode(value, { stream: true })).split("\n\n");
      unread = lines.pop();
      for (const line of lines.filter((each) => each.startsWith("data: "))) {
        const event = JSON.parse(line.slice("data: ".length));
        if (!["controls", "partial", "progress", "state"].includes(event.type)) return event;
        onEvent(event);
      }
    }
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", hangUp);
  }
}

/** Lend the server an upload. What only it could decode comes back small, and is kept so. */
export async function lend({ handle, tab, name }, signal) {
  const bytes = await work.bytesOf(handle);
  if (!bytes) throw new Refused(`${name} is no longer in this browser. Add it again.`);
  const headers = { "X-Owner": work.owner(), "X-Upload": new URLSearchParams({ handle, tab, name }) };
  const response = await post("upload", bytes, signal, headers);
  if (response.status === 200) await work.replaceBytes(handle, await reaching(response.arrayBuffer()));
}

/** With no `handle`, all that the server has of this owner's. */
export function forget(owner, handle = "") {
  return post("forget", null, null, { "X-Owner": owner, "X-Handle": handle });
}

/** The address at which the journal can be downloaded as that `kind` of file. */
export async function handIn(journal, kind, signal) {
  return resultIn(await post(`hand-in/${kind}`, JSON.stringify({ journal }), signal, { "X-Owner": work.ownerName() }));
}

/** The journal in a saved file, checked and cleaned. */
export async function readJournal(file, signal) {
  return (await resultIn(await post("journal", file, signal))).journal;
}

export async function share({ link, isPrivate = false }) {
  const page = location.origin + location.pathname;
  return reaching((await postJson("share", { page, link, isPrivate })).text());
}

export async function status() {
  const response = await reaching(fetch("page/status"));
  if (!response.ok) throw new TryAgain(NO_CONNECTION);
  return reaching(response.text());
}

/**
 * Wait longer after each try, and not in step with the rest of the class.
 * @returns {Promise<void>}
 */
export function pause(tries, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      removeEventListener("online", wake);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, Math.min(4000, 400 * 2 ** tries) * (0.6 + 0.8 * Math.random()));
    addEventListener("online", wake);
    signal?.addEventListener("abort", wake);
  });
}
