// The paper: where the drawing lies on the screen, its ink, and whatever a view lays over it.

import { $, svg } from "./dom.js";
import { drawing } from "./drawing.js";
import { session } from "./store.js";
import { boundsOf, continues, pathOf } from "./strokes.js";

const MARGIN = 0.08; // of the paper's shorter side, left round a fitted drawing
const TOOLS_HEIGHT = 64; // pixels
const ARRIVAL_MS = 1200; // for all of a generated drawing

export const paper = $("#board");
const paths = new WeakMap();
let camera = session.get("camera") ?? { x: 0, y: 0, scale: 1 };
let overlay = null;

function look(next) {
  if (!(next.scale > 1e-12 && next.scale < 1e12)) return;
  camera = next;
  session.set("camera", camera);
  $("#world").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.scale})`);
  $("#world").style.setProperty("--pixel", `${1 / camera.scale}px`);
  paper.style.backgroundPosition = `${camera.x}px ${camera.y}px`;
}

/** A pen of the file's own width still shows when zoomed far out. */
export function penStyle({ color, width }) {
  return { stroke: color ?? "", strokeWidth: width ? `max(${width}px, 1.5 * var(--pixel))` : "" };
}

function pathFor(stroke) {
  if (!paths.has(stroke)) paths.set(stroke, svg("path", { d: pathOf(stroke), style: penStyle(stroke) }));
  return paths.get(stroke);
}

function paint() {
  const { strokes } = drawing;
  if (overlay && !continues(strokes, overlay.strokes)) overlay = null;
  const [ink, wanted] = [$("#ink"), new Set(strokes.map(pathFor))];
  for (const path of [...ink.children]) if (!wanted.has(path)) path.remove();
  let next = ink.firstChild;
  [...wanted].forEach((path, at) => {
    if (path === next) next = next.nextSibling;
    else ink.insertBefore(path, next);
    path.classList.toggle("covered", overlay?.covered.has(at) ?? false);
  });
  $("#overlay").replaceChildren(overlay?.marks ?? "");
  $("#invitation").hidden = strokes.length > 0;
}

/** How much of the drawing's box is on the paper: "all", "some" or "none". */
function inSight() {
  const { left, top, width, height } = boundsOf(drawing.strokes);
  const [[x0, y0], [x1, y1]] = [board.toWorld(0, 0), board.toWorld(paper.clientWidth, paper.clientHeight)];
  if (left >= x0 && top >= y0 && left + width <= x1 && top + height <= y1) return "all";
  return left > x1 || top > y1 || left + width < x0 || top + height < y0 ? "none" : "some";
}

export const board = {
  get pixel() { return 1 / camera.scale; },
  toWorld: (x, y) => [(x - camera.x) / camera.scale, (y - camera.y) / camera.scale],
  pan: (dx, dy) => look({ ...camera, x: camera.x + dx, y: camera.y + dy }),

  zoom(by, x = paper.clientWidth / 2, y = paper.clientHeight / 2) {
    look({ x: x + (camera.x - x) * by, y: y + (camera.y - y) * by, scale: camera.scale * by });
  },

  /** Bring the whole drawing to the middle, filling at most `share` of the room. */
  fit(share = 1) {
    if (!drawing.strokes.length) return look({ x: 0, y: 0, scale: 1 });
    const { x, y, width, height } = boundsOf(drawing.strokes);
    const [across, down] = [paper.clientWidth, paper.clientHeight - TOOLS_HEIGHT];
    const margins = 2 * MARGIN * Math.min(across, down);
    const scale = width || height ? share * Math.min((across - margins) / width, (down - margins) / height) : 1;
    look({ x: across / 2 - x * scale, y: down / 2 - y * scale, scale });
  },

  reveal() {
    if (drawing.strokes.length && inSight() !== "all") board.fit();
  },

  /** Lay {strokes, covered, marks} over the strokes that it was made for, or with null nothing. */
  cover(next) {
    overlay = next;
    paint();
  },

  /** Have strokes that are already in the drawing appear one after another. */
  animate(strokes) {
    const each = ARRIVAL_MS / Math.max(strokes.length, 3);
    strokes.map(pathFor).forEach((path, at) => {
      path.setAttribute("pathLength", 1);
      Object.assign(path.style, { animationDuration: `${each}ms`, animationDelay: `${at * each}ms` });
      path.classList.add("arriving");
      path.onanimationend = () => path.classList.remove("arriving");
    });
  },
};

drawing.onChange((before) => {
  paint();
  const [first] = drawing.strokes;
  const isAnother = first && before.strokes.length && !drawing.strokes.some(Set.prototype.has, new Set(before.strokes));
  if (isAnother || (first && inSight() === "none")) board.fit(); // as when an undo leaves a file for other ink
});
look(camera);
paint();
if (!session.get("seen")) board.reveal();
session.set("seen", true);
screen.orientation?.addEventListener("change", () => requestAnimationFrame(board.reveal));
