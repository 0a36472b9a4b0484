// What the student has before them, and what the browser has stored. screen.py names the parts.

async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const words = (element) => element?.textContent.replace(/\s+/g, " ").trim() ?? "";
  const isShown = (element) => element.checkVisibility();
  const isInReach = (element) =>
    isShown(element.closest("details:not([open])") ?? element) && !element.closest("[hidden]");
  const kindOf = (element) => {
    if (element.matches("[role=tab]")) return "tab";
    if (element.matches("button")) return element.dataset.set ? "chip" : element.dataset.command;
    if (element.dataset.caption) return "caption";
    return element.matches("select") ? "select" : ({ range: "slider", number: "number" }[element.type] ?? "box");
  };
  const optionsOf = (element) => {
    if (element.type !== "range") return [...(element.options ?? [])].map(({ value }) => value);
    const [least, step] = [Number(element.min), Number(element.step)];
    return [0.2, 0.5, 0.8].map((share) =>
      String(+(least + step * Math.round((share * (element.max - least)) / step)).toFixed(3)),
    );
  };

  window.controls = all("[role=tab], button[data-set], button[data-command], [data-field], [data-caption]").filter(
    (each) => isInReach(each) && !each.disabled,
  );
  const controls = window.controls.map((element, number) => ({
    number,
    kind: kindOf(element),
    title: element.dataset.field ?? (element.ariaLabel || words(element) || element.querySelector("img")?.alt || ""),
    changes: JSON.parse(element.dataset.set ?? "{}"),
    value: element.value,
    options: optionsOf(element),
    example: element.placeholder ?? "",
    handle: element.dataset.handle ?? "",
    is_on: [element.ariaPressed, element.ariaSelected].includes("true"),
  }));

  const records = {};
  if ((await indexedDB.databases()).length) {
    const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await answer(indexedDB.open("clip-lab"));
    const store = database.transaction("records").objectStore("records");
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(answer));
    keys.forEach((key, at) => (records[key] = values[at]));
    database.close();
  }

  return JSON.stringify({
    address: location.href,
    controls,
    finding: words(all(".finding").find(isShown)),
    pictures: all("[role=tabpanel] img:not([data-upload])")
      .filter(isShown)
      .map(({ src }) => `${src.length} ${src.slice(-80)}`),
    // An offer to undo outlasts the move that made it, and good news is no complaint.
    complaints: all(".said:not([role=status])")
      .filter((each) => isShown(each) && words(each.querySelector("button")) !== "Undo")
      .map(words),
    shared: all("textarea[readonly]").find((each) => isShown(each) && each.value.startsWith("http"))?.value ?? "",
    sent: words(all("#class-send p[role=status]").find(isShown)),
    can_go_back: navigation.canGoBack,
    records,
  });
};
