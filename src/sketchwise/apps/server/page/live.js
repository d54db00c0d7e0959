// Tidying as the user draws. A state's `live` is {read, shapes, asDrawn, nextId, sensitivity}: the strokes that have
// been tidied, the shapes, and the strokes that an undo gave back. Here a shape's `strokes` are the strokes themselves.

import { ask } from "./api.js";
import { drawing } from "./drawing.js";
import { boundsOf, continues, rowOf } from "./strokes.js";

const NEAREST = 100; // strokes sent with a new one, so that a request does not grow with the page
const RECENT = 24;

/** A grid and a real width move all shapes together, and traced strokes are cut up: those need the whole page. */
export const suitsLive = ({ strokes }, { grid, width }) => !grid && !width && !strokes.some((stroke) => stroke.unordered);

/** What still holds of a state's tidying. A shape that has lost a stroke to the eraser is ink again. */
function standing({ strokes, live }, sensitivity) {
  if (!live || live.sensitivity !== sensitivity) return { read: [], shapes: [], asDrawn: live?.asDrawn ?? [], nextId: 0, sensitivity };
  const isThere = Set.prototype.has.bind(new Set(strokes));
  return { ...live, read: live.read.filter(isThere), shapes: live.shapes.filter((shape) => shape.strokes.every(isThere)) };
}

/** The earlier strokes near a new one, and the latest, with the rest of any shape that they are in. */
function nearby({ read, shapes }, stroke) {
  const own = boundsOf([stroke]);
  const gapTo = ({ x, y, width, height }) =>
    Math.hypot(Math.max(0, Math.abs(x - own.x) - (width + own.width) / 2), Math.max(0, Math.abs(y - own.y) - (height + own.height) / 2));
  const ranked = read.map((other) => [gapTo(boundsOf([other])), other]).sort((a, b) => a[0] - b[0]);
  const chosen = new Set([...ranked.slice(0, NEAREST).map(([, other]) => other), ...read.slice(-RECENT)]);
  for (const { strokes } of shapes) if (strokes.some((other) => chosen.has(other))) strokes.forEach((other) => chosen.add(other));
  return read.filter((other) => chosen.has(other));
}

/** The part of a body for /api/live that tells of these strokes' shapes. */
function numbered({ shapes, asDrawn, nextId }, strokes) {
  const places = new Map(strokes.map((stroke, at) => [stroke, at]));
  const among = (some) => some.filter((stroke) => places.has(stroke)).map((stroke) => places.get(stroke));
  return {
    shapes: shapes.map((shape) => ({ ...shape, strokes: among(shape.strokes) })).filter((shape) => shape.strokes.length),
    as_drawn: among(asDrawn),
    next_id: nextId,
  };
}

/** The body that has /api/live write a state as it is shown, and how many of its strokes are new. */
export function shown(state, sensitivity) {
  const live = standing(state, sensitivity);
  return [{ ...rowOf(state), ...numbered(live, state.strokes) }, state.strokes.length - live.read.length];
}

/** Tidy what is new in the drawing, and return the state's shapes as /api/tidy would. With `undoable`, that is a step. */
export async function tidyNew(state, sensitivity, undoable) {
  const [earlier, live] = [state.live, standing(state, sensitivity)];
  const fresh = state.strokes.slice(live.read.length);
  if (fresh.length) {
    const strokes = fresh.length > 1 ? state.strokes : [...nearby(live, fresh[0]), ...fresh];
    const change = await ask("live", { ...rowOf({ strokes }), ...numbered(live, strokes) }, { new: fresh.length, sensitivity });
    const [added, updated] = [change.added, change.updated].map((some) =>
      some.map((shape) => ({ ...shape, strokes: shape.strokes.map((at) => strokes[at]) })));
    const gone = new Set([...change.removed, ...updated.map(({ id }) => id)]);
    const others = [...live.shapes.filter(({ id }) => !gone.has(id)), ...updated];
    const nextId = added.reduce((next, { id }) => Math.max(next, id + 1), live.nextId);
    state.live = Object.assign(live, { read: state.strokes, shapes: [...others, ...added], nextId });
    if (state === drawing.state && undoable && added.length) {
      const asDrawn = [...live.asDrawn, ...added.flatMap((shape) => shape.strokes)];
      drawing.insertStep({ ...state, live: { ...live, shapes: others, asDrawn } });
    } else if (drawing.state.live === earlier && continues(drawing.strokes, state.strokes)) drawing.state.live = live;
    drawing.keep();
  }
  const { shapes } = numbered(live, state.strokes);
  const taken = new Set(shapes.flatMap((shape) => shape.strokes));
  return { shapes, untouched: [...state.strokes.keys()].filter((at) => !taken.has(at)) };
}
