// Views are plain HTML from the server. This turns what happens in them into changes of settings:
//   data-set='{"k": 5}'   a button; with "tab" among the keys it goes to that tab
//   data-field="k"        a select, range or text input
//   data-place            a picture: the tap's position becomes x and y
//   data-share            asks for the link; data-captions sends every data-caption
// A change of place, or one inside data-preview, is drawn at once and scored afterwards.
window.clipLab = (() => {
  const link = Object.fromEntries(new URLSearchParams(location.search));
  const isEmbedded = link.embed === "1";
  document.documentElement.classList.toggle("embedded", isEmbedded);
  const tabButton = (tab) => document.getElementById(`tab-${tab}-button`);
  let arriving = { changes: link, from_link: true }; // for the next tab that comes into view

  function act(source, event, view, send) {
    const data = source.dataset;
    if (data.set) send(JSON.parse(data.set));
    if ("share" in data) send({ share: location.origin + location.pathname });
    if ("captions" in data) send({ captions: [...view.querySelectorAll("[data-caption]")].map((box) => box.value) });
    if ("place" in data) {
      const box = source.getBoundingClientRect();
      const share = (offset, side) => Math.min(1, Math.max(0, offset / side));
      send({ x: share(event.clientX - box.left, box.width), y: share(event.clientY - box.top, box.height) });
    }
    if (data.download) {
      // The file on screen is the one that was scored, so it need not be sent twice.
      const href = view.querySelector("[data-scored]").src;
      Object.assign(document.createElement("a"), { href, download: data.download }).click();
    }
    if ("copy" in data) {
      const box = source.parentElement.querySelector("textarea");
      box.select();
      navigator.clipboard?.writeText(box.value).then(() => (source.textContent = "Copied"), () => {});
    }
  }

  function showInAddressBar(view) {
    const query = view.querySelector("[data-query]")?.dataset.query;
    if (!query || !view.offsetWidth) return;
    const kept = new URLSearchParams(Object.entries(link).filter(([name]) => ["embed", "__theme"].includes(name)));
    try {
      history.replaceState(history.state, "", [query, kept.toString()].filter(Boolean).join("&"));
    } catch {} // some course hubs' frames forbid it; "Share this view" still works
  }

  function wire(tab, view, trigger, watch) {
    const openFolds = new Set();
    const drafts = new Map(); // captions and sliders, which an answer on its way must not reset
    const draftName = (input) => input.dataset.caption ?? (input.type === "range" && input.dataset.field);
    let edits = {};
    let editTimer;

    const sender = (source) => (changes) => {
      if (changes.tab) {
        arriving = { changes };
        document.documentElement.classList.add("roaming"); // an embedded page now needs its tabs
        tabButton(changes.tab).click();
        tabButton(changes.tab).focus();
        window.scrollTo(0, 0);
      } else if (source.closest("[data-preview], [data-place]")) {
        Object.assign(edits, changes); // a quick run of taps or key presses is one edit
        clearTimeout(editTimer);
        editTimer = setTimeout(() => {
          trigger("edit", { changes: edits });
          edits = {};
        }, 120);
      } else {
        trigger("click", { changes });
      }
    };

    view.addEventListener("click", (event) => {
      const fold = event.target.closest("summary")?.parentElement;
      if (fold) openFolds[fold.open ? "delete" : "add"](fold.dataset.fold);
      const source = event.target.closest("button, [data-place]");
      if (!source) return;
      for (const slider of view.querySelectorAll("[type=range]")) drafts.delete(draftName(slider));
      act(source, event, view, sender(source));
    });
    view.addEventListener("change", ({ target }) => {
      if (target.dataset.field) sender(target)({ [target.dataset.field]: target.value });
    });
    view.addEventListener("input", ({ target }) => {
      if (draftName(target)) drafts.set(draftName(target), target.value);
    });
    view.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target.dataset.caption) view.querySelector("[data-captions]").click();
    });

    // Gradio patches the old elements in place, which leaves their live state behind.
    watch("value", () => {
      for (const fold of view.querySelectorAll("details")) fold.open = openFolds.has(fold.dataset.fold);
      for (const input of view.querySelectorAll("[data-value]")) {
        input.value = drafts.get(draftName(input)) ?? input.dataset.value;
      }
      view.querySelector(".share")?.scrollIntoView({ block: "nearest" });
      showInAddressBar(view);
    });

    // A hidden tab has no width. Each time this one gets some, it asks for its view.
    let wasVisible = false;
    new ResizeObserver(() => {
      const isVisible = view.offsetWidth > 0;
      if (isVisible && !wasVisible) {
        const wanted = tabButton(arriving?.changes.tab);
        if (wanted && wanted !== tabButton(tab)) {
          wanted.click();
        } else {
          trigger("click", arriving ?? { changes: {} });
          arriving = null;
          showInAddressBar(view);
        }
      }
      wasVisible = isVisible;
    }).observe(view);
  }

  return { wire };
})();
