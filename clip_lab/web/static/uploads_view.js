// The student's own files on screen. They come from storage, so they never wait for the server.

import { chip, element } from "./elements.js";
import { paintInto } from "./morph.js";
import { currentTab } from "./screen.js";
import * as views from "./views.js";
import * as work from "./work.js";

const MOST_SETUPS = 3;
const limits = JSON.parse(document.body.dataset.limits);
const addresses = new Map(); // an upload's handle -> { address, isConverted }, with a promise of its blob: URL

export function paint() {
  const [strip, gallery] = ["[data-uploads]", "[data-own-gallery]"].map((it) => document.querySelector(it));
  if (strip)
    paintInto(strip, { class: "chips strip", role: "group", "aria-label": "Your own" }, [
      ...uploadChips(strip.dataset.uploads),
      ...setupChips(),
    ]);
  if (gallery) paintInto(gallery, { class: "columns" }, work.uploads(work.GALLERY_TAB).map(galleryRow));
  for (const input of document.querySelectorAll("input[data-caption]")) {
    const caption = work.upload(input.dataset.caption)?.caption ?? "";
    if (input.value !== caption) input.value = caption;
  }
  fillInPictures();
}

function uploadChips(chosen) {
  const tab = currentTab();
  const resume = (title, handle, isChosen) =>
    chip(title, "resume", { "data-handle": handle, "data-key": handle, "aria-pressed": String(isChosen) });
  const newestFirst = work.uploads(tab).reverse();
  if (work.TABS_OF_MANY.includes(tab))
    return newestFirst.length ? [resume("Your photos", newestFirst[0].handle, Boolean(chosen))] : [];
  return newestFirst.map(({ handle, name }, at) => {
    if (tab === work.TABLE_TAB) return resume(name.slice(0, 30), handle, handle === chosen);
    const button = resume(at ? "Earlier" : "Your photo", handle, handle === chosen);
    button.prepend(element("img", { "data-upload": handle, alt: at ? name : "" }));
    return button;
  });
}

/** The way back to the student's own vectors and attacks on gallery pictures, other than the one on screen. */
function setupChips() {
  const now = views.current()?.settings ?? {};
  const others = work
    .setups(currentTab())
    .filter((setup) => Object.keys(setup).some((name) => setup[name] !== now[name]));
  return others.slice(0, MOST_SETUPS).map((setup) => {
    const title = setup.vectors
      ? "Your vectors"
      : `Your ${(setup.label ?? setup.picture).slice(-20)} + “${setup.word?.slice(0, 20) ?? ""}”`;
    return chip(title, undefined, { "data-set": JSON.stringify(setup) });
  });
}

function galleryRow({ handle, name }) {
  const caption = {
    "aria-label": `Caption for ${name}`,
    placeholder: "Describe it",
    maxlength: limits.captionCharacters,
  };
  return element(
    "div",
    { class: "own", "data-key": handle },
    element("img", { class: "square", "data-upload": handle, alt: name }),
    element("input", { type: "text", autocomplete: "off", "data-caption": handle, ...caption }),
    chip("✕", "remove", { "aria-label": `Remove ${name}`, "data-handle": handle }),
  );
}

function fillInPictures() {
  for (const [handle, { address, isConverted }] of addresses) {
    const isStale = !work.upload(handle) || work.upload(handle).isConverted !== isConverted;
    if (isStale && addresses.delete(handle)) address.then(URL.revokeObjectURL);
  }
  for (const image of document.querySelectorAll("img[data-upload]")) {
    addressOf(image.dataset.upload).then((address) => {
      if (address && image.src !== address) image.src = address;
    });
  }
}

function addressOf(handle) {
  if (!addresses.has(handle)) {
    const address = work.bytesOf(handle).then((bytes) => bytes && URL.createObjectURL(new Blob([bytes])));
    addresses.set(handle, { address, isConverted: work.upload(handle)?.isConverted });
  }
  return addresses.get(handle).address;
}
