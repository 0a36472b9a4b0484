// Recall by hand: each query whose gold the student marks becomes a row of a small table.

import { offerUndo } from "./commands.js";
import { chip, element } from "./elements.js";
import { paintInto } from "./morph.js";
import * as screen from "./screen.js";
import * as views from "./views.js";
import * as work from "./work.js";

const MOST_ROWS = 50;
const holder = () => document.querySelector("[data-tally]");
/** `{ gallery, query, k, isMarked }`, and `gold` and `rank` if it has one. */
const searchOnScreen = () => JSON.parse(holder().dataset.tally);
const isFor =
  ({ gallery, query }) =>
  (mark) =>
    mark.gallery === gallery && mark.query === query;

/** With no `gold`, the query's row goes. */
function setMark({ gallery, query, gold = "", rank = 0 }) {
  const marks = work.marks();
  const at = marks.findIndex(isFor({ gallery, query }));
  const row = gold ? [{ gallery, query, gold, rank }] : [];
  work.setMarks(
    (at < 0 ? [...marks, ...row] : [...marks.slice(0, at), ...row, ...marks.slice(at + 1)]).slice(-MOST_ROWS),
  );
}

/** At the tap, since the next search may begin before the server has answered. */
export function markGold(button, gold) {
  setMark({ ...searchOnScreen(), gold, rank: Number(button.dataset.rank) });
  screen.echo(holder().querySelector("h2")?.textContent);
}

/** The table and the verdict above it must be about the same gold. */
export async function agreeWithVerdict() {
  if (!holder()) return;
  const search = searchOnScreen();
  const mark = work.marks().find(isFor(search));
  if (search.isMarked && search.gold) setMark(search);
  else if (
    !search.isMarked &&
    mark?.gold &&
    (await views.change({ gold: mark.gold }, { keepsMessages: true })) === "refused"
  )
    setMark({ ...search, gold: "" });
}

export function paint() {
  if (!holder()) return;
  const { gallery, k } = searchOnScreen();
  const marks = work.marks().filter((mark) => mark.gallery === gallery);
  const ks = [...new Set([1, k])];
  const row = (kind, cells) => element("tr", {}, ...cells.map((cell, at) => element(at ? kind : "th", {}, cell)));
  const hits = (most) => marks.filter(({ rank }) => rank <= most).length;
  const table = element(
    "table",
    {},
    element("thead", {}, row("th", ["Query", "The right picture's rank", ...ks.map((most) => `Hit at ${most}`)])),
    element(
      "tbody",
      {},
      ...marks.map(({ query, rank }) => row("td", [query, rank, ...ks.map((most) => (rank <= most ? "✓" : "✗"))])),
    ),
  );
  const sums = ks.map((most) => `recall@${most} is ${hits(most)} of ${marks.length}`).join(", and ");
  paintInto(
    holder(),
    {},
    marks.length ? [element("h2", {}, `Your own ${sums}`), table, chip("Start again", "forgetMarks")] : [],
  );
}

export const COMMANDS = {
  forgetMarks() {
    const [{ gallery }, marks] = [searchOnScreen(), work.marks()];
    work.setMarks(marks.filter((mark) => mark.gallery !== gallery));
    views.change({ gold: "" }, {});
    offerUndo("Your marks are cleared.", () => work.setMarks(marks));
  },
};
