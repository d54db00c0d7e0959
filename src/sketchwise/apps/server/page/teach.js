// The user's own symbols: their examples, kept in this browser, and the model that the server makes of them.

import { ask, get, save } from "./api.js";
import { $, choosing, counted, html, percent, say, working } from "./dom.js";
import { drawing } from "./drawing.js";
import * as store from "./store.js";
import { rowOf, strokesOf, thumbnail } from "./strokes.js";

const MOST_EXAMPLES = 2000; // that the server learns from
const SHOWN_EACH = 20;

let examples = await store.records("examples"); // each is {id, row}
let taught = store.session.get("taught"); // {model, accuracy, of: the examples' ids}
let training = null;
const listeners = [];
const [nameField, useTaught] = [$("#example input"), $("#use-taught input")];

const rows = () => examples.map(({ row }) => row);
const symbols = () => Map.groupBy(examples, ({ row }) => row.word);
const ids = () => examples.map(({ id }) => id).sort().join();
const isCurrent = () => taught?.of === ids();

export const onClassifierChange = (listener) => listeners.push(listener);

/** Ask with the model in use. */
export function askClassifier(route, row, options) {
  return useTaught.checked ? withModel((model) => ask(route, row, { ...options, model })) : ask(route, row, options);
}

/** The server forgets its models when it stops, and then they are taught again. */
async function withModel(use) {
  try {
    return await use(taught.model);
  } catch (fault) {
    if (fault.status !== 404) throw fault;
    await train();
    return use(taught.model);
  }
}

function train() {
  const of = ids();
  training ??= ask("train", rows())
    .then(({ model, accuracy }) => store.session.set("taught", (taught = { model, accuracy, of })))
    .finally(() => {
      training = null;
      show();
    });
  return training;
}

function use(on) {
  store.session.set("use-taught", (useTaught.checked = on));
  for (const listener of listeners) listener();
}

function add(newRows) {
  const batch = store.newId();
  const added = newRows.map((row, at) => ({ id: `${batch}-${String(at).padStart(4, "0")}`, row }));
  store.put("examples", added);
  examples = [...examples, ...added];
  show();
}

function takeOut(example) {
  store.remove("examples", [example]);
  examples = examples.filter((other) => other !== example);
  nameField.value = example.row.word;
  drawing.set({ strokes: strokesOf(example.row) });
  say("Taken out of the examples, and put back on the paper.");
  show();
  $("#example button").focus();
}

function lesson(count) {
  if (count < 2) return "Draw a symbol, name it and add it. Give about five examples each of two symbols or more.";
  const held = `${counted(examples.length, "example")} of ${count} symbols.`;
  if (!isCurrent()) return `${held} ${taught ? "Train again to use the changes." : "Ready to train."}`;
  const score = taught.accuracy.top1 == null ? "" : ` It names ${percent(taught.accuracy.top1)} of the examples held out.`;
  return `Trained on ${held}${score} Draw one to try it.`;
}

function show() {
  const bySymbol = symbols();
  $("#symbols").replaceChildren(...[...bySymbol].map(([name, some]) => html("li", {},
    html("button", { class: "name", title: "Add more of this", onclick: () => (nameField.value = name) },
      name, " ", html("span", { class: "figure" }, some.length)),
    html("div", {}, some.slice(-SHOWN_EACH).map((example) =>
      html("button", { "aria-label": `Take out this example of ${name}`, onclick: () => takeOut(example) },
        thumbnail(strokesOf(example.row))))))));
  $("#lesson").textContent = lesson(bySymbol.size);
  $("#train").disabled = bySymbol.size < 2;
  $("#save-examples").disabled = !examples.length;
  $("#save-model").disabled = $("#use-taught").hidden = !taught;
  document.body.classList.toggle("taught", Boolean(taught));
}

$("#example").onsubmit = (event) => {
  event.preventDefault();
  const word = nameField.value.trim();
  if (!word) return say("Give the symbol a name first.");
  add([{ word, ...rowOf(drawing.state) }]);
  drawing.clear();
  say(`${counted(symbols().get(word).length, "example")} of “${word}”. Draw the next.`);
};

$("#train").onclick = () => working($("#train"), async () => {
  await train();
  if (!isCurrent()) await train(); // the examples changed meanwhile
  use(true);
  $("#panel").scrollTo(0, 0); // to the guesses
});

// Written here, so that the examples can be had when they are too many for one request, or the server is gone.
$("#save-examples").onclick = () =>
  save(new Response(new Blob(rows().map((row) => `${JSON.stringify(row)}\n`))), "my-symbols.ndjson");

$("#save-model").onclick = () => working($("#save-model"), async () => {
  if (!isCurrent()) await train();
  await save(await withModel((model) => get(`models/${model}`)));
});

choosing($("#open-examples"), $("#examples-file"), (file) => working($("#open-examples"), async () => {
  const { sketches, more } = await ask("read", file, { count: MOST_EXAMPLES });
  if (more) throw new Error(`${file.name} holds more than ${counted(MOST_EXAMPLES, "example")}: use sketchwise train.`);
  const named = sketches.map((row) => ({ ...row, word: row.word ?? nameField.value.trim() }));
  const bad = named.find((row) => row.error || !row.word);
  if (bad) throw new Error(bad.error ?? `${file.name} has no labels: type the symbol's name, then import it again.`);
  add(named);
  say(`Added ${counted(named.length, "example")}.`);
}));

useTaught.checked = Boolean(taught && store.session.get("use-taught"));
useTaught.onchange = () => use(useTaught.checked);
show();
