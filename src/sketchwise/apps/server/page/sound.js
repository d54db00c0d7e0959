// Playing the drawing, with a line that follows the sound across it.

import { post } from "./api.js";
import { $, working } from "./dom.js";
import { drawing } from "./drawing.js";
import { boundsOf, rowOf } from "./strokes.js";

const INKED = 0.9; // the share of the sound's square frame that the drawing's longer side fills

const audio = new Audio();

function stop() {
  audio.pause();
  $("#play").ariaPressed = "false";
  $("#playhead").removeAttribute("d");
}

function follow(bounds) {
  if (audio.paused) return stop();
  const { x, y, height, side } = bounds;
  const along = x + ((audio.currentTime / audio.duration - 0.5) * side) / INKED;
  if (Number.isFinite(along)) $("#playhead").setAttribute("d", `M${along} ${y - height / 2 - side / 20}v${height + side / 10}`);
  requestAnimationFrame(() => follow(bounds));
}

async function play() {
  const { state } = drawing;
  const sound = await (await post("sonify", rowOf(state))).blob();
  if (state !== drawing.state) return;
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(sound);
  await audio.play();
  $("#play").ariaPressed = "true";
  follow(boundsOf(state.strokes));
}

$("#play").onclick = () => (audio.paused ? working($("#play"), play) : stop());
drawing.onChange(stop);
