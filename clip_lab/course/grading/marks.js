// The desk: one answer on the screen, and keys to score it. A student's words are only ever text nodes.

import {
  CLASS,
  decide,
  hasChanged,
  hasWork,
  isDue,
  itemsOf,
  pointsOf,
  recall,
  save,
  scoreOf,
  setItem,
  state,
} from "./scores.js";

const { steps, students } = CLASS;
/** @returns {any} */
const part = (id) => document.getElementById(id);
const fromShelf = (number) => JSON.parse(part(`shelf-${number}`).textContent);
const shown = (points) => String(Math.round(100 * points) / 100);
const nameOf = (someone) => (part("hide").checked ? "Name hidden" : someone.name);
let step;
let student;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function go(nextStep, nextStudent = students.find((each) => isDue(each, nextStep)) ?? students[0]) {
  [step, student] = [nextStep, nextStudent];
  const place = {
    step: step.key,
    at: String(students.indexOf(student) + 1),
    ...(part("hide").checked && { hide: "1" }),
  };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
  showAnswer();
  showScore();
}

/** The next that is unscored, and after the last of a question that of the next. */
function goOn() {
  const from = students.indexOf(student) + 1;
  const next = [...students.slice(from), ...students.slice(0, from - 1)].find((each) => isDue(each, step));
  const others = steps.map((_, by) => along(steps, step, by + 1));
  const later = others.find((each) => students.some((it) => isDue(it, each)));
  if (next || !later || isDue(student, step)) go(step, next ?? student);
  else go(later);
}

const along = (list, from, by) => list.at((list.indexOf(from) + by) % list.length);
const moveBy = (by) => go(step, along(students, student, by));

function showAnswer() {
  const { text, asked, facts, kept } = student.answers[step.key];
  const isAnonymous = part("hide").checked;
  document.body.classList.toggle("anonymous", isAnonymous);
  part("asked").textContent = step.asked.join(" ");
  part("who").textContent = `${nameOf(student)}, ${students.indexOf(student) + 1} of ${students.length}`;
  const flags =
    isAnonymous && student.flags.length ? ["This hand-in is flagged. Show the names to see why."] : student.flags;
  part("answer").replaceChildren(
    ...asked
      .filter((each) => each && !step.asked.includes(each))
      .map((each) => make("p", { className: "asked" }, `This student was asked: ${each}`)),
    ...(text.trim() ? [make("p", { className: "written", dir: "auto" }, text)] : []),
    ...facts.map((fact) => make("p", { className: "small" }, fact)),
    ...flags.map((flag) => make("p", { className: "small wrong" }, `⚑ ${flag}`)),
  );
  part("kept").replaceChildren(...kept.map(keptResult));
}

function keptResult({ finding, note, verdict, isUntouched, drawn, pictures }) {
  const own = pictures.map((number) => make("img", { src: fromShelf(number), alt: "A picture from the hand-in" }));
  // The lab drew this markup itself, from the result's settings.
  const result =
    drawn === null
      ? make("div", { className: "as-handed-in" }, ...own)
      : make("div", { className: "kept", innerHTML: fromShelf(drawn) });
  for (const picture of result.querySelectorAll("[data-shelf]")) picture.src = fromShelf(picture.dataset.shelf);
  const said = `Kept: ${finding} ${verdict || "✓ Its figures agree."}${isUntouched ? " It is the step's own example." : ""}`;
  return make(
    "div",
    { className: "card" },
    make("p", { className: "small" }, said),
    note.trim() && make("p", { className: "written", dir: "auto" }, note),
    result,
  );
}

function showScore() {
  const score = scoreOf(student, step);
  part("by-hand").hidden = !hasWork(student, step);
  part("items").replaceChildren(...itemsOf(step).map((item, at) => itemLine(item, at, score.items.includes(item.id))));
  part("extra").value = score.extra || "";
  part("comment").value = score.comment;
  const again = (comment, at) =>
    make(
      "button",
      { onclick: () => addComment(comment), title: comment },
      make("kbd", {}, `⇧${at + 1}`),
      ` ${comment}`,
    );
  part("comments").replaceChildren(...usedComments().map((comment, at) => make("li", {}, again(comment, at))));
  showProgress();
}

function itemLine(item, at, isApplied) {
  const button = make(
    "button",
    { onclick: () => toggle(at), ariaPressed: String(isApplied) },
    make("kbd", {}, String(at + 1)),
    ` ${item.text}`,
  );
  const points = make("input", {
    type: "number",
    step: "any",
    value: shown(item.points),
    ariaLabel: `Points of item ${at + 1}`,
  });
  points.oninput = () =>
    Number.isFinite(points.valueAsNumber) && (setItem(step, { ...item, points: points.valueAsNumber }), showProgress());
  return make("li", {}, button, points);
}

function showProgress() {
  const points = pointsOf(student, step);
  const waiting = hasChanged(student, step) ? "Changed since it was scored. K keeps the score." : "Not scored yet";
  part("points").textContent =
    points === undefined ? waiting : step.points ? `${shown(points)} of ${step.points} points` : "No points";
  const worth = itemsOf(step).reduce((sum, item) => sum + Math.max(0, item.points), 0);
  const isOff = worth > 0 && Math.abs(worth - step.byHand) > 0.01;
  part("limit").textContent = isOff
    ? `The items add up to ${shown(worth)}, but a score stays between 0 and ${step.byHand}. The course file's “points” set that.`
    : "";
  part("points").classList.toggle("wrong", hasChanged(student, step));
  part("questions").replaceChildren(...steps.map(questionButton));
  const { isStored, isSaved } = state();
  const kept = isStored
    ? "Kept in this browser, and not yet in the file."
    : "This browser keeps nothing. Save before you leave.";
  part("unsaved").textContent = isSaved ? "" : kept;
  if (part("everyone").open) showEveryone();
}

function questionButton(each) {
  const work = students.filter((it) => hasWork(it, each));
  const [due, changed] = [isDue, hasChanged].map((is) => work.filter((it) => is(it, each)).length);
  const progress = each.byHand
    ? `${work.length - due} of ${work.length} scored${changed ? `, ${changed} changed` : ""}`
    : "nothing to score";
  return make(
    "button",
    { onclick: () => go(each), ariaCurrent: String(each === step) },
    each.title,
    make("small", {}, progress),
  );
}

function showEveryone() {
  const items = new Map(steps.map((each) => [each, itemsOf(each)]));
  const line = (someone) => {
    const total = steps.reduce((sum, each) => sum + pointsOf(someone, each, items.get(each)), 0);
    const [points, { text, facts }] = [pointsOf(someone, step, items.get(step)), someone.answers[step.key]];
    const open = make("button", { onclick: () => (go(step, someone), scrollTo(0, 0)) }, nameOf(someone));
    const cells = [
      text || facts.join(" "),
      points === undefined ? "–" : shown(points),
      Number.isNaN(total) ? "" : `${shown(total)} in all`,
    ];
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, open),
      ...cells.map((cell) => make("td", { dir: "auto" }, cell)),
    );
  };
  const ordered = part("hide").checked
    ? students
    : students.toSorted((one, other) => one.name.localeCompare(other.name));
  part("list").replaceChildren(...ordered.map(line));
}

/** A line at a time, in an order that does not change as they are used. */
function usedComments() {
  const lines = students.flatMap((each) => scoreOf(each, step).comment.split("\n")).map((line) => line.trim());
  return [...new Set(lines.filter(Boolean))].slice(0, 9);
}

function addComment(line) {
  const { comment } = scoreOf(student, step);
  if (line && !comment.includes(line))
    decide(student, step, { comment: [comment.trim(), line].filter(Boolean).join("\n") });
  showScore();
}

function score(changes) {
  if (hasWork(student, step)) decide(student, step, changes);
  showScore();
}

function toggle(at) {
  const [item, { items }] = [itemsOf(step)[at], scoreOf(student, step)];
  if (item) score({ items: items.includes(item.id) ? items.filter((id) => id !== item.id) : [...items, item.id] });
}

function giveAll() {
  const items = itemsOf(step).filter(({ points }) => points > 0);
  score({ items: items.map(({ id }) => id), extra: items.length ? 0 : step.byHand });
  goOn();
}

function giveNone() {
  score({ items: [], extra: 0 });
  goOn();
}

const KEYS = {
  a: giveAll,
  c: () => part("comment").focus(),
  e: () => part("extra").select(),
  h: () => part("hide").click(),
  k: () => hasChanged(student, step) && score({}),
  n: () => go(along(steps, step, 1)),
  p: () => go(along(steps, step, -1)),
  s: () => part("save").click(),
  enter: goOn,
  arrowleft: () => moveBy(-1),
  arrowright: () => moveBy(1),
};

function onKey(/** @type {KeyboardEvent & { target: HTMLElement }} */ event) {
  const { target, key, code, shiftKey } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("textarea, input:not([type=checkbox])")) {
    if (key !== "Escape" && (key !== "Enter" || shiftKey || target.closest("form"))) return;
    event.preventDefault();
    target.blur();
    return showScore();
  }
  if (key === "Enter" && target.matches(":is(button, summary):focus-visible")) return;
  const digit = Number(/^(?:Digit|Numpad)(\d)$/.exec(code)?.[1]); // by its place, as a French keyboard needs
  const byDigit = shiftKey ? () => addComment(usedComments()[digit - 1]) : digit ? () => toggle(digit - 1) : giveNone;
  const action = digit >= 0 ? byDigit : KEYS[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action(); // a held key must not mark the whole class
}

function listen() {
  addEventListener("keydown", onKey);
  // A clicked button would keep Enter for itself.
  addEventListener(
    "click",
    (/** @type {any} */ { target, detail }) => detail && target.closest("button, summary")?.blur(),
  );
  addEventListener("storage", () => (recall(), showProgress()));
  addEventListener("beforeunload", (event) => state().isStored || state().isSaved || event.preventDefault());
  const clicks = {
    all: giveAll,
    none: giveNone,
    next: () => moveBy(1),
    previous: () => moveBy(-1),
    save: () => (save(), showProgress()),
  };
  // The second click of a double click would score an answer that nobody has read.
  for (const [id, act] of Object.entries(clicks))
    part(id).onclick = ({ detail }) => (detail > 1 && ["all", "none"].includes(id)) || act();
  part("hide").onchange = () => go(step, student);
  part("everyone").ontoggle = showProgress;
  part("comment").oninput = ({ target }) => (decide(student, step, { comment: target.value }), showProgress());
  part("extra").oninput = ({ target }) => (decide(student, step, { extra: target.valueAsNumber || 0 }), showProgress());
  part("add").onsubmit = (event) => {
    event.preventDefault();
    const { text, points } = event.target.elements;
    setItem(step, { text: text.value, points: points.valueAsNumber });
    event.target.reset();
    /** @type {HTMLElement} */ (document.activeElement).blur();
    showScore();
  };
}

part("desk").hidden = !(steps.length && students.length);
if (!part("desk").hidden) {
  const place = new URLSearchParams(location.hash.slice(1));
  part("hide").checked = place.has("hide");
  recall();
  listen();
  const due = steps.find((each) => students.some((it) => isDue(it, each)));
  go(steps.find(({ key }) => key === place.get("step")) ?? due ?? steps[0], students[Number(place.get("at")) - 1]);
}
