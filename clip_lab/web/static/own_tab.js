// In another site's frame, Safari stores and then forgets on quitting, and Chromium may not store at
// all. So work that is to be handed in goes on in a tab of its own, and takes along what there is.

import * as journal from "./journal.js";
import * as storage from "./storage.js";
import * as views from "./views.js";
import * as work from "./work.js";

const PATIENCE_MS = 5000;

export const isInForeignFrame = !isOurs(top);

function isOurs(other) {
  try {
    return other.location.origin === location.origin;
  } catch {
    return false;
  }
}

/** `toKeep` is a view that the new tab is to put in the journal. Returns the address if none opened. */
export function open(toKeep) {
  const address = new URL(location.href);
  address.searchParams.delete("embed");
  const packed = pack(toKeep);
  window.workToTakeAlong = () => {
    delete window.workToTakeAlong; // a reload of that tab must not take it again
    return packed;
  };
  window.workWasTaken = (handles) =>
    handles.forEach((handle) => storage.put(`upload/${handle}`, { ...work.upload(handle), isTaken: true }));
  return window.open(address, "clip-lab") ? undefined : address.href;
}

async function pack(toKeep) {
  const view = views.current();
  // One that was taken before may since have been removed over there.
  const uploads = work.uploads().filter(({ handle, isTaken }) => !isTaken || handle === view?.settings.upload);
  const files = await Promise.all(uploads.map(({ handle }) => work.bytesOf(handle)));
  const records = ["last/", "setup/", "marks", "noted", "owner", "class"].flatMap(storage.entries);
  return {
    saved: await journal.whole(),
    uploads,
    files,
    records,
    toKeep,
    view: view?.isPrivate && { tab: view.tab, settings: view.settings },
  };
}

/** In the new tab. Returns what is left to do once the page runs: `{ saved, view, toKeep }`. */
export async function takeAlong() {
  const offered = isOurs(opener) && opener.workToTakeAlong?.();
  if (!offered) return {};
  const packed = await Promise.race([offered, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  if (!packed) return { isLeftBehind: true };
  const { uploads, files, records, ...rest } = structuredClone(packed);
  const isNewHere = !work.owner(); // else the class's votes would be sent again, as another member's
  for (const [key, value] of records) {
    if (storage.get(key) === undefined && (key !== "class" || isNewHere)) storage.put(key, value);
  }
  await Promise.all(uploads.map((upload, at) => work.adopt(upload, files[at])));
  if (!storage.isForgetful) opener.workWasTaken(uploads.map(({ handle }) => handle));
  return rest;
}

export function paint() {
  const root = document.documentElement.classList;
  root.toggle("in-passing", isInForeignFrame);
  root.toggle("forgetful", storage.isForgetful);
}
