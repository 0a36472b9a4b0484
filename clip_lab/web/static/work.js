// The student's work, as it lies in storage. docs/reference.md has the format.

import * as storage from "./storage.js";

export const GALLERY_TAB = "mine";
export const TABS_OF_MANY = [GALLERY_TAB, "match"]; // they show all their uploads together
export const TABLE_TAB = "toy";
const MOST_IN_A_TAB = 12;
const MOST_PRIVATE_VIEWS = 100;

/** 128 random bits. */
export function newToken() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const owner = () => storage.get("owner");
export const upload = (handle) => storage.get(`upload/${handle}`);
export const bytesOf = (handle) => storage.getFile(handle);
export const lastSettings = (tab) => storage.get(`last/${tab}`);
export const privateView = (key) => storage.get(`view/${key}`);

/** A view of an upload can quote its caption after the upload itself has been removed. */
export const exists = () => ["upload/", "view/", "marks", "entry/", "answer/", "name", "class"].some((prefix) => storage.entries(prefix).length);
export const hasSeenContentNote = () => Boolean(storage.get("noted"));
export const marks = () => storage.get("marks") ?? [];
export const setMarks = (all) => storage.put("marks", all.length ? all : undefined);

/** The name under which the server holds this browser's things. It is drawn when first needed. */
export function ownerName() {
  if (!owner()) storage.put("owner", newToken());
  return owner();
}

export function store(key, value) {
  ownerName();
  return storage.put(key, value);
}

/** Oldest first; with `tab`, only those that were added there. */
export function uploads(tab) {
  const all = storage.entries("upload/").map(([, each]) => each);
  return all.filter((each) => !tab || each.tab === tab).sort((one, other) => one.added - other.added);
}

export async function add(tab, name, fingerprint, bytes) {
  const handle = newToken();
  await storage.putFile(handle, bytes);
  const added = Math.max(Date.now(), (uploads().at(-1)?.added ?? 0) + 1);
  await store(`upload/${handle}`, { handle, tab, name: unusedName(tab, name), fingerprint, added });
  return handle;
}

/** An upload as another copy of the lab has it. */
export async function adopt(record, bytes) {
  await storage.putFile(record.handle, bytes);
  await store(`upload/${record.handle}`, { ...record, isTaken: false, name: upload(record.handle)?.name ?? unusedName(record.tab, record.name) });
}

/** The changes that show an upload as it was last shown. A blank was never filled in. */
export function wayBackTo(handle) {
  const filled = Object.entries(upload(handle)?.settings ?? {}).filter(([, value]) => value !== "");
  return { ...Object.fromEntries(filled), upload: handle };
}

export function update(handle, changes) {
  if (upload(handle)) storage.put(`upload/${handle}`, { ...upload(handle), ...changes, isTaken: false });
}

/** With the server's copy, which shows what the model sees. */
export async function replaceBytes(handle, bytes) {
  if (!upload(handle)) return;
  await storage.putFile(handle, bytes);
  update(handle, { isConverted: true });
}

/** Returns a function that puts it back. */
export async function remove(handle) {
  const [record, bytes] = [upload(handle), await bytesOf(handle)];
  storage.put(`upload/${handle}`);
  await storage.putFile(handle);
  return async () => {
    await storage.putFile(handle, bytes);
    await storage.put(`upload/${handle}`, { ...record, name: unusedName(record.tab, record.name) });
  };
}

/** Returns a function that puts it all back. */
export async function removeAll() {
  const records = storage.entries("").filter(([key]) => key !== "owner");
  const handles = ["upload/", "entry/"].flatMap(storage.entries).map(([key]) => key.split("/")[1]);
  const files = await Promise.all(handles.map(async (handle) => [handle, await bytesOf(handle)]));
  await storage.clear();
  return async () => {
    await Promise.all(files.map(([handle, bytes]) => storage.putFile(handle, bytes)));
    await Promise.all(records.map(([key, value]) => store(key, value)));
  };
}

/** What a request says of the work. */
export function describe() {
  const listed = uploads().map(({ handle, tab, name, caption }) => ({ handle, tab, name, caption }));
  return { owner: listed.length ? owner() : undefined, uploads: listed };
}

/** Note a view that gave a result. Returns the uploads that had to make room for its own. */
export function remember({ tab, settings, link }) {
  storage.put(`last/${tab}`, settings);
  if (settings.consent && !hasSeenContentNote()) storage.put("noted", true);
  if (!settings.upload) return [];
  update(settings.upload, { settings, link });
  const others = uploads(tab).filter(({ handle }) => handle !== settings.upload);
  const dropped = others.slice(0, 1 - MOST_IN_A_TAB);
  dropped.forEach(({ handle }) => remove(handle));
  return dropped;
}

/** History cannot be wiped, so a private view's settings stay here, and history gets their key. */
export function keepPrivateView(settings, key = newToken()) {
  storage.put(`view/${key}`, { settings, added: Date.now() });
  const newestFirst = storage.entries("view/").sort(([, one], [, other]) => other.added - one.added);
  newestFirst.slice(MOST_PRIVATE_VIEWS).forEach(([old]) => storage.put(old));
  return key;
}

/** Phones call every photo image.jpg. */
function unusedName(tab, wanted) {
  const taken = new Set(uploads(tab).map(({ name }) => name));
  const base = [...wanted].slice(0, 150).join("").normalize().trim() || "photo";
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base} (${number})`;
  return name;
}
