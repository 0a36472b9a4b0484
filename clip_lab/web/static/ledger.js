// The presenter's copy of what has been counted and approved. web/live/ledger.py says why.

const MEMBERS_AT_ONCE = 50;

/** @typedef {{ life: string, time: number, members: Record<string, any> }} Ledger */

/** @returns {Ledger} with what the server has just pushed */
export function updated(/** @type {Ledger | undefined} */ ledger, parts) {
  const members = { ...ledger?.members };
  for (const [name, member] of Object.entries(parts)) {
    if (name.startsWith("member/")) members[name.slice("member/".length)] = member;
  }
  return { ...ledger, ...parts.ledger, members };
}

/** As the requests that give it back. */
export function inPieces(/** @type {Ledger} */ { time, members }) {
  const all = Object.entries(members);
  const count = Math.ceil(all.length / MEMBERS_AT_ONCE);
  return Array.from({ length: count }, (_, at) => ({
    time,
    members: Object.fromEntries(all.slice(at * MEMBERS_AT_ONCE, (at + 1) * MEMBERS_AT_ONCE)),
  }));
}
