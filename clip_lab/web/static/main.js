// Start the page: read the student's work, and open the view or step that the address stands for.

import { rememberScrolling } from "./address.js";
import { leaveDeletedWork } from "./commands.js";
import { listen } from "./controls.js";
import * as following from "./following.js";
import { askToScroll, fitAddedTabs, followTheFinger } from "./frame.js";
import * as journalView from "./journal_view.js";
import * as lesson from "./lesson.js";
import { watchForLostPictures } from "./lost_pictures.js";
import { settleIn } from "./opening.js";
import * as ownTab from "./own_tab.js";
import * as screen from "./screen.js";
import { watchStatus } from "./status.js";
import * as storage from "./storage.js";
import * as tally from "./tally.js";
import * as uploadsView from "./uploads_view.js";
import * as views from "./views.js";
import * as work from "./work.js";

const SETTLE_MS = 700; // another frame may be in the middle of a caption
let hadOwner = false;
let settleTimer;

function onWorkChange(isFromElsewhere) {
  document.querySelector("[data-command=delete]").hidden = !work.exists();
  ownTab.paint();
  const wasDeleted = hadOwner && !work.owner();
  hadOwner = Boolean(work.owner());
  [uploadsView, tally, journalView, lesson].forEach(({ paint }) => paint());
  if (!isFromElsewhere) return;
  following.paint();
  clearTimeout(settleTimer);
  if (wasDeleted) leaveDeletedWork();
  else settleTimer = setTimeout(catchUp, SETTLE_MS);
}

function catchUp() {
  views.refreshIfWorkChanged();
  lesson.refreshIfAnswered();
}

await storage.load();
const brought = await ownTab.takeAlong();
storage.subscribe(onWorkChange);
onWorkChange(false);
listen();
askToScroll();
followTheFinger();
fitAddedTabs();
watchForLostPictures();
rememberScrolling();
[uploadsView, tally, journalView, lesson, following].forEach(({ paint }) => screen.alsoPaint(paint));
views.onAccept(tally.agreeWithVerdict);
addEventListener("popstate", () => lesson.arrive());
following.start();
lesson.arrive(brought.view);
lesson.markWaitingTries();
settleIn(brought);
watchStatus(true);
window.lastTapped?.click(); // from before anything listened
