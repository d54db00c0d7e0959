// Strokes, which never change once made: {xs, ys, times?, pressures?, color?, width?, unordered?}.

import { svg } from "./dom.js";

const boxes = new WeakMap();

export function strokesOf(row) {
  return row.drawing.map(([xs, ys, times], at) => ({
    xs, ys, times,
    pressures: row.pressures?.[at],
    color: row.colors?.[at],
    width: row.widths?.[at],
    unordered: row.ordered === false,
  }));
}

export function rowOf({ strokes, mmPerUnit }) {
  const column = (name) => (strokes.some((s) => s[name] != null) ? strokes.map((s) => s[name] ?? null) : undefined);
  return {
    drawing: strokes.map(({ xs, ys, times }) => (times ? [xs, ys, times] : [xs, ys])),
    colors: column("color"),
    widths: column("width"),
    pressures: column("pressures"),
    mm_per_unit: mmPerUnit,
    ordered: strokes.some((stroke) => stroke.unordered) ? false : undefined,
  };
}

/** The `d` of a path along a stroke, or along some of its points. "h0" makes a lone point show. */
export function pathOf({ xs, ys }, first = 0, last = xs.length - 1) {
  return `M${xs.slice(first, last + 1).map((x, at) => `${x} ${ys[first + at]}`).join("L")}h0`;
}

function boxOf(stroke) {
  if (!boxes.has(stroke)) {
    const [least, most] = [Math.min, Math.max].map((pick) => (run) => run.reduce((a, b) => pick(a, b)));
    boxes.set(stroke, [least(stroke.xs), least(stroke.ys), most(stroke.xs), most(stroke.ys)]);
  }
  return boxes.get(stroke);
}

/** The box round some strokes. `side` is its longer one, and never 0. */
export function boundsOf(strokes) {
  const [left, top, right, bottom] = strokes
    .map(boxOf)
    .reduce((a, b) => a.map((edge, at) => (at < 2 ? Math.min : Math.max)(edge, b[at])));
  const [width, height] = [right - left, bottom - top];
  return { left, top, width, height, x: left + width / 2, y: top + height / 2, side: Math.max(width, height) || 1 };
}

/** Whether a stroke passes within `reach` of a point. */
export function touches(stroke, x, y, reach) {
  const { xs, ys } = stroke;
  const [left, top, right, bottom] = boxOf(stroke);
  if (x < left - reach || x > right + reach || y < top - reach || y > bottom + reach) return false;
  return xs.some((x0, at) => {
    const y0 = ys[at];
    const [dx, dy] = [(xs[at + 1] ?? x0) - x0, (ys[at + 1] ?? y0) - y0];
    const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0));
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y) <= reach;
  });
}

/** Whether `strokes` begins with all of `earlier`. */
export const continues = (strokes, earlier) => earlier.every((stroke, at) => stroke === strokes[at]);

/** A small picture of some strokes, or of another path in their frame. */
export function thumbnail(strokes, d = strokes.map((stroke) => pathOf(stroke)).join("")) {
  const { x, y, side } = boundsOf(strokes);
  return svg("svg", { viewBox: `${x - side / 2} ${y - side / 2} ${side} ${side}`, "aria-hidden": true }, svg("path", { d }));
}
