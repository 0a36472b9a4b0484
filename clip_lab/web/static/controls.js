// Views are plain HTML from the server. This turns what happens in them into changes of settings:
//   data-set='{"k": 5}'   a button; with "tab" or "view" among the keys it goes to that view
//   data-field="k"        a select, slider or text box; inside data-live, it is sent as it moves
//   data-place            a picture on which the word can be dragged; see sticker.js
//   data-dial             the worked example's arrow; see dial.js
//   data-lines            a text box in which Enter starts a new line
//   data-tweak            around controls whose changes are too small for Back to walk through
//   data-caption          a box for an upload's caption
//   data-own              a box for the student's name, note or answer; see journal_view.js
//   data-form             around inputs that go with one button, which Enter presses
//   data-command          a button that runs one of COMMANDS

import { askCameraApp, takePhoto } from "./camera.js";
import * as commands from "./commands.js";
import { listenForTurning } from "./dial.js";
import { ignoreSecondTaps } from "./double_taps.js";
import * as drafts from "./drafts.js";
import * as following from "./following.js";
import { storeOwnText, unfold } from "./journal_view.js";
import * as keeping from "./keeping.js";
import * as lesson from "./lesson.js";
import { openSaved } from "./opening.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import { listenForDragging, redrawSticker } from "./sticker.js";
import * as tally from "./tally.js";
import * as views from "./views.js";
import * as work from "./work.js";

const LIVE_MS = 120;
const fileInput = () => document.querySelector("[data-region=controls] input[type=file]");
const isTextBox = (element) => element.matches("input[type=text], textarea");
let liveTimer;

/** Whatever is typed stays in its box, but for a word that is being dragged on the picture. */
function send(control, changes) {
  const isTweak = Boolean(control.closest("[data-tweak], [data-place], [data-dial], [data-rank]"));
  const isDragged = control.matches("[data-place]") && drafts.untried("word")?.trim();
  const typed = drafts.inBoxes().filter(({ field }) => isDragged && field === "word");
  drafts.drop(screen.currentView(), Object.keys(changes));
  views.change({ ...asChanges(typed), ...changes }, { control, typed, isNewEntry: !isTweak });
}

function submit(control) {
  const typed = drafts.inBoxes();
  views.change(asChanges(typed), { control, typed, isNewEntry: true });
}

const asChanges = (typed) => Object.fromEntries(typed.map(({ field, value }) => [field, value]));

/** A quick run of movements is one change. */
function sendSoon(control, changes) {
  clearTimeout(liveTimer);
  liveTimer = setTimeout(() => control.isConnected && send(control, changes), LIVE_MS);
}

function follow(control, { tab = screen.currentTab(), view, ...asked }) {
  const isBarePicture = asked.picture && !("word" in asked);
  const setup =
    isBarePicture &&
    work.setups(tab).find(({ gallery, picture }) => gallery === asked.gallery && picture === asked.picture);
  const changes = { ...setup, ...asked };
  const isHere = tab === screen.currentTab() && (!view || screen.isShowing(tab, view));
  if ("rank" in control.dataset) tally.markGold(control, changes.gold);
  if (isHere && Object.keys(changes).length) return send(control, changes);
  const button = screen.buttonOf(tab);
  // In another topic, an embedded page needs its tabs to get back.
  if (button !== screen.buttonOf(screen.currentTab())) {
    document.documentElement.classList.add("roaming");
    document.documentElement.classList.remove("compact");
  }
  drafts.drop({ tab, view }, Object.keys(changes));
  views.open({ tab, view }, changes);
  if (!control.isConnected) button.focus();
  scrollTo(0, 0);
}

/** Among photos that are shown together, another changes nothing else. */
function showUpload(control, upload) {
  const isAmongOthers = work.TABS_OF_MANY.includes(screen.currentTab()) && views.current()?.settings.upload;
  send(control, isAmongOthers ? { upload } : work.wayBackTo(upload));
}

function addFiles(files, control = fileInput()) {
  if (!files.length || !control) return;
  if (control.closest("[data-lasting]") && keeping.goOnInOwnTab(control)) return;
  const { shownIn } = fileInput().dataset;
  if ("opensJournal" in control.dataset) openSaved(files[0], control);
  else if (shownIn)
    commands.addFiles(
      files,
      control,
      (handle) =>
        views.open({ tab: shownIn }, { gallery: views.current()?.settings.gallery, ...work.wayBackTo(handle) }),
      shownIn,
    );
  else commands.addFiles(files, control, (handle) => showUpload(control, handle));
}

const COMMANDS = {
  ...lesson.COMMANDS,
  ...keeping.COMMANDS,
  ...following.COMMANDS,
  ...tally.COMMANDS,
  submit,
  stop() {
    keeping.stop();
    views.stop();
  },
  unfold() {
    document.documentElement.classList.remove("compact");
    document.querySelector("#why").scrollIntoView({ block: "nearest" });
  },
  choose: () => fileInput().click(),
  remove: (button) => commands.removeUpload(button.dataset.handle),
  delete: commands.confirmDeleting,
  resume: (button) => showUpload(button, button.dataset.handle),
  async camera(button) {
    try {
      addFiles([await takePhoto()].filter(Boolean), button);
    } catch {
      const action = { title: "Use the camera app", run: () => askCameraApp((files) => addFiles(files, button)) };
      screen.say("This page may not open the camera itself.", { control: button, action });
    }
  },
  async paste(button) {
    try {
      const item = (await navigator.clipboard.read()).find(({ types }) => types.includes("image/png"));
      if (item) addFiles([new File([await item.getType("image/png")], "pasted.png")], button);
      else screen.say("There is no picture on the clipboard.", { control: button });
    } catch {
      screen.say("This browser keeps its clipboard from the page. Paste with the keyboard, or choose a file.", {
        control: button,
      });
    }
  },
  async share(button) {
    const onScreen = () => (lesson.currentStep() ? { link: lesson.link() } : views.current());
    const view = lesson.currentStep() ? onScreen() : await views.meant(button);
    if (!view) return;
    screen.clearMessages();
    try {
      const html = await server.share(view);
      if (onScreen()?.link === view.link && (lesson.currentStep() || !views.isChanging())) screen.showShare(html);
    } catch (error) {
      screen.say(error.message, { control: button });
    }
  },
  async copy(button) {
    const box = button.parentElement.querySelector("textarea");
    box.select();
    try {
      await navigator.clipboard.writeText(box.value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: copy it by hand";
    }
  },
};

/** @type {Record<string, (event: any) => void>} */
const LISTENERS = {
  click({ target }) {
    const control = target.closest("button");
    const { set, tab, command } = control?.dataset ?? {};
    if (set) follow(control, JSON.parse(set));
    else if (tab) views.open({ tab });
    else if (command) COMMANDS[command](control);
  },
  input({ target }) {
    const { field, caption } = target.dataset;
    if (caption) work.update(caption, { caption: target.value });
    if (target.dataset.own) storeOwnText(target);
    if (!field || target.matches("select")) return;
    drafts.set(target.dataset, target.value);
    drafts.paint();
    redrawSticker();
    if (target.closest("[data-live]") && target.value) sendSoon(target, { [field]: target.value });
  },
  change({ target }) {
    if (target.matches("[type=file]")) {
      addFiles([...target.files]);
      target.value = ""; // so that the same file can be chosen again
    } else if (target.dataset.caption) {
      views.refreshIfWorkChanged();
    } else if (target.dataset.field && !isTextBox(target) && !target.closest("[data-live]")) {
      send(target, { [target.dataset.field]: target.value });
    }
  },
  keydown(event) {
    const { key, target } = event;
    if (
      key === "Enter" &&
      !event.shiftKey &&
      !event.isComposing &&
      target.dataset.field &&
      isTextBox(target) &&
      !("lines" in target.dataset)
    ) {
      event.preventDefault();
      submit(target);
    }
    if (key === "Enter" && !event.isComposing && target.matches("[data-form] input")) {
      target.closest("[data-form]").querySelector("button").click();
    }
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step && !event.altKey && !event.metaKey && target.matches("[role=tab]")) {
      const next = screen.tabButtons.at((screen.tabButtons.indexOf(target) + step) % screen.tabButtons.length);
      next.focus();
      next.click();
    }
  },
  paste({ clipboardData }) {
    if (!clipboardData.getData("text/plain")) addFiles([...clipboardData.files]);
  },
  dragover: (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  drop(event) {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault(); // else the browser would leave the lab to show the file
    addFiles([...event.dataTransfer.files]);
  },
};

export function listen() {
  listenForTurning((dial, angle) => sendSoon(dial, { angle }));
  listenForDragging(send);
  ignoreSecondTaps();
  for (const [name, listener] of Object.entries(LISTENERS)) document.addEventListener(name, listener);
  document.addEventListener("toggle", ({ target }) => unfold(target), true); // it does not bubble
}
