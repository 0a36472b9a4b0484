// The lab in someone else's frame.

const HUB = "https://huggingface.co";
const isFramed = parent !== window;

/** On a Space's own page the address bar is the Hub's, which follows only when it is told. */
export function tellAddress(queryString) {
  const above = location.ancestorOrigins?.[0] ?? document.referrer;
  if (isFramed && above.startsWith(HUB)) parent.postMessage({ queryString }, HUB);
}

/**
 * A frame as tall as its content never scrolls, so its top and foot may both be off the screen.
 * What would float there goes to where the student last did something.
 */
export function followTheFinger() {
  const root = document.documentElement;
  const note = (/** @type {any} */ { target, clientY }) => {
    if (target.closest?.("#working, #camera")) return;
    root.classList.toggle("unscrolled", innerHeight >= root.scrollHeight - 1 && innerHeight > 0.8 * screen.height);
    root.style.setProperty("--finger", `${clientY ?? target.getBoundingClientRect?.().bottom ?? 0}px`);
  };
  for (const name of isFramed ? ["pointerdown", "keydown", "focusin"] : []) document.addEventListener(name, note, true);
  root.classList.toggle("unscrolled", isFramed && innerHeight > screen.height);
}

/** huggingface.co gives a Space's frame no scroll bar until it asks for one. */
export function askToScroll() {
  if (isFramed) parent.postMessage({ type: "SET_SCROLLING", enabled: true }, "*");
}

/** The other way round: an added Gradio tab is in a frame of ours, which grows to hold it. */
export function fitAddedTabs() {
  const fit = (/** @type {any} */ { target: frame }) => {
    const content = frame.matches?.("iframe.added") && frame.contentDocument?.body;
    if (content) new ResizeObserver(() => (frame.style.height = `${content.scrollHeight}px`)).observe(content);
  };
  document.addEventListener("load", fit, true);
}
