// A student's votes and entries in a live class. The browser owns them, and sends whichever the
// server lacks: after a tap, a lost connection or a restart alike.

import * as server from "./server.js";
import * as storage from "./storage.js";
import * as work from "./work.js";

const underWay = new Map(); // a step or round -> { wanted, stopper }
let code; // of the class that this page is in
let held; // what the server has, while that is known: { votes, receipts }
let onRefusal;
let onChange;

/** `{ code, place, votes, entries }`, for the last class that this browser was in. */
export const record = () => storage.get("class");
export const voteOn = (step) => record()?.votes[step];
export const isSending = (key) =>
  underWay.has(key) || Boolean(!held && (voteOn(key) !== undefined || record()?.entries[key]));
export const forget = () => storage.put("class");
export const update = (changes) => work.store("class", { ...record(), ...changes });

export function begin(classCode, listeners) {
  ({ onRefusal, onChange } = listeners);
  code = classCode;
  if (record()?.code !== code) work.store("class", { code, votes: {}, entries: {} });
}

/** With nothing, the server is out of reach, and so nothing is sent. */
export function hear(serversOwn) {
  held = serversOwn;
  catchUp();
}

export function vote(step, value) {
  update({ votes: withOrWithout(record().votes, step, value) });
}

/** `entry` is `{ settings }` or `{ text }`. The one before it stays if this one is refused. */
export function enter(round, entry) {
  const last = record().entries[round];
  const before = last && last.receipt !== held?.receipts[round] ? last.before : last && { ...last, before: undefined };
  setEntry(round, { ...entry, receipt: work.newToken(), before });
}

export const withdraw = (round) => setEntry(round, undefined);

function setEntry(round, entry) {
  update({ entries: withOrWithout(record().entries, round, entry) });
}

function withOrWithout(all, key, value) {
  return Object.fromEntries(Object.entries({ ...all, [key]: value }).filter(([, each]) => each !== undefined));
}

/** Each thing in which the server differs from the record, and the request that mends it. */
function differences() {
  const found = new Map();
  if (!held || record()?.code !== code) return found;
  const { votes, entries } = record();
  for (const [step, value] of Object.entries(votes)) {
    if (held.votes[step] === value) continue;
    found.set(step, {
      path: "vote",
      fields: { step, vote: value },
      taken: () => (held.votes[step] = value),
      refused: () => vote(step, held.votes[step]),
    });
  }
  for (const round of Object.keys({ ...held.receipts, ...entries })) {
    const { before, ...entry } = entries[round] ?? {};
    if (held.receipts[round] === entry.receipt) continue;
    const taken = () => (held.receipts[round] = entry.receipt);
    found.set(round, {
      path: entry.receipt ? "enter" : "withdraw",
      fields: { round, ...entry },
      taken,
      refused: entry.receipt ? () => setEntry(round, before) : taken,
    });
  }
  return found;
}

function catchUp() {
  const wanted = differences();
  for (const [key, { fields, stopper }] of underWay) {
    if (JSON.stringify(wanted.get(key)?.fields) !== JSON.stringify(fields) && underWay.delete(key)) stopper.abort();
  }
  for (const [key, difference] of wanted) if (!underWay.has(key)) send(key, difference);
  onChange?.();
}

async function send(key, { path, fields, taken, refused }) {
  const stopper = new AbortController();
  const { signal } = stopper;
  underWay.set(key, { fields, stopper });
  const request = () => ({ code, owner: work.ownerName(), ...fields });
  const { refusal } = await server.patiently(() => server.job(`class/${path}`, request, signal), signal);
  if (signal.aborted) return;
  underWay.delete(key);
  refusal ? refused() : taken();
  if (refusal) onRefusal(refusal);
  catchUp();
}

storage.subscribe(catchUp);
