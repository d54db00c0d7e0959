// Live guesses, and the one that the user has picked to explain or to finish.

import { Latest } from "./api.js";
import { $, html, percent } from "./dom.js";
import { drawing } from "./drawing.js";
import { pen } from "./pen.js";
import { continues, rowOf } from "./strokes.js";
import { askClassifier, onClassifierChange } from "./teach.js";

const WHILE_DRAWING_MS = 120;

const latest = new Latest();
const listeners = [];
let [picked, shown, timer] = [null, null, null];

export const pickedLabel = () => picked;
export const onPick = (listener) => listeners.push(listener);

function pick(label) {
  picked = label === picked ? null : label;
  show(shown);
  $(`#guesses [value="${CSS.escape(label)}"]`)?.focus();
  for (const listener of listeners) listener();
}

function row({ label, confidence }) {
  const title = "Explain or finish it as this";
  return html("li", {}, html("button", { value: label, title, "aria-pressed": label === picked, onclick: () => pick(label) },
    html("span", { class: "name" }, label),
    html("span", { class: "bar" }, html("i", { style: { width: percent(confidence) } })),
    html("span", { class: "figure" }, percent(confidence))));
}

function show(result, fault) {
  shown = result;
  const verdict = fault?.message ?? result?.guesses[0].label ?? "They appear as you draw.";
  if ($("#verdict").textContent !== verdict) $("#verdict").textContent = verdict; // a screen reader says it once
  $("#verdict").className = result ? "" : fault ? "waiting fault" : "waiting";
  $("#verdict-kind").textContent = !result ? "Guesses" : result.unsure ? "Not sure. Perhaps" : "It looks like";
  $("#guesses").replaceChildren(...(result?.guesses ?? []).map(row));
  if (picked && !result?.guesses.some(({ label }) => label === picked)) picked = null;
}

function guess() {
  clearTimeout(timer);
  timer = null;
  const strokes = pen.wet ? [...drawing.strokes, pen.wet] : drawing.strokes;
  if (strokes.length) return latest.ask(() => askClassifier("recognize", rowOf({ strokes })), show);
  latest.forget();
  show(null);
}

function startAgain() {
  picked = null;
  latest.forget();
  guess();
}

pen.onMove(() => (timer ??= setTimeout(guess, WHILE_DRAWING_MS)));
drawing.onChange((before) => (continues(drawing.strokes, before.strokes) ? guess() : startAgain()));
onClassifierChange(startAgain);
guess();
