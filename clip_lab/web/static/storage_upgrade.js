// Bringing the browser's database from an earlier version, or from nothing, to today's.

// In version 1, `last/TAB` held the settings of all these views together.
const VIEWS_OF_VERSION_1 = {
  map: ["pictures", "gap", "words"],
  recall: ["curve", "misses", "shifts", "languages", "models"],
  toy: ["turn", "cosines"],
  probe: ["grid", "own", "axis", "labour", "text", "beyond"],
  attack: ["make", "pick", "smallest", "measure", "defend", "defences", "real"],
};

/** @param {IDBOpenDBRequest} request */
export function upgrade(request, oldVersion) {
  if (oldVersion < 1) return ["records", "files"].forEach((name) => request.result.createObjectStore(name));
  const records = request.transaction.objectStore("records");
  const [keys, values] = [records.getAllKeys(), records.getAll()];
  values.onsuccess = () => {
    for (const [at, key] of keys.result.entries()) {
      const [[kind, tab], value] = [String(key).split("/"), values.result[at]];
      if (kind === "last")
        VIEWS_OF_VERSION_1[tab]?.forEach((view) => records.put({ ...value, view }, `${key}/${view}`));
      if (kind === "upload" && value.settings) records.put({ ...value, setup: value.settings }, key);
    }
  };
}
