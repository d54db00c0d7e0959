// Each module wires up its own part of the page. This one has the toolbar.

import { board } from "./board.js";
import { $, all } from "./dom.js";
import { drawing } from "./drawing.js";
import "./files.js";
import "./finish.js";
import "./keyboard.js";
import { pen } from "./pen.js";
import "./pointer.js";
import "./sound.js";
import "./views.js";

function showWhatApplies() {
  for (const button of all("[data-needs-ink]")) button.disabled = !drawing.strokes.length;
  $("#undo").disabled = !drawing.canUndo;
  $("#redo").disabled = !drawing.canRedo;
  $("#finish span").textContent = drawing.strokes.length ? "Finish it" : "Surprise me";
  if (!drawing.strokes.length) pen.choose("pen");
}

$("#pen").onclick = () => pen.choose("pen");
$("#eraser").onclick = () => pen.choose("eraser");
$("#undo").onclick = drawing.undo;
$("#redo").onclick = drawing.redo;
$("#clear").onclick = drawing.clear;
$("#fit").onclick = () => board.fit();
drawing.onChange(showWhatApplies);
showWhatApplies();
document.body.classList.add("ready");
