// What the student has kept and answered, as it lies in storage. docs/course.md has the format.

import { PARTS, conflictsIn, isAnswered, merged, rewritten, timeAfter, versionsOf } from "./merging.js";
import * as storage from "./storage.js";
import * as work from "./work.js";

export const TAB = "journal";
export const lessons = JSON.parse(document.body.dataset.lessons);
const RECORDS = ["name", "answer/", "entry/", "versions/", "changed/", "place/"];

const allUnder = (prefix) =>
  Object.fromEntries(storage.entries(prefix).map(([key, each]) => [key.slice(prefix.length), each]));

export const name = () => storage.get("name") ?? "";
export const entry = (id) => storage.get(`entry/${id}`);
export const entries = () =>
  Object.values(allUnder("entry/")).sort((one, other) => one.place - other.place || (one.id < other.id ? -1 : 1));
export const isPredicted = (key) => (answer(key)?.prediction ?? null) !== null;
export const isEmpty = () => !entries().length && !Object.keys(answers()).length;

/** One that was emptied stays in storage, so that an older copy cannot bring it back. */
export const answer = (key) => [storage.get(`answer/${key}`)].find((each) => each && isAnswered(each));
export const answers = () =>
  Object.fromEntries(Object.entries(allUnder("answer/")).filter(([, each]) => isAnswered(each)));

/** An entry's markup and tables are large, so they are read only when needed. */
export const bodyOf = async (id) => (await storage.getFile(id)) ?? {};

export function setName(text) {
  noteChange("name");
  return work.store("name", text || undefined);
}

/** A step that was only looked at leaves no trace. */
export function updateAnswer(key, changes) {
  const before = answer(key) ?? {};
  const all = { ...before, ...changes };
  if (!isAnswered(all) && !isAnswered(before)) return;
  const differs = (field) => JSON.stringify(blankless(all[field])) !== JSON.stringify(blankless(before[field]));
  for (const [part, fields] of Object.entries(PARTS)) if (fields.some(differs)) noteChange(`${part}/${key}`);
  if (differs("text")) noteWriting(`text/${key}`, before.text, { text: all.text ?? "" });
  storage.askToLast();
  return work.store(`answer/${key}`, all);
}

const blankless = (value) => (value === false || value?.length === 0 ? null : (value ?? null));

/** The step has changed and is to be answered again. The answer so far goes on under another key. */
export function setAside(key) {
  const earlier = answer(key);
  if (!earlier) return;
  updateAnswer(`${key}@${Date.now()}`, earlier);
  updateAnswer(key, Object.fromEntries(Object.keys(earlier).map((field) => [field, undefined])));
}

export async function add({ html, data, ...rest }) {
  await storage.putFile(rest.id, { html, data });
  const place = rest.place ?? (entries().at(-1)?.place ?? 0) + 1;
  noteWriting(`note/${rest.id}`, "", { text: rest.note });
  notePlace({ id: rest.id, step: rest.step, place });
  storage.askToLast();
  await work.store(`entry/${rest.id}`, { ...rest, place });
}

export function update(id, changes) {
  const before = entry(id);
  if (!before) return;
  if ("note" in changes) noteWriting(`note/${id}`, before.note, { text: changes.note });
  else notePlace({ ...before, ...changes });
  storage.put(`entry/${id}`, { ...before, ...changes });
}

/** `by` is -1 or 1. */
export function move(id, by) {
  const order = entries().map((each) => each.id);
  const from = order.indexOf(id);
  order.splice(Math.max(0, from + by), 0, ...order.splice(from, 1));
  order.forEach((each, at) => update(each, { place: at + 1 }));
}

/** Returns a function that puts it back. */
export async function remove(id) {
  const whole = { ...entry(id), ...(await bodyOf(id)) };
  if (entry(id)) noteWriting(`note/${id}`, whole.note, { removed: true });
  storage.put(`entry/${id}`);
  await storage.putFile(id);
  return () => add(whole);
}

const noteChange = (item) => storage.put(`changed/${item}`, timeAfter(storage.get(`changed/${item}`)));
const notePlace = ({ id, place, step }) =>
  storage.put(`place/${id}`, { place, step, changed: timeAfter(storage.get(`place/${id}`)?.changed) });

function noteWriting(item, before, change) {
  if (!storage.get("device")) storage.put("device", work.newToken().slice(0, 8));
  storage.put(
    `versions/${item}`,
    rewritten(versionsOf(before, storage.get(`versions/${item}`)), storage.get("device"), change),
  );
}

/** All of it, as the server and a saved file have it. */
export async function whole() {
  const kept = await Promise.all(
    entries().map(async ({ place, ...rest }) => ({ ...rest, ...(await bodyOf(rest.id)) })),
  );
  const history = { versions: allUnder("versions/"), changed: allUnder("changed/"), places: allUnder("place/") };
  return { version: 2, name: name(), entries: kept, answers: allUnder("answer/"), ...history };
}

/** What the journal would be with `saved` in it: `{ size, conflicts, take }`. `take` returns its undoing. */
export async function together(saved) {
  const before = await whole();
  const after = merged(before, saved);
  const take = async () => {
    await replaceWith(after);
    return () => replaceWith(merged(before));
  };
  return { size: after.entries.length, conflicts: conflictsIn(after), take };
}

async function replaceWith(journal) {
  const under = (prefix, all) => Object.entries(all).map(([key, value]) => [prefix + key, value]);
  const records = new Map([
    ["name", journal.name || undefined],
    ...journal.entries.map(({ html, data, ...rest }) => [
      `entry/${rest.id}`,
      { ...rest, place: journal.places[rest.id].place },
    ]),
    ...under("answer/", journal.answers),
    ...under("versions/", journal.versions),
    ...under("changed/", journal.changed),
    ...under("place/", journal.places),
  ]);
  const gone = entries().filter(({ id }) => !records.has(`entry/${id}`));
  await Promise.all(journal.entries.map(({ id, html, data }) => entry(id) || storage.putFile(id, { html, data })));
  work.ownerName();
  storage.askToLast();
  await storage.putAll([...RECORDS.flatMap(storage.entries).map(([key]) => [key]), ...records]);
  await Promise.all(gone.map(({ id }) => storage.putFile(id)));
}

export const isAnothers = (saved) => Boolean(plain(saved.name) && plain(name()) && plain(saved.name) !== plain(name()));

const plain = (text = "") => text.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");

/** A name under which arithmetic was solved, and which is no longer the student's. */
export const formerName = () =>
  Object.values(answers()).find((each) => each.solved && plain(each.name) !== plain(name()))?.name;

/** As course/marking.py judges it. */
export function isDone({ key, tasks }) {
  const { solved, name: solvedAs, text } = answer(key) ?? {};
  const done = {
    predict: isPredicted(key),
    exercise: solved && plain(solvedAs) === plain(name()),
    keep: entries().some(({ step }) => step === key),
    write: text?.trim(),
  };
  return tasks.length > 0 && tasks.every((task) => done[task]);
}
