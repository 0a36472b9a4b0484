// The footer: the model, the galleries, and how far start-up has come.

import { morph, parsed } from "./morph.js";
import * as server from "./server.js";

const line = document.getElementById("status");
let timer;

export async function watchStatus(isFresh = false) {
  clearTimeout(timer);
  if (!isFresh)
    await server.status().then(
      (html) => morph(line, parsed(html)),
      () => {},
    );
  clearTimeout(timer);
  if (line.querySelector("[data-may-change]")) timer = setTimeout(watchStatus, 4000);
}
