// Shortcuts, and drawing with the arrow keys.

import { board, paper } from "./board.js";
import { $, all } from "./dom.js";
import { between, pen } from "./pen.js";

const [STEP, FINE_STEP, POINT_GAP] = [16, 4, 4]; // pixels
const ZOOM_STEP = 1.25;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const BUTTONS = { p: "#pen", e: "#eraser", f: "#finish", s: "#play", o: "#open", 0: "#fit", delete: "#clear", backspace: "#clear" };
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

const held = new Set(); // two arrows at once go diagonally
let cursor = null;

function place(x = paper.clientWidth / 2, y = paper.clientHeight / 2) {
  const within = (value, most) => Math.max(0, Math.min(most, value));
  cursor = { x: within(x, paper.clientWidth), y: within(y, paper.clientHeight), time: performance.now() };
  $("#cursor").setAttribute("cx", cursor.x);
  $("#cursor").setAttribute("cy", cursor.y);
  $("#cursor").classList.toggle("down", pen.isDown);
  paper.classList.add("keyed");
}

paper.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in ARROWS || event.key === " ")) return;
  event.preventDefault();
  place(cursor?.x, cursor?.y);
  const from = cursor;
  if (event.key === " ") {
    if (!event.repeat) pen.isDown ? pen.up() : pen.down(from);
    return place(from.x, from.y);
  }
  held.add(event.key);
  const along = (axis) => [...held].reduce((sum, key) => sum + ARROWS[key][axis], 0) * (event.shiftKey ? FINE_STEP : STEP);
  place(from.x + along(0), from.y + along(1));
  pen.move(between(from, cursor, POINT_GAP));
});
paper.addEventListener("keyup", (event) => {
  held.delete(event.key);
  if (event.key === "Tab") place(cursor?.x, cursor?.y);
});
paper.addEventListener("blur", () => {
  held.clear();
  if (paper.classList.contains("keyed")) pen.up();
});

function buttonFor(event, key) {
  if (event.ctrlKey || event.metaKey) return $({ z: event.shiftKey ? "#redo" : "#undo", y: "#redo" }[key]);
  if (key === "a" && document.body.dataset.view === "teach") return $("#example button");
  return key in BUTTONS ? $(BUTTONS[key]) : all("#views button")[key - 1];
}

addEventListener("keydown", (event) => {
  if (event.altKey || !event.key || event.target.matches?.("input:not([type])")) return;
  const [key, plain] = [event.key.toLowerCase(), !event.ctrlKey && !event.metaKey];
  if (plain && key in ZOOMS && !pen.isDown) return board.zoom(ZOOMS[key]);
  const button = buttonFor(event, key);
  if (!button) return;
  event.preventDefault();
  pen.up();
  button.click();
});

$("#views").addEventListener("keydown", (event) => {
  const tabs = all("#views button");
  const way = ARROWS[event.key]?.[0];
  if (!way) return;
  const next = tabs.at((tabs.indexOf(event.target) + way) % tabs.length);
  next.focus();
  next.click();
});
