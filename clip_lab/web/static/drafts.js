// What has been typed or dragged, and has not yet given a result. It stays in its own box, in its
// own view: no answer overwrites it, and only its own button sends it.

/** @typedef {{ key: string, field: string, value: string }} Draft */

const panel = document.querySelector("[role=tabpanel]");
/** @type {Map<string, Draft & { isRefused?: boolean }>} */
const all = new Map();

const keyOf = ({ field = "", about = "" }) => JSON.stringify([panel.dataset.tab, panel.dataset.view, field, about]);
const textBoxes = () => [...panel.querySelectorAll("input[type=text][data-field], textarea[data-field]")];

/** Each takes a control's `dataset`, or its like. */
export const get = (place) => all.get(keyOf(place))?.value;
export const set = (place, value) => all.set(keyOf(place), { key: keyOf(place), field: place.field, value });
export const clear = () => all.clear();

/** @returns {Draft[]} */
export const inBoxes = () =>
  textBoxes()
    .map(({ dataset }) => all.get(keyOf(dataset)))
    .filter(Boolean);

/** The value of that `field`, unless it has been tried and refused. */
export function untried(field) {
  const draft = all.get(keyOf({ field }));
  return draft?.isRefused ? undefined : draft?.value;
}

function isUntried(box) {
  const draft = all.get(keyOf(box.dataset));
  return Boolean(draft) && !draft.isRefused && ![box.defaultValue, ""].includes(draft.value.trim());
}

const isRefused = (box) => Boolean(all.get(keyOf(box.dataset))?.isRefused);
export const isAnyUntried = () => textBoxes().some(isUntried);

/** So that nobody takes the result for that of the words in the box. */
export const paint = () =>
  textBoxes().forEach((box) => box.classList.toggle("untried", isUntried(box) || isRefused(box)));

/** Something else has set these `fields` of that view, or with none all of them. */
export function drop({ tab, view = "" }, fields) {
  for (const [key, { field }] of all) {
    const [itsTab, itsView] = JSON.parse(key);
    if (itsTab === tab && itsView === view && (!fields || fields.includes(field))) all.delete(key);
  }
}

/** Whatever has been typed since they were sent is newer, and stays. */
const stillThere = (/** @type {Draft[]} */ sent) => sent.filter(({ key, value }) => all.get(key)?.value === value);
export const noteAccepted = (sent) => stillThere(sent).forEach(({ key }) => all.delete(key));
export const noteRefused = (sent) =>
  stillThere(sent).forEach((draft) => all.set(draft.key, { ...draft, isRefused: true }));
