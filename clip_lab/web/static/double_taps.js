// The second tap of a double tap lands on whatever the first has put under the finger. It is ignored.

const DOUBLE_TAP_MS = 500;
const FINGER_PIXELS = 24;

export function ignoreSecondTaps() {
  let last;
  const judge = (event) => {
    const button = event.target.closest("button");
    if (!button || !event.detail) return; // the keyboard's and the page's own have no count
    const tap = { x: event.clientX, y: event.clientY, at: event.timeStamp, does: JSON.stringify(button.dataset) };
    const isSoonAndNear =
      last && tap.at - last.at < DOUBLE_TAP_MS && Math.hypot(tap.x - last.x, tap.y - last.y) < FINGER_PIXELS;
    // Not every browser counts a finger's taps.
    if (event.detail > 1 || (isSoonAndNear && tap.does !== last.does)) event.stopImmediatePropagation();
    else last = tap;
  };
  document.addEventListener("click", judge, true);
}
