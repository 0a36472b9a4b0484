// The student's work, as it lies in storage. docs/reference.md has the format.

import * as storage from "./storage.js";

export const GALLERY_TAB = "mine";
export const TABS_OF_MANY = [GALLERY_TAB, "match"]; // they show all their uploads together
export const TABLE_TAB = "toy";
const MOST_IN_A_TAB = 12;
const MOST_OF_A_KIND = 100; // private views, and set-ups

/** 128 random bits. */
export function newToken() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const owner = () => storage.get("owner");
export const upload = (handle) => storage.get(`upload/${handle}`);
export const bytesOf = (handle) => storage.getFile(handle);
export const lastViewIn = (tab) => storage.get(`last/${tab}`)?.view;
export const privateView = (key) => storage.get(`view/${key}`);

/** A view of an upload can quote its caption after the upload itself has been removed. */
export const exists = () =>
  ["upload/", "view/", "setup/", "marks", "entry/", "answer/", "name", "class"].some(
    (prefix) => storage.entries(prefix).length,
  );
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
  await store(`upload/${record.handle}`, {
    ...record,
    isTaken: false,
    name: upload(record.handle)?.name ?? unusedName(record.tab, record.name),
  });
}

/** The changes that show an upload as it was last shown. Those that are shown together share theirs. */
export function wayBackTo(handle) {
  const { tab, setup } = upload(handle) ?? {};
  const shared = TABS_OF_MANY.includes(tab) ? uploads(tab).find((each) => each.setup)?.setup : undefined;
  return { ...filledIn(shared ?? setup), upload: handle };
}

/**
 * What the student has made of gallery pictures or typed as vectors, as the changes that show each again. The latest is first.
 * @returns {Record<string, any>[]}
 */
export const setups = (tab) =>
  newestFirst(`setup/${tab}/`).map(([, { setup, gallery, picture }]) => ({ ...filledIn(setup), gallery, picture }));

/** A view's own last settings, and the subject as the student left it in any view of that tab. */
export function wayBackToView(tab, view) {
  const inTab = storage.get(`last/${tab}`) ?? {};
  return view
    ? { tab, settings: storage.get(`last/${tab}/${view}`) ?? { view }, subject: inTab }
    : { tab, settings: inTab };
}

export function noteOpened(tab, view) {
  if (view) storage.put(`last/${tab}`, { ...storage.get(`last/${tab}`), view });
}

const filledIn = (setup = {}) => Object.fromEntries(Object.entries(setup).filter(([, value]) => value !== ""));
const newestFirst = (prefix) => storage.entries(prefix).sort(([, one], [, other]) => other.added - one.added);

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
  const record = upload(handle);
  storage.put(`upload/${handle}`);
  const bytes = await bytesOf(handle);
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

/**
 * Note a view that gave a result. Returns the uploads that had to make room for its own.
 * A gallery picture's set-up is kept only if it `isOwnSetup`, so that no example replaces it.
 */
export function remember({ tab, settings, subject, setup, link }, isOwnSetup) {
  const { view, gallery, picture, upload: handle } = settings;
  if (view) storage.put(`last/${tab}/${view}`, settings);
  storage.put(`last/${tab}`, view ? { ...storage.get(`last/${tab}`), ...subject, view } : settings);
  if (settings.consent && !hasSeenContentNote()) storage.put("noted", true);
  if (!handle) {
    if (isOwnSetup && Object.keys(setup).length)
      putBounded("setup/", `${tab}/${gallery ?? ""}/${picture ?? ""}`, { gallery, picture, setup });
    return [];
  }
  update(handle, { settings, setup, link });
  const others = uploads(tab).filter((each) => each.handle !== handle);
  if (TABS_OF_MANY.includes(tab)) others.forEach((each) => update(each.handle, { setup }));
  const dropped = others.slice(0, 1 - MOST_IN_A_TAB);
  dropped.forEach((each) => remove(each.handle));
  return dropped;
}

/** History cannot be wiped, so a private view's settings stay here, and history gets their key. */
export function keepPrivateView(settings, key = newToken()) {
  putBounded("view/", key, { settings });
  return key;
}

function putBounded(prefix, name, value) {
  storage.put(prefix + name, { ...value, added: Date.now() });
  newestFirst(prefix)
    .slice(MOST_OF_A_KIND)
    .forEach(([old]) => storage.put(old));
}

/** Phones call every photo image.jpg. */
function unusedName(tab, wanted) {
  const taken = new Set(uploads(tab).map(({ name }) => name));
  const base = [...wanted].slice(0, 150).join("").normalize().trim() || "photo";
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base} (${number})`;
  return name;
}
