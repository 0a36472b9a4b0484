// Dragging the query's arrow in the worked example. It turns at once, and the ranking follows.

import { targetOf } from "./elements.js";

/** `onTurn(dial, degrees)` is called as the arrow moves. */
export function listenForTurning(onTurn) {
  let dial;
  const turnTo = ({ clientX, clientY }) => {
    const [x, y, isQuarter] = JSON.parse(dial.dataset.dial);
    const point = new DOMPoint(clientX, clientY).matrixTransform(dial.getScreenCTM().inverse());
    const degrees = Math.round((Math.atan2(y - point.y, point.x - x) * 360) / Math.PI) / 2;
    // Beyond the quarter, the picture would change its scale under the finger.
    const kept = isQuarter ? Math.min(90, Math.max(0, degrees < -135 ? 90 : degrees)) : degrees;
    dial.querySelector(".query").setAttribute("transform", `rotate(${-kept})`);
    onTurn(dial, kept);
  };
  document.addEventListener("pointerdown", (event) => {
    dial = event.button === 0 && targetOf(event).closest("[data-dial]");
    if (dial) turnTo(event);
  });
  document.addEventListener("pointermove", (event) => dial?.isConnected && turnTo(event));
  for (const name of ["pointerup", "pointercancel"]) document.addEventListener(name, () => (dial = null));
}
