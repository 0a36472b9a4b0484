// What a student does to their work: add files, take one out, delete it all.
// Files go into the browser first. The server asks for those that a view needs.

import * as drafts from "./drafts.js";
import * as journal from "./journal.js";
import * as lesson from "./lesson.js";
import * as screen from "./screen.js";
import * as server from "./server.js";
import { shrunk } from "./shrink.js";
import * as views from "./views.js";
import * as work from "./work.js";

const limits = JSON.parse(document.body.dataset.limits);

/** `showIt(handle)` is called for a file that a view of `tab` is to show. */
export async function addFiles(files, control, showIt, tab = screen.currentTab()) {
  const chosenIn = screen.currentTab();
  const isGallery = tab === work.GALLERY_TAB;
  const chosen = work.TABS_OF_MANY.includes(tab) ? files : files.slice(0, 1);
  const messages =
    files.length > chosen.length ? [`This tab takes one file at a time, so it took ${files[0].name}.`] : [];
  let handle;
  for (const [number, file] of chosen.entries()) {
    if (isGallery && work.uploads(tab).length >= limits.galleryPictures) {
      const names = chosen.slice(number).map(({ name }) => name);
      messages.push(`Not added, since the limit is ${limits.galleryPictures} pictures: ${names.join(", ")}.`);
      break;
    }
    screen.showWorking(`Reading ${file.name}, ${number + 1} of ${chosen.length}`, number / chosen.length, false);
    try {
      handle = await keep(file, tab);
    } catch (error) {
      messages.push(
        `Not added: ${error instanceof server.Refused ? error.message : `${file.name} could not be read.`}`,
      );
    }
  }
  screen.hideWorking();
  screen.clearMessages();
  if (chosenIn !== screen.currentTab()) messages.push("What you added is in the tab where you chose it.");
  else if (isGallery) views.refresh({ control });
  else if (handle) showIt(handle);
  messages.forEach((message) => screen.say(message, { control }));
}

async function keep(file, tab) {
  const kept = tab === work.TABLE_TAB ? file : await shrunk(file, limits);
  if (kept.size > limits.fileBytes) {
    throw new server.Refused(`${file.name} is larger than ${limits.fileBytes / 2 ** 20} MB.`);
  }
  const bytes = await kept.arrayBuffer();
  const fingerprint = fingerprintOf(bytes);
  const twin = work.uploads(tab).find((upload) => upload.fingerprint === fingerprint);
  if (tab === work.GALLERY_TAB && twin) {
    throw new server.Refused(
      `${file.name} is in your gallery already${twin.name === file.name ? "" : `, as ${twin.name}`}.`,
    );
  }
  return twin?.handle ?? work.add(tab, file.name, fingerprint, bytes);
}

/** FNV-1a and the length. Browsers offer a real hash only over HTTPS, and a laptop serves HTTP. */
function fingerprintOf(bytes) {
  const hash = new Uint8Array(bytes).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return `${bytes.byteLength}-${(hash >>> 0).toString(16)}`;
}

export async function removeUpload(handle) {
  const { name } = work.upload(handle) ?? {};
  if (!name) return;
  const putBack = await work.remove(handle);
  server.forget(work.owner(), handle).catch(() => {}); // it expires by itself in any case
  views.refresh({});
  offerUndo(`Removed ${name}.`, putBack);
}

/** A journal is hours of work, and the way back is open only for a moment. */
export function confirmDeleting(control) {
  const [kept, answered] = [journal.entries().length, Object.keys(journal.answers()).length];
  if (!kept && !answered) return deleteWork(control);
  screen.clearMessages();
  const action = { title: "Delete it all", run: () => deleteWork(control) };
  screen.say(
    `That deletes your journal too, with ${kept} kept and ${answered} answered. To keep a copy, download your hand-in first.`,
    { control, action },
  );
}

async function deleteWork(control) {
  const owner = work.owner();
  const ofClass = document.documentElement.matches(".in-class")
    ? " You have left the class, and what you sent there is withdrawn."
    : "";
  const putBack = await work.removeAll();
  document.querySelectorAll("[data-stays]").forEach((offer) => offer.remove()); // they hold removed photos
  leaveDeletedWork();
  const forgotten = () =>
    Promise.resolve(owner && server.forget(owner)).then(
      () => true,
      () => false,
    );
  const isForgotten = await forgotten();
  const rest = isForgotten ? " and from the server." : ". The server is out of reach; its copy goes within the hour.";
  offerUndo(`Your work is deleted from this browser${rest}${ofClass}`, putBack, control);
  for (let tries = 0; !isForgotten && !(await forgotten()); tries++) await server.pause(tries);
}

/** Also for the other frames, when they hear of it. */
export function leaveDeletedWork() {
  drafts.clear();
  const view = views.current();
  const settings = view && !view.isPrivate ? view.settings : { view: screen.currentView().view };
  if (screen.currentTab()) views.arrive({ tab: screen.currentTab(), settings }, { isForgotten: true });
  lesson.refresh();
}

export function offerUndo(message, putBack, control) {
  const run = async () => {
    await putBack();
    views.refresh({});
    lesson.refresh();
  };
  document.querySelectorAll("[data-stays]").forEach((offer) => offer.textContent.startsWith(message) && offer.remove());
  screen.say(message, { control, action: { title: "Undo", run, seconds: 30 } });
}
