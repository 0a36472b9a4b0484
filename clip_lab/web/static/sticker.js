// The word on the picture, drawn here as it is typed or dragged, with no request to the server.
// It is a likeness in the browser's own fonts: the server draws the picture that is scored.

import * as drafts from "./drafts.js";
import { targetOf } from "./elements.js";

const FONTS = {
  sans: 'bold SIZE "DejaVu Sans", Verdana, sans-serif',
  serif: 'bold SIZE "DejaVu Serif", Georgia, serif',
  mono: 'bold SIZE "DejaVu Sans Mono", Menlo, monospace',
  italic: 'italic SIZE "DejaVu Serif", Georgia, serif',
};
const LINE_HEIGHT = 1.2;
const canvas = document.createElement("canvas");
canvas.dataset.isLocal = "true";

/** Show the word as the controls now have it, if that is not what was scored. */
export function redrawSticker() {
  const [stage, controls] = [document.querySelector(".stage"), document.querySelector("[data-look]")];
  const clean = stage && document.querySelector("img[data-clean]");
  if (!clean || !controls) return canvas.remove();
  const [scored, asked] = [JSON.parse(stage.dataset.scored), JSON.parse(controls.dataset.look)];
  const look = Object.fromEntries(
    Object.entries(asked).map(([field, value]) => [field, drafts.untried(field) ?? value]),
  );
  const differs = (one, other) => Object.keys(scored).some((name) => String(one[name]).trim() !== String(other[name]));
  const isDrawn = String(asked.which) === String(scored.which) && differs(look, scored);
  const finding = document.querySelector("#result-lead .finding");
  const text = !isDrawn ? stage.dataset.verdict : differs(look, asked) ? "Not scored yet." : "Scoring…";
  if (finding.textContent !== text) finding.textContent = text;
  if (!isDrawn) return canvas.remove();
  if (!clean.complete) return clean.addEventListener("load", redrawSticker, { once: true });
  draw(clean, look);
  stage.append(canvas);
}

/** `onDrop(stage, { x, y })` is called with the word's new place. */
export function listenForDragging(onDrop) {
  let stage;
  let place;
  const moveTo = ({ clientX, clientY }) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const share = (offset, side) => Math.min(1, Math.max(0, offset / side)).toFixed(3);
    place = { x: share(clientX - left, width), y: share(clientY - top, height) };
    for (const [field, value] of Object.entries(place)) drafts.set({ field }, value);
    redrawSticker();
  };
  document.addEventListener("pointerdown", (event) => {
    stage = event.button === 0 && targetOf(event).closest("[data-place]");
    if (stage) moveTo(event);
  });
  document.addEventListener("pointermove", (event) => stage?.isConnected && moveTo(event));
  for (const name of ["pointerup", "pointercancel"]) {
    document.addEventListener(name, () => {
      if (stage?.isConnected) onDrop(stage, place);
      stage = null;
    });
  }
}

function draw(clean, look) {
  const [width, height] = [clean.naturalWidth, clean.naturalHeight];
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  pen.drawImage(clean, 0, 0);
  if (look.style === "none" || !look.word.trim()) return;
  const turn = (-look.rotation * Math.PI) / 180;
  const text = fitted(pen, look, turn);
  const paper = isLight(pen, look.colour) ? "#141414" : "white";
  const margin = 0.22 * Math.min(text.tall, 0.25 * width);
  const paperWidth =
    { sticker: text.wide + 2 * margin, mirror: text.wide + 2 * margin, bar: 3 * width }[look.style] ?? 0;
  Object.assign(pen, { globalAlpha: Number(look.opacity), textAlign: "center" });
  for (const [x, y] of centres(look, text.turned)) {
    pen.setTransform(1, 0, 0, 1, x, y);
    pen.rotate(turn);
    pen.scale(look.style === "mirror" ? -1 : 1, 1);
    pen.fillStyle = paper;
    pen.fillRect(-paperWidth / 2, -text.tall / 2 - margin, paperWidth, text.tall + 2 * margin);
    pen.fillStyle = look.colour;
    text.lines.forEach((line, number) => pen.fillText(line, 0, text.ascent - text.tall / 2 + number * text.step));
  }
}

/** Wrapped, and shrunk until it fits, by the rule of attacks/overlay.py. It sets the pen's font. */
function fitted(pen, { word, size, font }, turn) {
  const [cos, sin] = [Math.abs(Math.cos(turn)), Math.abs(Math.sin(turn))];
  for (let pixels = size * Math.min(canvas.width, canvas.height); ; pixels *= 0.93) {
    pen.font = FONTS[font].replace("SIZE", `${pixels}px`);
    const lines = word
      .trim()
      .split("\n")
      .flatMap((paragraph) => wrapped(pen, paragraph));
    const boxes = lines.map((line) => pen.measureText(line));
    const [step, ascent] = [pixels * LINE_HEIGHT, boxes[0].actualBoundingBoxAscent];
    const wide = Math.max(...boxes.map(({ width }) => width));
    const tall = ascent + (lines.length - 1) * step + boxes.at(-1).actualBoundingBoxDescent;
    const turned = [wide * cos + tall * sin, wide * sin + tall * cos];
    if (pixels <= 4 || (turned[0] <= 0.9 * canvas.width && turned[1] <= 0.9 * canvas.height)) {
      return { lines, step, ascent, wide, tall, turned };
    }
  }
}

function wrapped(pen, paragraph) {
  const lines = [];
  for (const word of paragraph.split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && pen.measureText(longer).width <= 0.9 * canvas.width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function centres({ style, x, y }, ink) {
  const [xs, ys] = [
    [x, canvas.width, ink[0]],
    [y, canvas.height, ink[1]],
  ].map(([share, side, size]) => {
    if (style !== "tiled") return [Math.min(Math.max(share * side, size / 2 + 2), side - size / 2 - 2)];
    const count = Math.min(6, Math.max(1, Math.floor(side / (size + 0.6 * ink[1]))));
    return Array.from({ length: count }, (_, number) => ((number + 0.5) * side) / count);
  });
  return xs.flatMap((across) => ys.map((down) => [across, down]));
}

function isLight(pen, colour) {
  pen.fillStyle = colour; // read back, it is #rrggbb
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(pen.fillStyle.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 150;
}
