// The pen and the eraser, whatever moves them. Positions are pixels on the paper.

import { board, paper } from "./board.js";
import { $, svg } from "./dom.js";
import { drawing } from "./drawing.js";
import { pathOf, touches } from "./strokes.js";

const ERASER_REACH = 10; // pixels

let tool = "pen";
let gesture = null;
const listeners = [];

function inking(withPressure) {
  const stroke = { xs: [], ys: [], times: [], pressures: withPressure ? [] : undefined };
  const path = $("#wet").appendChild(svg("path"));
  const decimals = Math.max(0, Math.ceil(1 - Math.log10(board.pixel))); // a tenth of a pixel
  $("#invitation").hidden = true;
  return {
    stroke,
    move(points) {
      for (const { x, y, time, pressure } of points) {
        const [across, down] = board.toWorld(x, y).map((value) => Number(value.toFixed(decimals)));
        if (across === stroke.xs.at(-1) && down === stroke.ys.at(-1)) continue;
        stroke.xs.push(across);
        stroke.ys.push(down);
        stroke.times.push(Math.round(performance.timeOrigin + time));
        stroke.pressures?.push(Number(pressure.toFixed(3)));
      }
      path.setAttribute("d", pathOf(stroke));
      for (const listener of listeners) listener();
    },
    end(keep) {
      path.remove();
      if (keep) return drawing.add([stroke]);
      $("#invitation").hidden = drawing.strokes.length > 0;
      for (const listener of listeners) listener();
    },
  };
}

function erasing() {
  let [last, erased] = [null, false];
  return {
    move(points) {
      const spots = points.flatMap((point) => between(last ?? point, (last = point), ERASER_REACH));
      const [places, reach] = [spots.map(({ x, y }) => board.toWorld(x, y)), ERASER_REACH * board.pixel];
      const strokes = drawing.strokes.filter((stroke) => !places.some(([x, y]) => touches(stroke, x, y, reach)));
      if (strokes.length === drawing.strokes.length) return;
      drawing.set({ ...drawing.state, strokes }, erased);
      erased = true;
    },
    end() {},
  };
}

/** Points from just after `from` up to `to`, at most `gap` apart. */
export function between(from, to, gap) {
  const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / gap) || 1;
  return Array.from({ length: count }, (_, at) => {
    const along = (at + 1) / count;
    return { ...to, x: from.x + along * (to.x - from.x), y: from.y + along * (to.y - from.y) };
  });
}

export const pen = {
  get isDown() { return gesture !== null; },
  /** The stroke that is being drawn, if any. */
  get wet() { return gesture?.stroke; },
  onMove: (listener) => listeners.push(listener),

  choose(name) {
    tool = name;
    for (const each of ["pen", "eraser"]) $(`#${each}`).ariaPressed = String(each === name);
    paper.classList.toggle("erasing", name === "eraser");
  },

  down(point, { erase = false, withPressure = false } = {}) {
    pen.up();
    gesture = erase || tool === "eraser" ? erasing() : inking(withPressure);
    gesture.move([point]);
  },

  move: (points) => gesture?.move(points),

  up(keep = true) {
    const ended = gesture;
    gesture = null;
    ended?.end(keep);
  },
};

pen.choose("pen");
addEventListener("pagehide", () => pen.up());
