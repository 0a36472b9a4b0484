// Views are plain HTML from the server. This turns their taps into changes of settings:
//   data-set='{"k": 5}'   a button; with "tab" among the keys it goes to that tab
//   data-field="k"        a select, range or text input
//   data-place            a picture: the tap's position becomes x and y
//   data-share            asks for the link; data-captions sends every data-caption
// Inside data-preview, a change is drawn at once and scored afterwards.
const isEmbedded = new URLSearchParams(location.search).get("embed") === "1";
document.documentElement.classList.toggle("embedded", isEmbedded);

window.clipLab = {
  wire(view, trigger, watch) {
    const openFolds = new Set();
    const send = (source, changes) => {
      const kind = changes.tab ? "select" : source.closest("[data-preview], [data-place]") ? "edit" : "click";
      trigger(kind, { changes });
      if (changes.tab) window.scrollTo(0, 0);
    };

    view.addEventListener("click", (event) => {
      const source = event.target.closest("[data-set], [data-place], [data-share], [data-captions], [data-copy], [data-download]");
      if (!source) return;
      const data = source.dataset;
      if (data.set) send(source, JSON.parse(data.set));
      if ("share" in data) send(source, { share: location.origin + location.pathname });
      if ("captions" in data) {
        send(source, { captions: [...view.querySelectorAll("[data-caption]")].map((box) => box.value) });
      }
      if ("place" in data) {
        const box = source.getBoundingClientRect();
        const share = (offset, side) => Math.min(1, Math.max(0, offset / side));
        send(source, { x: share(event.clientX - box.left, box.width), y: share(event.clientY - box.top, box.height) });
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
    });

    view.addEventListener("change", ({ target }) => {
      if (target.dataset.field) send(target, { [target.dataset.field]: target.value });
    });

    view.addEventListener("click", ({ target }) => {
      const fold = target.closest("summary")?.parentElement;
      if (fold) openFolds[fold.open ? "delete" : "add"](fold.dataset.fold);
    });

    // Gradio patches the old elements in place, which leaves their live state behind.
    const settle = () => {
      for (const fold of view.querySelectorAll("details")) fold.open = openFolds.has(fold.dataset.fold);
      for (const input of view.querySelectorAll("[data-value]")) {
        const isDraft = "caption" in input.dataset && view.querySelector(".notice[role=alert]");
        if (!isDraft) input.value = input.dataset.value;
      }
      view.querySelector(".share")?.scrollIntoView({ block: "nearest" });
      const query = view.querySelector("[data-query]")?.dataset.query;
      if (query && view.offsetParent) {
        const theme = new URLSearchParams(location.search).get("__theme");
        const kept = (isEmbedded ? "&embed=1" : "") + (theme ? `&__theme=${encodeURIComponent(theme)}` : "");
        try {
          history.replaceState(history.state, "", query + kept);
        } catch {} // some course hubs' frames forbid it; "Share this view" still works
      }
    };
    watch("value", settle);
    settle();
  },
};
