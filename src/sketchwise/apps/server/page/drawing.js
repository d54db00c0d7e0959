// The drawing and its history. A state is {strokes, mmPerUnit?, live?}; states share their strokes.

import * as store from "./store.js";

const UNDO_STEPS = 200;
const STORED_POINTS = 200_000; // of ink that is only in the history; the last step is stored whatever its size
const TABS_KEPT = 20;

// A duplicate of an open tab comes with that tab's id, and with "open" still set.
const inherited = store.session.get("tab");
const tab = inherited && !store.session.get("open") ? inherited : store.newId();
store.session.set("tab", tab);
store.session.set("open", true);
addEventListener("pageshow", () => store.session.set("open", true));
addEventListener("pagehide", () => store.session.set("open", false));
const stored = (await store.records("drawings")).sort((a, b) => b.changed - a.changed);
store.remove("drawings", stored.slice(TABS_KEPT).filter(({ id }) => id !== tab));

// A new tab goes on from the latest drawing, but under its own id: two tabs never overwrite each other.
const blank = { past: [], now: { strokes: [] }, future: [], changed: Date.now() };
let { past, now, future, changed } = stored.find(({ id }) => id === inherited) ?? stored[0] ?? blank;
const listeners = [];
keep();
addEventListener("pagehide", keep); // newer tabs may have pushed this one's record out

/** As many of the nearest states as are cheap to store. */
function nearest(states) {
  const seen = new Set(now.strokes);
  let points = 0;
  const tooFar = states.findLastIndex(({ strokes }) => {
    const full = points > STORED_POINTS;
    for (const stroke of strokes) points += seen.has(stroke) ? 1 : (seen.add(stroke), stroke.xs.length);
    return full;
  });
  return states.slice(tooFar + 1);
}

function keep() {
  store.put("drawings", [{ id: tab, changed, past: nearest(past), now, future: nearest(future) }]);
}

function become(state) {
  const before = now;
  [now, changed] = [state, Date.now()];
  keep();
  for (const listener of listeners) listener(before);
}

function step(from, to) {
  if (!from.length) return;
  to.push(now);
  become(from.pop());
}

export const drawing = {
  get state() { return now; },
  get strokes() { return now.strokes; },
  get canUndo() { return past.length > 0; },
  get canRedo() { return future.length > 0; },

  /** `listener` is given the state before each change. */
  onChange: (listener) => listeners.push(listener),
  undo: () => step(past, future),
  redo: () => step(future, past),
  add: (strokes) => drawing.set({ ...now, strokes: [...now.strokes, ...strokes] }),
  clear: () => now.strokes.length && drawing.set({ strokes: [] }),
  keep,

  /** Have the next undo lead to `state`. */
  insertStep(state) {
    past = [...past.slice(1 - UNDO_STEPS), state];
  },

  /** With `sameStep`, one undo takes this back along with the change before it. */
  set(state, sameStep = false) {
    if (!sameStep) past = [...past.slice(1 - UNDO_STEPS), now];
    future = [];
    become(state.strokes.length ? state : { strokes: [] });
  },
};
