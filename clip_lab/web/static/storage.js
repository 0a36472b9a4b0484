// The browser's own storage, shared by all frames and tabs of this lab. docs/reference.md has the format.
// Small records are mirrored in memory, so reading one never waits. Where the browser refuses to
// store anything, memory is all there is, and everything else still works.

import { upgrade } from "./storage_upgrade.js";

const NAME = "clip-lab";
const VERSION = 2;
const OPENING_MS = 4000; // some browsers neither open a blocked database nor say so

const records = new Map();
const unsavedFiles = new Map();
const listeners = [];
let opening;
let channel;
let lasting;

export let isForgetful = false;

/** Call `listener(isFromElsewhere)` after any change. */
export const subscribe = (listener) => listeners.push(listener);
export const get = (key) => records.get(key);
export const entries = (prefix) => [...records].filter(([key]) => key.startsWith(prefix));

export async function load() {
  const read = (store) => [store.getAllKeys(), store.getAll()];
  const [keys, values] = (await transact("records", "readonly", read)) ?? [];
  keys?.forEach((key, at) => records.set(key, values[at]));
  try {
    channel = new BroadcastChannel(NAME);
    channel.onmessage = ({ data }) => hear(data);
    if (isForgetful) channel.postMessage({ isNew: true });
  } catch {
    // It is refused along with the storage.
  }
}

/** With no value, the record is deleted. */
export const put = (key, value) => putAll([[key, value]]);

/** In order, and all or none. */
export function putAll(changes) {
  apply({ records: changes });
  return save("records", changes);
}

/** Else a browser may clear the work when space is short, or after a week away. */
export function askToLast() {
  if (top === window) lasting ??= navigator.storage?.persist?.().catch(() => {});
}

export async function putFile(key, bytes) {
  const isSaved = await save("files", [[key, bytes]]);
  apply({ files: [[key, isSaved ? undefined : bytes]] });
}

export async function getFile(key) {
  return unsavedFiles.get(key) ?? (await transact("files", "readonly", (store) => [store.get(key)]))?.[0];
}

export async function clear() {
  apply({ isCleared: true });
  await Promise.all(["records", "files"].map((name) => transact(name, "readwrite", (store) => [store.clear()])));
}

function save(name, changes) {
  return transact(name, "readwrite", (store) =>
    changes.map(([key, value]) => (value === undefined ? store.delete(key) : store.put(value, key))),
  );
}

function hear(message) {
  if (message.isNew) channel.postMessage({ records: [...records], files: [...unsavedFiles] });
  else apply(message, true);
}

function apply(change, isFromElsewhere = false) {
  for (const [held, changed] of [
    [records, change.records],
    [unsavedFiles, change.files],
  ]) {
    if (change.isCleared) held.clear();
    for (const [key, value] of changed ?? []) value === undefined ? held.delete(key) : held.set(key, value);
  }
  if (!isFromElsewhere) channel?.postMessage(change);
  listeners.forEach((listener) => listener(isFromElsewhere));
}

/** The results of the requests that `work` makes, or null if the browser refuses. */
async function transact(name, mode, work, mayReopen = true) {
  let database;
  try {
    database = await (opening ??= open());
    const transaction = database.transaction(name, mode);
    const requests = work(transaction.objectStore(name));
    transaction.commit?.(); // at once, so that it outlives a reload
    await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
    return requests.map((request) => request.result);
  } catch {
    if (database && mayReopen) {
      opening = null; // a phone closes the connection while the page is in the background
      return transact(name, mode, work, false);
    }
    isForgetful = true;
    listeners.forEach((listener) => listener(false));
    return null;
  }
}

function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME, VERSION);
    request.onupgradeneeded = ({ oldVersion }) => upgrade(request, oldVersion);
    request.onsuccess = () => {
      request.result.onversionchange = () => request.result.close(); // let a newer page upgrade it
      resolve(request.result);
    };
    request.onerror = reject;
    setTimeout(reject, OPENING_MS);
  });
}
