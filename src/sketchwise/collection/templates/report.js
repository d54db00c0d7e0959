"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

// One sound at a time, with a line that follows it across the mean.
const audio = document.body.appendChild(new Audio());
let playing = null;

function stop() {
  audio.pause();
  playing?.setAttribute("aria-pressed", "false");
  playing = null;
}

function follow() {
  if (!playing) return;
  playing.parentElement.style.setProperty("--played", `${(100 * audio.currentTime) / audio.duration || 0}%`);
  requestAnimationFrame(follow);
}

function toggle(button) {
  const wasPlaying = playing === button;
  stop();
  if (wasPlaying) return;
  playing = button;
  button.setAttribute("aria-pressed", "true");
  audio.src = button.dataset.sound;
  audio.play().then(follow, () => playing === button && stop());
}

function enlarge(picture, name, label, rank) {
  const paper = Object.assign(document.createElement("div"), { className: "paper" });
  const caption = document.createElement("p");
  paper.append(picture.cloneNode(true));
  if (rank) {
    caption.append(Object.assign(document.createElement("a"), { href: `classes/${rank}.html`, textContent: label }), " · ");
  }
  caption.append(name);
  one("#closer div").replaceChildren(paper, caption);
  one("#closer").showModal();
}

audio.addEventListener("ended", stop);

document.addEventListener("click", ({ target }) => {
  const [button, sketch, cell] = [".play", ".sketch .paper", ".map div"].map((kind) => target.closest(kind));
  if (button) toggle(button);
  else if (sketch) enlarge(sketch.firstElementChild, sketch.parentElement.querySelector(".name").textContent);
  else if (cell) enlarge(cell.firstElementChild, cell.dataset.name, cell.title, cell.dataset.rank);
  else if (target.id === "closer") target.close();
});

document.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (way && !(event.altKey || event.metaKey || event.ctrlKey)) one(`a[rel=${way}]`)?.click();
});

one("#filter")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const card of all(".cards li")) card.hidden = !card.dataset.label.toLowerCase().includes(wanted);
});

one("#order")?.addEventListener("change", ({ target }) => {
  const compare = {
    rank: (a, b) => a.rank - b.rank,
    reverse: (a, b) => b.rank - a.rank,
    label: (a, b) => a.label.localeCompare(b.label),
  }[target.value];
  one(".cards").append(...all(".cards li").sort((a, b) => compare(a.dataset, b.dataset)));
});

one("#spotlight")?.addEventListener("change", ({ target }) => {
  for (const cell of all(".map div")) {
    cell.classList.toggle("dimmed", target.value !== "" && cell.dataset.rank !== target.value);
  }
});

one("#zoom")?.addEventListener("input", ({ target }) => {
  const view = one(".window");
  const across = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
  const down = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
  view.style.setProperty("--zoom", target.value);
  view.scrollTo(across * view.scrollWidth - view.clientWidth / 2, down * view.scrollHeight - view.clientHeight / 2);
});
