// Mouse, finger and stylus. One pointer draws; two fingers, the wheel or the middle button move the paper.

import { board, paper } from "./board.js";
import { pen } from "./pen.js";

const MIDDLE_BUTTON = 1;
const ERASER_END = 32; // among a stylus's buttons
const PINCH_WITHIN_MS = 250; // a second finger this soon means that the first was not drawing
const PALM_MS = 1000; // touches are passed over for this long after a stylus was near
const WHEEL_ZOOM = 0.01;
const LINE_HEIGHT = 16; // pixels, for wheels that count in lines

const movers = new Map(); // the pointers that move the paper, each with its last place
let drawer = null;
let stylusSeen = -Infinity;

function pointOf(event, { left, top } = paper.getBoundingClientRect()) {
  const [x, y] = [event.clientX - left - paper.clientLeft, event.clientY - top - paper.clientTop];
  return { x, y, time: event.timeStamp, pressure: event.pressure };
}

function grip() {
  const [a, b = a] = movers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

paper.addEventListener("pointerdown", (event) => {
  const { pointerId: id, pointerType: type, timeStamp: time } = event;
  const point = pointOf(event);
  if (type === "touch" && (time - stylusSeen < PALM_MS || (drawer && drawer.type !== "touch"))) return;
  if (type === "mouse" && event.button > MIDDLE_BUTTON) return;
  if (event.isTrusted) paper.setPointerCapture(id);
  paper.classList.remove("keyed");
  if (type === "touch" && drawer) {
    pen.up(time - drawer.began > PINCH_WITHIN_MS);
    movers.set(drawer.id, drawer.point).set(id, point);
    drawer = null;
  } else if (event.button === MIDDLE_BUTTON || (type === "touch" && movers.size)) {
    movers.set(id, point);
  } else {
    if (drawer?.type === "touch") pen.up(false); // the palm landed before the stylus
    movers.clear();
    drawer = { id, type, point, began: time };
    pen.down(point, { erase: Boolean(event.buttons & ERASER_END), withPressure: type === "pen" });
  }
});

paper.addEventListener("pointermove", (event) => {
  if (event.pointerType === "pen") stylusSeen = event.timeStamp;
  if (event.pointerId === drawer?.id) {
    const [fine, frame] = [event.getCoalescedEvents?.() ?? [], paper.getBoundingClientRect()];
    drawer.point = pointOf(event, frame);
    pen.move(fine.length ? fine.map((each) => pointOf(each, frame)) : [drawer.point]);
  } else if (movers.has(event.pointerId)) {
    const before = grip();
    movers.set(event.pointerId, pointOf(event));
    const after = grip();
    board.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) board.zoom(after.spread / before.spread, after.x, after.y);
  }
});

for (const name of ["pointerup", "pointercancel"]) {
  paper.addEventListener(name, (event) => {
    movers.delete(event.pointerId);
    if (event.pointerId !== drawer?.id) return;
    drawer = null;
    pen.up();
  });
}

paper.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (pen.isDown) return;
  const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? LINE_HEIGHT : 1));
  const { x, y } = pointOf(event);
  if (event.ctrlKey || event.metaKey) board.zoom(Math.exp(-WHEEL_ZOOM * Math.max(-25, Math.min(25, dy))), x, y);
  else board.pan(-dx, -dy);
}, { passive: false });

paper.addEventListener("contextmenu", (event) => pen.isDown && event.preventDefault()); // a finger that rests
