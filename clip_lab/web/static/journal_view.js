// The journal on screen: the lessons, the kept results, and the answers.

import { chip, element } from "./elements.js";
import * as journal from "./journal.js";
import * as lesson from "./lesson.js";
import { paintInto } from "./morph.js";
import { isInForeignFrame } from "./own_tab.js";

const OWN_TEXT = {
  name: { read: journal.name, write: (_, text) => journal.setName(text) },
  note: { read: (id) => journal.entry(id)?.note, write: (id, note) => journal.update(id, { note }) },
  answer: { read: (key) => journal.answer(key)?.text, write: lesson.writeAnswer },
};
const PARTS = { lessons: lessonList, entries: entryList, answers: answerList, name: nameWarning };

export const storeOwnText = ({ dataset, value }) => OWN_TEXT[dataset.own].write(dataset.id, value);

export function paint() {
  for (const holder of document.querySelectorAll("[data-journal]")) {
    paintInto(holder, {}, PARTS[holder.dataset.journal]());
  }
  for (const input of document.querySelectorAll("[data-own]")) {
    const text = OWN_TEXT[input.dataset.own].read(input.dataset.id) ?? "";
    if (input.value !== text) input.value = text;
  }
  document.querySelectorAll("details[data-id][open]").forEach(unfold);
  document.querySelector("#foot [data-command=keep]").hidden = !document.querySelector("[data-keepable]");
}

/** The server cleaned this markup, when it was kept and again if it came from a file. */
export async function unfold(fold) {
  if (!fold.matches("[data-id][open]") || fold.querySelector(".kept")) return;
  const result = fold.appendChild(element("div", { class: "kept", "data-is-local": "true" }));
  result.innerHTML = (await journal.bodyOf(fold.dataset.id)).html ?? "";
}

export function noteBox(id, label) {
  const attributes = { rows: 2, placeholder: "What does it show? Why keep it?", "aria-label": label };
  return element("textarea", { ...attributes, "data-own": "note", readonly: isInForeignFrame, "data-id": id });
}

function nameWarning() {
  const former = journal.formerName();
  const warning = `Your arithmetic was drawn for “${former}”, and earns its marks only under that name. Go back to it, or do it again.`;
  return former ? [element("p", { class: "notice" }, warning, chip("Use that name", "useFormerName"))] : [];
}

function lessonList() {
  const row = (each) => {
    const isBegun = lesson.nextToDo(each) !== each.steps[0] || each.steps.some(journal.isDone);
    const about = [
      element("h3", {}, each.title),
      element("p", {}, each.about),
      element("p", { class: "small" }, isBegun ? lesson.progressOf(each) : `${each.steps.length} steps`),
    ];
    const title = isBegun ? "Go on" : "Start";
    return element(
      "div",
      { class: "panel" },
      ...about,
      chip(title, "walk", { class: "chip primary", "data-lesson": each.id, "aria-label": `${title}: ${each.title}` }),
    );
  };
  return [element("div", { class: "columns" }, ...journal.lessons.map(row))];
}

function entryList() {
  const all = journal.entries();
  const card = ({ id, title, finding }, at) => {
    const button = (sign, command, does, disabled = false) =>
      chip(sign, command, { "data-id": id, "aria-label": `${does} result ${at + 1}`, disabled });
    return element(
      "div",
      { class: "panel entry", "data-key": id },
      element("h3", {}, `${at + 1}. ${title}`),
      element("p", {}, finding),
      noteBox(id, `Note on result ${at + 1}`),
      element(
        "div",
        { class: "chips" },
        button("↑", "moveUp", "Move up", at === 0),
        button("↓", "moveDown", "Move down", at === all.length - 1),
        button("Open", "openEntry", "Open"),
        button("Remove", "removeEntry", "Remove"),
      ),
      element("details", { "data-fold": id, "data-id": id }, element("summary", {}, "As it was when kept")),
    );
  };
  const none = element("p", {}, "Nothing yet. “Keep this”, under any result, puts it here.");
  return [
    element("h2", {}, "Kept results"),
    all.length ? element("div", { class: "columns" }, ...all.map(card)) : none,
  ];
}

function answerList() {
  const steps = new Map(journal.lessons.flatMap((of) => of.steps.map((step) => [step.key, { of, step }])));
  const keys = new Set([...steps.keys(), ...Object.keys(journal.answers())]);
  const cards = [...keys].filter(journal.answer).map((key) => answerCard(key, steps.get(key) ?? {}));
  return cards.length ? [element("h2", {}, "Answers"), element("div", { class: "columns" }, ...cards)] : [];
}

/** With the words that it was asked in. It has no `step` if the course has changed since. */
function answerCard(key, { of, step }) {
  const { title, question, prediction, reveal, working = [], write, text } = journal.answer(key);
  const asked = (line) => element("p", { class: "asked" }, line);
  const lines = [
    question && asked(question),
    journal.isPredicted(key) && element("p", {}, reveal || `You predicted ${prediction}.`),
    ...working.map((line, at) => (at ? element("p", {}, line) : asked(line))),
    ...(text ? [asked(write), element("p", { class: "written", dir: "auto" }, text)] : []),
  ];
  const open =
    step &&
    chip("Open", "walk", { "data-lesson": of.id, "data-step": step.id, "aria-label": `Open the step ${step.title}` });
  const state = step
    ? `${of.title}: ${journal.isDone(step) ? "done" : "not finished"}`
    : "This step has since been changed or removed.";
  const head = element("p", {}, element("b", {}, title || step?.title), element("small", {}, state));
  return element("div", { class: "panel", "data-key": key }, element("div", { class: "listed" }, head, open), ...lines);
}
