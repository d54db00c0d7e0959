// How each result looks: `marks` over the ink, which strokes they stand in for, and a summary for the panel.

import { penStyle } from "./board.js";
import { counted, html, svg } from "./dom.js";
import { pathOf, thumbnail } from "./strokes.js";

// As in the SVG files of `segment` and `explain`: Okabe and Ito's palette stays distinct under colour blindness.
const PIECE_COLORS = { line: "#d55e00", arc: "#0072b2", circle: "#009e73", ellipse: "#009e73", dot: "#cc79a7" };
const PART_COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c", "#7f5539"];
const SHAPE_COLOR = "#2b4fd8";

const quiet = (text) => html("p", { class: "quiet" }, text);
const swatch = (color) => html("span", { class: "swatch", style: { background: color } });
const cells = (sign, name, figure, bar) => [sign, html("span", { class: "name" }, name), bar, html("span", { class: "figure" }, figure)];
const legend = (rows) => html("ul", { class: "legend" }, rows);
const tally = (items, key) => [...Map.groupBy(items, key)].sort((a, b) => b[1].length - a[1].length);

function pathOfPiece({ type, start, end, center, radii, angle, sweep }) {
  if (type === "dot") return `M${center}h0`;
  if (type === "line") return `M${start}L${end}`;
  if (type === "arc") return `M${start}A${radii} ${angle} ${+(Math.abs(sweep) > 180)} ${+(sweep > 0)} ${end}`;
  const axis = [Math.cos, Math.sin].map((part) => radii[0] * part((angle * Math.PI) / 180));
  const [near, far] = [1, -1].map((side) => center.map((value, at) => value + side * axis[at]));
  return `M${near}A${radii} ${angle} 0 1 ${far}A${radii} ${angle} 0 1 ${near}`;
}

export function tidied({ shapes, untouched, remnants = [] }, strokes) {
  const outlines = shapes.map((shape) => svg("path", {
    d: shape.svg,
    class: shape.dashed ? "shape dashed" : "shape",
    style: penStyle({ color: shape.color ?? SHAPE_COLOR, width: shape.width }),
  }));
  const leftOver = remnants.map(({ span, points }) => svg("path", { d: `M${points.join("L")}h0`, style: penStyle(strokes[span[0]]) }));
  const kinds = tally(shapes, (shape) => shape.kind).map(([kind, found]) => {
    const sample = found.find((shape) => shape.strokes.length);
    const sign = sample ? thumbnail(sample.strokes.map((at) => strokes[at]), sample.svg) : svg("svg");
    return html("li", {}, cells(sign, kind.replace("-", " "), found.length));
  });
  return {
    marks: [...outlines, ...leftOver],
    covered: [...shapes.flatMap((shape) => shape.strokes), ...remnants.map(({ span }) => span[0])],
    summary: [legend(kinds), quiet(`${shapes.length ? "" : "No shapes yet. "}${counted(untouched.length, "stroke")} left as drawn.`)],
  };
}

export function segmented(result, strokes) {
  const pieces = result.strokes.flatMap((stroke) => stroke.pieces);
  const vertices = new Set(pieces.flatMap(({ start, end }) => (start ? [`M${start}h0`, `M${end}h0`] : [])));
  const d = [...vertices].join("");
  const rows = tally(pieces, (piece) => piece.type).map(([type, found]) => cells(swatch(PIECE_COLORS[type]), type, found.length));
  rows.push(cells(html("span", { class: "swatch vertex" }), "vertex", vertices.size));
  return {
    marks: [
      ...pieces.map((piece) => svg("path", { d: pathOfPiece(piece), class: piece.type, stroke: PIECE_COLORS[piece.type] })),
      svg("path", { d, class: "vertex" }),
      svg("path", { d, class: "vertex hole" }),
    ],
    covered: [...strokes.keys()],
    summary: [legend(rows.map((row) => html("li", {}, row)))],
  };
}

export function explained({ parts, tree, sentence }, strokes) {
  const drawn = new Map(parts.map(({ label, spans }, at) => {
    // Each span reaches back a point, so that there is no gap where a stroke passes from one part to the next.
    const d = spans.map(([stroke, first, last]) => pathOf(strokes[stroke], Math.max(0, first - 1), last)).join("");
    return [label, svg("path", { d, class: "part", stroke: PART_COLORS[at % PART_COLORS.length] })];
  }));
  const [subject] = tree.labels;
  const strongest = Math.max(...subject.parts.map(({ evidence }) => Math.abs(evidence))) || 1;
  const rows = subject.parts.map(({ label, evidence }) => {
    const [path, length] = [drawn.get(label), (50 * Math.abs(evidence)) / strongest];
    const style = { left: `${evidence < 0 ? 50 - length : 50}%`, width: `${length}%` };
    const bar = html("span", { class: "bar" }, html("i", { class: evidence < 0 ? "against" : null, style }));
    const figure = evidence.toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: 1, maximumFractionDigits: 1 });
    const light = (on) => () => path.classList.toggle("lit", on);
    return html("li", { onpointerenter: light(true), onpointerleave: light(false) },
      cells(swatch(path.getAttribute("stroke")), label, figure.replace("-", "−"), bar));
  });
  const hint = `How far each part speaks for or against “${subject.label}”. Pick another guess to weigh that.`;
  return {
    marks: [...drawn.values()],
    covered: parts.length ? [...strokes.keys()] : [],
    summary: [html("p", { class: "sentence" }, sentence), ...(parts.length ? [legend(rows), quiet(hint)] : [])],
  };
}
