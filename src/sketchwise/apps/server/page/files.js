// Files in, by the button, a drop or a paste; and files out.

import { ask, post, save } from "./api.js";
import { board } from "./board.js";
import { $, all, choosing, complain, say, working } from "./dom.js";
import { drawing } from "./drawing.js";
import { shown, suitsLive } from "./live.js";
import { pen } from "./pen.js";
import { rowOf, strokesOf } from "./strokes.js";
import { tidyOptions } from "./views.js";

let asked = 0; // only the file that was opened last may land

async function open(file, index = 0) {
  const [turn, before] = [++asked, drawing.state];
  say(`Reading ${file.name}…`, { stay: true });
  try {
    const { sketches: [row], more, notes } = await ask("read", file, { index });
    if (turn !== asked) return;
    showPages(file, index, more);
    if (row.error) throw new Error(row.error);
    if (drawing.state !== before || pen.isDown) return say(`You drew on, so ${file.name} was not put in its place.`);
    drawing.set({ strokes: strokesOf(row), mmPerUnit: row.mm_per_unit });
    board.fit();
    say([...notes, before.strokes.length && !index ? "Undo brings back what was here." : ""].join(" ").trim());
  } catch (fault) {
    if (turn === asked) complain(fault);
  }
}

function showPages(file, index, more) {
  $("#pages").hidden = !index && !more;
  $("#page-name").textContent = `${file.name}: ${index + 1}`;
  Object.assign($("#earlier"), { disabled: !index, onclick: () => open(file, index - 1) });
  Object.assign($("#later"), { disabled: !more, onclick: () => open(file, index + 1) });
}

/** Design tools copy SVG, and Excalidraw its JSON, as text. */
function pastedFile(clipboard) {
  const text = clipboard.getData("text/plain").trim();
  const suffix = text.includes('"excalidraw') ? "excalidraw" : { "<": "svg", "{": "json", "[": "json" }[text[0]];
  return clipboard.files[0] ?? (suffix && new File([text], `pasted.${suffix}`));
}

choosing($("#open"), $("#file"), open);
drawing.onChange(() => drawing.strokes.length || ($("#pages").hidden = true));

addEventListener("paste", (event) => {
  const file = event.target.matches?.("input:not([type])") ? event.clipboardData.files[0] : pastedFile(event.clipboardData);
  if (file) open(file);
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  document.body.classList.remove("dropping");
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) say("Drop one file at a time, or a zip archive of them.", { fault: true });
  else open(files[0]);
});

/** What was tidied live is written as it is shown. */
function written(route, state, format) {
  const options = route === "tidy" ? tidyOptions() : {};
  if (route !== "tidy" || !state.live || !suitsLive(state, options)) return post(route, rowOf(state), { ...options, format });
  const [body, fresh] = shown(state, options.sensitivity);
  return post("live", body, { new: fresh, sensitivity: options.sensitivity, format });
}

for (const button of all("#downloads button")) {
  const { route } = button.parentElement.dataset;
  button.onclick = () => working($("#download"), async () => {
    $("#downloads").hidePopover();
    await save(await written(route, drawing.state, button.value));
  });
}
