// What the marker has decided. Each change is stored at once, with its time, so that the newer of
// this browser's and the saved file's always wins. scores.py reads the file, and adds up likewise.

export const CLASS = JSON.parse(document.getElementById("class").textContent);

const decided = CLASS.saved;
let savedAt = latestChange();
let isStored = true;

export const scoreOf = (student, step) =>
  decided.scores[student.key]?.[step.key] ?? { items: [], extra: 0, comment: "", answer: "" };
export const hasWork = (student, step) => Boolean(student.answers[step.key].digest);
export const isDue = (student, step) =>
  hasWork(student, step) && scoreOf(student, step).answer !== student.answers[step.key].digest;
export const hasChanged = (student, step) => isDue(student, step) && Boolean(scoreOf(student, step).answer);
export const state = () => ({ isStored, isSaved: latestChange() <= savedAt });

/** The course file's items in their order, and then those that were added here or are still in use. */
export function itemsOf(step) {
  const own = decided.rubric[step.key] ?? {};
  const isUsed = (id) => Object.values(decided.scores).some((theirs) => theirs[step.key]?.items.includes(id));
  const more = Object.keys(own).filter((id) => !step.order.includes(id) && (own[id].at || isUsed(id)));
  return [...step.order, ...more].map((id) => ({ id, ...(own[id]?.at || !step.items[id] ? own[id] : step.items[id]) }));
}

/** Undefined while it is still to be scored. */
export function pointsOf(student, step, items = itemsOf(step)) {
  const [{ automatic }, score] = [student.answers[step.key], scoreOf(student, step)];
  if (!hasWork(student, step)) return automatic;
  if (isDue(student, step)) return undefined;
  const byHand = items
    .filter(({ id }) => score.items.includes(id))
    .reduce((sum, { points }) => sum + points, score.extra);
  return automatic + Math.min(Math.max(byHand, 0), step.byHand);
}

/** Anything but a comment also says that the answer, as it now is, has been scored. */
export function decide(student, step, changes) {
  const answer = "comment" in changes ? {} : { answer: student.answers[step.key].digest };
  const score = { ...scoreOf(student, step), ...changes, ...answer, at: now() };
  (decided.scores[student.key] ??= {})[step.key] = score;
  for (const id of score.items) (decided.rubric[step.key] ??= {})[id] ??= step.items[id]; // should its words change
  store();
}

export function setItem(step, { id = `added-${now()}`, text, points }) {
  (decided.rubric[step.key] ??= {})[id] = { text, points, at: now() };
  store();
}

export function save() {
  const file = new Blob([JSON.stringify(decided)], { type: "application/json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: CLASS.file }).click();
  savedAt = latestChange();
  store();
}

/** Also when another tab has marked meanwhile. */
export function recall() {
  try {
    const stored = JSON.parse(localStorage.getItem(CLASS.storage));
    for (const part of stored ? ["rubric", "scores"] : []) takeNewer(decided[part], stored[part]);
    savedAt = Math.max(savedAt, stored?.savedAt ?? 0);
  } catch {
    isStored = false;
  }
}

function takeNewer(ours, theirs) {
  for (const [outer, records] of Object.entries(theirs)) {
    for (const [inner, record] of Object.entries(records)) {
      if (!(ours[outer]?.[inner]?.at >= record.at)) (ours[outer] ??= {})[inner] = record;
    }
  }
}

function store() {
  try {
    localStorage.setItem(CLASS.storage, JSON.stringify({ ...decided, savedAt }));
  } catch {
    isStored = false;
  }
}

function latestChange() {
  const records = [decided.rubric, decided.scores].flatMap(Object.values).flatMap(Object.values);
  return records.reduce((latest, { at }) => Math.max(latest, at), 0);
}

/** Later than all before it, even if another computer's clock was ahead. */
function now() {
  return Math.max(Date.now(), latestChange() + 1);
}
