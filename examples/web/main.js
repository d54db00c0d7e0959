const [paper, verdict, list] = ["paper", "verdict", "guesses"].map((id) => document.getElementById(id));
const strokes = [];
let recognize = null;
let pointer = null; // the one that is drawing
let busy = false;
let stale = false;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function show({ guesses, unsure }) {
  const shown = strokes.length ? guesses.slice(0, 5) : [];
  verdict.textContent = !shown.length ? "Draw something" : unsure ? `Perhaps ${shown[0].label}?` : shown[0].label;
  list.replaceChildren(
    ...shown.map(({ label, confidence }) =>
      element("li", {}, element("span", {}, label), `${Math.round(100 * confidence)} %`, element("progress", { value: confidence })),
    ),
  );
}

// One run at a time, on the newest ink, with a pause between runs so that the pen never lags.
async function guess() {
  stale = true;
  if (busy || !recognize) return;
  busy = true;
  try {
    while (stale) {
      stale = false;
      show(await recognize(strokes));
      await new Promise((resume) => setTimeout(resume, 120));
    }
  } finally {
    busy = false;
  }
}

function changed() {
  paper.firstElementChild.setAttribute("d", strokes.map((stroke) => `M${stroke[0]}L${stroke.join(" ")}`).join(""));
  guess();
}

function extend(event) {
  if (event.pointerId !== pointer) return;
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(paper.getScreenCTM().inverse());
  strokes.at(-1).push([x, y]);
  changed();
}

function keep(count) {
  pointer = null;
  strokes.splice(count);
  changed();
}

paper.onpointerdown = (event) => {
  if (pointer !== null || event.button !== 0) return;
  pointer = event.pointerId;
  paper.setPointerCapture(pointer);
  strokes.push([]);
  extend(event);
};
paper.onpointermove = extend;
paper.onpointerup = paper.onpointercancel = (event) => {
  if (event.pointerId === pointer) pointer = null;
};
document.getElementById("undo").onclick = () => keep(-1);
document.getElementById("clear").onclick = () => keep(0);

try {
  const { loadRecognizer } = await import("./recognizer.js");
  recognize = await loadRecognizer("model.onnx");
  guess();
} catch (fault) {
  verdict.textContent = "The model did not load";
  list.append(element("li", {}, "In this folder, run “npm install” and “sketchwise export -o model.onnx”."));
  console.error(fault);
}
