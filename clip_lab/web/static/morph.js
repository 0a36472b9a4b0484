// Make part of the page look like new HTML, keeping the elements that stay. Replacing them all
// would cost the student the focus, the caret, a slider in mid-drag and every open fold.

import { element } from "./elements.js";

const openFolds = new Set();

export function parsed(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

/** `isTyped(input)` is true where the student has typed something that must not be overwritten. */
export function morph(region, wanted, isTyped = (_input) => false) {
  for (const fold of region.querySelectorAll("details")) openFolds[fold.open ? "add" : "delete"](fold.dataset.fold);
  for (const fold of wanted.querySelectorAll("details")) fold.open = openFolds.has(fold.dataset.fold);
  morphChildren(region, wanted, isTyped);
}

/** Fill a `holder` that the server has left empty. Its next answer leaves these `children` alone. */
export function paintInto(holder, attributes, children) {
  const list =
    holder.firstElementChild ?? holder.appendChild(element("div", { ...attributes, "data-is-local": "true" }));
  morph(list, element("div", {}, ...children));
}

function morphChildren(parent, wanted, isTyped) {
  // What the page itself has put there, such as a message, is not the server's to remove.
  const unmatched = [...parent.childNodes].filter((node) => !node.dataset?.isLocal);
  for (const fresh of [...wanted.childNodes]) {
    // Only a keyed element is looked for further on; anything else must be next in line.
    const at = keyOf(fresh) ? unmatched.findIndex((old) => isAlike(old, fresh)) : isAlike(unmatched[0], fresh) - 1;
    if (at >= 0) {
      unmatched.splice(0, at).forEach((old) => old.remove());
      morphNode(unmatched.shift(), fresh, isTyped);
    } else if (unmatched.length && !keyOf(unmatched[0])) {
      unmatched.shift().replaceWith(fresh);
    } else {
      parent.insertBefore(fresh, unmatched[0] ?? null);
    }
  }
  unmatched.forEach((old) => old.remove());
}

function keyOf({ dataset = /** @type {DOMStringMap} */ ({}) }) {
  return dataset.key ?? dataset.fold ?? dataset.field ?? dataset.upload;
}

function isAlike(old, fresh) {
  if (old?.nodeName !== fresh.nodeName || keyOf(old) !== keyOf(fresh) || old.type !== fresh.type) return false;
  // An image keeps showing its old picture until the new one has been fetched.
  const source = fresh.getAttribute?.("src");
  return !source || source.startsWith("data:") || source === old.getAttribute("src");
}

function morphNode(old, fresh, isTyped) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const [typed, value] = [old.value, fresh.value];
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !(name === "src" && old.dataset.upload)) old.removeAttribute(name);
  }
  for (const attribute of fresh.attributes) {
    if (old.getAttribute(attribute.name) !== attribute.value) old.setAttributeNode(attribute.cloneNode());
  }
  morphChildren(old, fresh, isTyped);
  if (old.dataset.field) {
    const shown = isTyped(old) || (old.nodeName !== "SELECT" && saysTheSame(typed, value)) ? typed : value;
    if (old.value !== shown) old.value = shown;
  }
}

function saysTheSame(typed, value) {
  return typed.trim() === value || (typed !== "" && value !== "" && Number(typed) === Number(value));
}
