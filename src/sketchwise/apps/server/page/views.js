// The tabs, and keeping the open one's result up with the drawing.

import { ask, get, Latest } from "./api.js";
import { board } from "./board.js";
import { $, all, complain, html, svg } from "./dom.js";
import { drawing } from "./drawing.js";
import { onPick, pickedLabel } from "./guesses.js";
import { suitsLive, tidyNew } from "./live.js";
import { explained, segmented, tidied } from "./overlays.js";
import { session } from "./store.js";
import { continues, rowOf } from "./strokes.js";
import { askClassifier, onClassifierChange } from "./teach.js";

export const tidyOptions = () => Object.fromEntries(new FormData($("#tidy-options")));

const VIEWS = {
  tidy: {
    question: (state, drawn, options = tidyOptions()) =>
      suitsLive(state, options) ? tidyNew(state, options.sensitivity, drawn) : ask("tidy", rowOf(state), options),
    look: tidied,
    hint: "Draw boxes, circles and arrows. Handwriting stays as it is.",
    latest: new Latest(),
  },
  pieces: {
    question: (state) => ask("segment", rowOf(state)),
    look: segmented,
    hint: "Each stroke is split into lines, arcs, circles and ellipses.",
    latest: new Latest(),
  },
  parts: {
    question: (state) => askClassifier("explain", rowOf(state), { label: pickedLabel() }),
    look: explained,
    hint: "Draw something, to see its parts and why it got its name.",
    latest: new Latest(),
  },
};

/** With `grown`, strokes were only added, so an answer that is on its way still holds for the others.
    With `drawn`, the user has just drawn one. */
function refresh(grown = false, drawn = false) {
  const name = document.body.dataset.view;
  const [view, found, { state }] = [VIEWS[name], $(`#${name}-found`), drawing];
  if (!grown) for (const { latest } of Object.values(VIEWS)) latest.forget();
  if (!view) return;
  found.ariaBusy = String(state.strokes.length > 0);
  if (!state.strokes.length) return found.replaceChildren(html("p", { class: "quiet" }, view.hint));
  if (!found.firstChild) found.append(html("p", { class: "quiet" }, "Working…"));
  view.latest.ask(() => view.question(state, drawn), (result, fault) => {
    const { marks, covered, summary } = result
      ? view.look(result, state.strokes)
      : { marks: [], covered: [], summary: [html("p", { class: "fault", role: "alert" }, fault.message)] };
    board.cover({ strokes: state.strokes, covered: new Set(covered), marks: svg("g", {}, marks) });
    found.replaceChildren(...summary);
    found.ariaBusy = String(state !== drawing.state);
  });
}

async function listPartClasses() {
  const { labels } = await (await get("labels", { job: "parts" })).json();
  $("#part-classes").textContent = `These have named parts: ${labels.join(", ")}.`;
}

function open(name) {
  if (name === "parts") listPartClasses().catch(complain);
  document.body.dataset.view = name;
  session.set("view", name);
  for (const tab of all("#views button")) {
    tab.ariaSelected = String(tab.dataset.view === name);
    tab.tabIndex = tab.dataset.view === name ? 0 : -1;
  }
  for (const section of all("section[data-view]")) section.hidden = section.dataset.view !== name;
  $(`#${name}-found`)?.replaceChildren();
  $("#panel").scrollTo(0, 0);
  board.cover(null);
  refresh();
}

for (const tab of all("#views button")) tab.onclick = () => open(tab.dataset.view);
$("#tidy-options").onchange = () => refresh();
$("#tidy-options").onsubmit = (event) => event.preventDefault();
drawing.onChange((before) => {
  const grown = continues(drawing.strokes, before.strokes);
  refresh(grown, grown && !drawing.canRedo && drawing.strokes.length === before.strokes.length + 1);
});
onPick(refresh);
onClassifierChange(refresh);
open(session.get("view") ?? "draw");
