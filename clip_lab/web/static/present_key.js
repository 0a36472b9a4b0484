// What the presenter's browser keeps: the key, for this tab alone, where the class stands, and its ledger.

const BOOKMARK_MS = 6 * 3600_000; // as long as the server keeps an idle class
let key;

/** A browser may refuse its storage; then a reload asks for the key again. */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** It comes after the #, which no server is sent, and leaves the address bar at once. */
export function currentKey() {
  if (location.hash.length > 1) {
    setKey(location.hash.slice(1));
    history.replaceState(null, "", location.pathname + location.search);
  }
  return (key ??= attempt(() => sessionStorage.getItem("clip-lab-key")));
}

export function setKey(text) {
  key = text.split("#").at(-1).trim();
  attempt(() => sessionStorage.setItem("clip-lab-key", key));
}

/** Before version 3 there was no ledger. */
export function storedClass() {
  const { version, saved, bookmark, ledger } = attempt(() => JSON.parse(localStorage.getItem("clip-lab-class"))) ?? {};
  return [1, 2, 3].includes(version) && Date.now() - saved < BOOKMARK_MS ? { bookmark, ledger } : {};
}

export function storeClass(bookmark, ledger) {
  attempt(() =>
    localStorage.setItem("clip-lab-class", JSON.stringify({ version: 3, saved: Date.now(), bookmark, ledger })),
  );
}
