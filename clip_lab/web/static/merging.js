// Putting two copies of a journal together. Order and repetition make no difference to the outcome.
//
// Writing has versions. Each says which changes it has seen, as the latest time of each device, and
// replaces those that it has seen. Two that have not seen each other are a conflict, and both stand.
// Everything else has the time of its last change, and the later one wins.

/** The parts of an answer that change together, besides its text. */
export const PARTS = {
  question: ["title", "question", "write", "subject", "predict", "exercise", "prediction", "reveal", "claim"],
  tries: ["name", "tries", "solved", "working"],
};

const UNKNOWN_AGE = 1;

export const isAnswered = ({ prediction, tries, text }) =>
  Boolean((prediction ?? null) !== null || tries?.length || text);

/** Later than `before`, even if that came from a device whose clock is ahead. */
export const timeAfter = (before = 0) => Math.max(Date.now(), before + 1);

/** The one version that replaces all of `versions`. `change` has its `text`, or says `removed`. */
export function rewritten(versions, device, change) {
  const seen = {};
  for (const version of versions)
    for (const [who, time] of Object.entries(version.seen)) seen[who] = Math.max(time, seen[who] ?? 0);
  return [{ text: "", removed: false, ...change, seen: { ...seen, [device]: timeAfter(timeOf({ seen })) } }];
}

/** Writing from before there were versions, or edited in a file, is known by what it says. */
export function versionsOf(text = "", versions = []) {
  if (versions.length && textOf(versions) === text) return versions;
  const hash = [...text].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 0x01000193), 0x811c9dc5);
  return [{ text, removed: false, seen: text ? { [`text ${text.length} ${hash >>> 0}`]: UNKNOWN_AGE } : {} }];
}

/** The names of the items, such as "text/LESSON/STEP", in which two devices' words stand side by side. */
export const conflictsIn = ({ versions }) => Object.keys(versions).filter((item) => textsOf(versions[item]).length > 1);

export function merged(...journals) {
  const sides = journals.map(withHistory);
  const versions = byKey(sides, "versions", (lists) => newest(lists.flat()));
  const places = byKey(sides, "places", (all) => greatest(all, ({ changed, step, place }) => [changed, step, place]));
  const changed = {};
  const winner = (item, rank) => {
    const side = greatest(sides, (each) => rank(each, each.changed[item] ?? 0));
    if (side.changed[item]) changed[item] = side.changed[item];
    return side;
  };
  const { name } = winner("name", (side, time) => [time, side.name]);
  const answers = {};
  for (const key of stepsIn(sides)) {
    const of = (side) => side.answers[key] ?? {};
    const asked = winner(`question/${key}`, (side, time) => [
      time,
      Boolean(of(side).reveal),
      `${of(side).prediction ?? ""}`,
      of(side).question ?? "",
    ]);
    const tried = winner(`tries/${key}`, (side, time) => [
      Boolean(of(side).solved),
      time,
      of(side).tries?.length ?? 0,
      `${of(side).tries}`,
    ]);
    answers[key] = {
      ...only(of(asked), PARTS.question),
      ...only(of(tried), PARTS.tries),
      text: textOf(versions[`text/${key}`] ?? []),
    };
  }
  const entries = [...new Map(sides.flatMap((side) => side.entries).map((entry) => [entry.id, entry])).values()]
    .filter(({ id }) => versions[`note/${id}`].some(({ removed }) => !removed))
    .map((entry) => ({ ...entry, note: textOf(versions[`note/${entry.id}`]), step: places[entry.id].step }))
    .sort(by(({ id }) => [places[id].place, id]));
  return { version: 2, name, entries, answers, versions, changed, places };
}

/** A journal of version 1 has none. */
function withHistory(journal) {
  const whole = { name: "", changed: {}, ...journal, versions: { ...journal.versions }, places: { ...journal.places } };
  for (const [at, { id, note, step = "" }] of journal.entries.entries()) {
    whole.versions[`note/${id}`] = versionsOf(note, whole.versions[`note/${id}`]);
    whole.places[id] ??= { place: at + 1, step, changed: 0 };
  }
  for (const [key, { text }] of Object.entries(journal.answers))
    whole.versions[`text/${key}`] = versionsOf(text, whole.versions[`text/${key}`]);
  return whole;
}

function stepsIn(sides) {
  const items = sides.flatMap(({ versions, changed }) => Object.keys({ ...versions, ...changed }));
  return new Set(
    items
      .map((item) => item.match(/^(?:text|question|tries)\/(.*)/s)?.[1])
      .filter(Boolean)
      .sort(),
  );
}

const timeOf = ({ seen }) => Math.max(0, ...Object.values(seen));
const hasSeen = (one, other) => Object.entries(other.seen).every(([who, time]) => one.seen[who] >= time);
const textOf = (versions) => textsOf(versions).join("\n\n");
const only = (answer, names) => Object.fromEntries(Object.entries(answer).filter(([name]) => names.includes(name)));
const greatest = (all, rank) => [...all].sort(by(rank)).at(-1);

/** Oldest first. Of two that have seen the same, one stays. */
function newest(versions) {
  const sorted = [...versions].sort(by((each) => [timeOf(each), each.text, `${Object.entries(each.seen).sort()}`]));
  return sorted.filter(
    (one, at) => !sorted.some((other, place) => hasSeen(other, one) && (!hasSeen(one, other) || place < at)),
  );
}

/** One of unknown age that stands whole inside another is taken for its earlier state. */
function textsOf(versions) {
  const isEarlier = (one) =>
    timeOf(one) <= UNKNOWN_AGE && versions.some(({ text }) => text !== one.text && text.includes(one.text));
  return [...new Set(versions.filter((each) => each.text && !isEarlier(each)).map(({ text }) => text))];
}

function byKey(sides, name, choose) {
  const keys = [...new Set(sides.flatMap((side) => Object.keys(side[name])))].sort();
  return Object.fromEntries(keys.map((key) => [key, choose(sides.map((side) => side[name][key]).filter(Boolean))]));
}

/** An order by the first part of `rank` that differs. */
function by(rank) {
  return (one, other) => {
    const [first, second] = [rank(one), rank(other)];
    const at = first.findIndex((part, place) => part !== second[place]);
    return at < 0 ? 0 : first[at] < second[at] ? -1 : 1;
  };
}
