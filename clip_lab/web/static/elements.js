// Making elements from what a student wrote. Text stays text.

/** Children that are false or empty are left out. */
export function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) made.setAttribute(attribute, value === true ? "" : value);
  }
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

/** The element on which an `event` began. */
export const targetOf = (/** @type {Event} */ event) => /** @type {PageElement} */ (event.target);

export const chip = (title, command, attributes = {}) =>
  element("button", { type: "button", class: "chip", "data-command": command, ...attributes }, title);
