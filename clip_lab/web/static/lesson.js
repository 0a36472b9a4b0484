// Walking a lesson: which step the page is at, its card, and holding a view back until the student
// has predicted it. The server words the card and checks the arithmetic; the journal has the answers.

import * as address from "./address.js";
import * as drafts from "./drafts.js";
import { element } from "./elements.js";
import * as journal from "./journal.js";
import { morph, parsed } from "./morph.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import * as storage from "./storage.js";
import * as views from "./views.js";

const find = (selector) => document.querySelector(selector);
const [card, body] = [find("#lesson"), find("#step")];
const WORDING = ["title", "question", "write", "subject", "predict", "exercise"];
const ownViews = new Map(); // a step -> what the student had made of its view
const unsent = new Map(); // a form's key -> the form, as it was filled in when its step was left
let lesson; // and `step`: where the student is, if in a lesson
let step;
let wording = {}; // of the card on screen, to be stored with whatever is answered
let stepsView; // what its question is about, once the card has said
let cardIsFor;
let stopper;

export const currentStep = () => step;
export const link = () => `?${new URLSearchParams(placeOf(step))}`;
const placeOf = (at) => (at ? { lesson: lesson.id, step: at.id } : {});
const placeOfView = (view) => view && { tab: view.tab, settings: view.settings };
const isHeldBack = () => step.tasks.includes("predict") && !journal.isPredicted(step.key);

/** Show what the address stands for: a view, a step, or a view within a step. */
export function arrive(brought = undefined) {
  const place = address.readStep();
  lesson = journal.lessons.find(({ id }) => id === place.lesson);
  const named = lesson?.steps.find(({ id }, at) => [id, String(at + 1)].includes(place.step));
  enter(named ?? (lesson && nextToDo(lesson)), false);
  const asked = brought || address.read();
  if (!step) views.arrive(asked);
  else showView(asked.tab && asked);
  if (place.lesson && !(lesson && (named || !place.step)))
    screen.say(`This course has no such ${lesson ? "step" : "lesson"} as the link names.`);
}

/** With no `stepId`, go on where the student left off. */
export function walk(lessonId, stepId) {
  if (step && step.id !== stepId && isOnItsView()) ownViews.set(step.key, placeOfView(views.current()));
  lesson = journal.lessons.find(({ id }) => id === lessonId);
  enter(lesson.steps.find(({ id }) => id === stepId) ?? nextToDo(lesson), true);
  showView(ownViews.get(step.key));
  ownViews.delete(step.key);
  scrollTo(0, 0);
  find("#step-title").focus({ preventScroll: true });
}

export function nextToDo({ steps }) {
  const open = steps.find((each) => each.tasks.length && !journal.isDone(each));
  const isBegun = steps.some((each) => journal.answer(each.key) || journal.isDone(each));
  return (isBegun && open) || steps[0];
}

/** The view stays, unless `tab` names another. */
function leave(tab) {
  const view = views.current();
  enter(undefined, true);
  views.arrive(tab || !view ? { tab, settings: {} } : placeOfView(view));
}

/** Out of any lesson, to this `view` or to none, as a live class leads. */
export function showOnly(view) {
  enter(undefined, false);
  if (view) return views.arrive(view);
  views.leave();
  address.clear();
}

/** The journal has changed by other means than this card. */
export function refresh() {
  ownViews.clear();
  unsent.clear();
  if (!step) return;
  if (!screen.currentTab() || (isHeldBack() && screen.currentTab() !== journal.TAB)) showView();
  fetchCard();
}

/** Another frame may show the same step. */
export function refreshIfAnswered() {
  if (step && cardIsFor !== answerSoFar()) refresh();
}

function answerSoFar() {
  const { prediction, tries } = journal.answer(step.key) ?? {};
  return JSON.stringify([journal.name(), prediction, tries]);
}

function enter(next, isNewEntry) {
  address.enterStep(placeOf(next), isNewEntry);
  if (next && next === step) return;
  stopper?.abort();
  [step, wording, stepsView] = [next, {}, undefined];
  card.querySelectorAll(".said").forEach((message) => message.remove());
  for (const form of body.querySelectorAll("[data-form]")) unsent.set(form.dataset.key, form);
  body.replaceChildren();
  screen.clearMessages();
  if (step) fetchCard();
  paint();
}

/** `asked` is where the student had wandered to within this step. */
function showView(asked) {
  if (asked && (!isHeldBack() || asked.tab === journal.TAB)) return views.arrive(asked);
  if (isHeldBack() || !stepsView) return views.leave();
  drafts.drop({ tab: stepsView.tab, view: stepsView.settings.view });
  views.arrive({ ...stepsView, isArrival: false }, { keepsMessages: true }); // no other view may stand in for it
}

async function fetchCard() {
  stopper?.abort();
  const { signal } = (stopper = new AbortController());
  const { key } = step;
  const onWait = (why) => showWaiting(`${why} This step will fill in by itself.`);
  const onEvent = ({ text }) => showWaiting(text);
  body.setAttribute("aria-busy", "true");
  const { answer: sent, refusal } = await server.patiently(
    () => server.job("step", () => cardRequest(key), signal, onEvent),
    signal,
    onWait,
  );
  if (signal.aborted) return;
  if (refusal) body.replaceChildren(element("p", { class: "notice" }, refusal));
  else showCard(sent);
  body.setAttribute("aria-busy", "false");
  showWaiting("");
  screen.showOwnWork();
}

function showCard({ html, answer, view }) {
  wording = Object.fromEntries(WORDING.map((field) => [field, answer[field]]));
  stepsView = view;
  if (answer.reveal && !journal.answer(step.key)?.reveal) journal.updateAnswer(step.key, answer);
  cardIsFor = answerSoFar();
  morph(body, parsed(html));
  for (const form of body.querySelectorAll("[data-form]")) {
    if (unsent.has(form.dataset.key)) form.replaceWith(unsent.get(form.dataset.key));
    unsent.delete(form.dataset.key);
  }
  if (!screen.currentTab()) showView();
}

const cardRequest = (key) => ({ step: key, name: journal.name(), answer: withShortText(journal.answer(key)) });
const triesAt = (key) => journal.answer(key)?.tries?.length ?? 0;

/** A try is stored until it has been marked, so that neither Next nor a reload can lose it. */
async function markTry(key, control = undefined) {
  const { attempt, name, tries } = storage.get(`try/${key}`);
  const isDue = () => storage.get(`try/${key}`) && triesAt(key) === tries; // else another tab has marked it
  const { signal } = new AbortController();
  const onWait = (why) => step?.key === key && showWaiting(`${why} Your answer is safe, and will be checked.`);
  const request = () => ({ ...cardRequest(key), name, attempt });
  const { answer: sent, refusal } = await server.patiently(() => server.job("step", request, signal), signal, onWait);
  if (!refusal && isDue()) journal.updateAnswer(key, sent.answer);
  storage.put(`try/${key}`);
  if (step?.key !== key) return;
  await fetchCard();
  if (refusal) return screen.say(refusal, { control });
  body.querySelector(".working")?.scrollIntoView({ block: "nearest" });
}

export const markWaitingTries = () => storage.entries("try/").forEach(([key]) => markTry(key.slice("try/".length)));

/** The card only needs to know that something is written. */
const withShortText = (answer) => answer && { ...answer, text: answer.text?.slice(0, 1) };

function showWaiting(text) {
  Object.assign(find("#step-waiting"), { textContent: text, hidden: !text });
}

/** The frame around the card, which needs no server. */
export function paint() {
  document.documentElement.classList.toggle("walking", Boolean(step));
  card.hidden = !step;
  find("[data-command=share]").textContent = `Share this ${step ? "step" : "view"}`;
  if (!step) return;
  const { steps } = lesson;
  card.classList.toggle(
    "to-hand-in",
    step.tasks.length > 0 && steps.some(({ tasks }) => tasks.some((task) => task !== "predict")),
  );
  const at = steps.indexOf(step);
  find("#step-title").replaceChildren(
    element("small", {}, `${lesson.title}, ${at + 1} of ${steps.length}`),
    step.title,
  );
  const marks = steps.map((each) =>
    element("i", { class: `${journal.isDone(each) ? "done" : ""} ${each === step ? "here" : ""}` }),
  );
  find("#progress").replaceChildren(...marks);
  find("#progress").setAttribute("aria-label", progressOf(lesson));
  const button = (command) => card.querySelector(`[data-command=${command}]`);
  const isKept = journal.entries().some((entry) => entry.step === step.key);
  button("stepBack").hidden = at === 0;
  button("stepView").hidden = !(stepsView && screen.currentTab()) || isOnItsView() || isHeldBack();
  button("keep").hidden = !(step.tasks.includes("keep") && find("[data-keepable]"));
  button("keep").textContent = isKept ? "✓ Keep another" : "Keep this";
  button("keep").classList.toggle("primary", !isKept);
  button("stepOn").textContent = at + 1 === steps.length ? "Finish" : isHeldBack() ? "Skip" : "Next";
  const evidence = isOnItsView() && find("#result [data-main]");
  const isBelow = Boolean(evidence) && evidence.getBoundingClientRect().top + scrollY > 0.8 * innerHeight;
  const isDone = !step.tasks.length || journal.isDone(step);
  button("toEvidence").hidden = find("#step-on-below").hidden = !(isBelow && isDone);
  button("stepOn").classList.toggle("primary", isDone && !isBelow);
}

function isOnItsView() {
  const [shown, its] = [views.current()?.settings.view, stepsView?.settings.view];
  return screen.currentTab() === (stepsView ?? step.view).tab && !(its && shown && shown !== its);
}

export function progressOf({ steps }) {
  return `${steps.filter(journal.isDone).length} of ${steps.filter(({ tasks }) => tasks.length).length} tasks done`;
}

export const writeAnswer = (key, text) => journal.updateAnswer(key, { ...wording, text });

function moveBy(count) {
  const next = lesson.steps[lesson.steps.indexOf(step) + count];
  next ? walk(lesson.id, next.id) : leave(journal.TAB);
}

export const COMMANDS = {
  walk: ({ dataset }) => walk(dataset.lesson, dataset.step),
  leaveLesson: () => leave(),
  stepBack: () => moveBy(-1),
  toEvidence: () => find("#result-lead").scrollIntoView({ block: "start" }),
  stepOn: () => moveBy(1),
  stepView: () => walk(lesson.id, step.id),
  predict(button) {
    const [prediction] = screen.filledIn(button);
    if (prediction === undefined) return;
    if (isHeldBack()) journal.updateAnswer(step.key, { ...wording, prediction });
    button.closest("[data-form]").remove();
    showView();
    fetchCard();
  },
  answerAnew() {
    journal.setAside(step.key);
    stepsView = undefined;
    views.leave();
    fetchCard();
  },
  giveName(button) {
    const [name] = screen.filledIn(button);
    if (!name?.trim()) return;
    journal.setName(name.trim());
    fetchCard();
  },
  check(button) {
    const attempt = screen.filledIn(button);
    if (!attempt.length || body.matches("[aria-busy=true]")) return;
    body.setAttribute("aria-busy", "true");
    if (storage.get(`try/${step.key}`)) return;
    storage.put(`try/${step.key}`, { attempt, name: journal.name(), tries: triesAt(step.key) });
    markTry(step.key, button);
  },
};
