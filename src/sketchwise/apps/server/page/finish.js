// Having the generator finish the drawing, or begin one.

import { ask, get } from "./api.js";
import { board } from "./board.js";
import { $, say, working } from "./dom.js";
import { drawing } from "./drawing.js";
import { pickedLabel } from "./guesses.js";
import { pen } from "./pen.js";
import { rowOf, strokesOf } from "./strokes.js";

const NEW_DRAWING_SHARE = 0.7; // of the paper

async function drawable(label) {
  const { labels } = await (await get("labels", { job: "generate" })).json();
  return labels.includes(label) ? label : null;
}

async function finish() {
  const { state } = drawing;
  const begun = state.strokes.length;
  const label = pickedLabel() && (await drawable(pickedLabel()));
  const { sketches: [row] } = await ask("generate", begun ? rowOf(state) : undefined, { label });
  if (state !== drawing.state || pen.isDown) return say("You drew on, so nothing was added.");
  const added = strokesOf(row).slice(begun);
  if (!added.length) return say(`As “${row.word}” it looks finished already.`);
  drawing.add(added);
  if (begun) board.reveal();
  else board.fit(NEW_DRAWING_SHARE);
  board.animate(added);
  if (row.word) say(begun ? `Finished as “${row.word}”. Undo takes it back.` : `Here is “${row.word}”.`);
}

$("#finish").onclick = () => working($("#finish"), finish);
