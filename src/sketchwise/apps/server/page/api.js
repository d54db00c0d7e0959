// Calling the server.

import { html } from "./dom.js";

const RETRIES = 3;
const RETRY_MS = 1000;
const KEEP_DOWNLOAD_MS = 60_000;

async function call(route, options, request) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value != null && value !== ""));
  for (let tries = 0; ; tries++) {
    const reply = await fetch(`api/${route}?${query}`, request).catch(() => {
      throw new Error("The server does not answer. Your ink is safe in this browser.");
    });
    if (reply.ok) return reply;
    if (reply.status !== 429 || tries === RETRIES) {
      const { error } = await reply.json().catch(() => ({ error: `The server answered ${reply.status}.` }));
      throw Object.assign(new Error(error), { status: reply.status });
    }
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
}

export const get = (route, options = {}) => call(route, options);

/** Send a row, a list of rows, a File or nothing, and return the Response. */
export function post(route, content, options = {}) {
  if (!(content instanceof File)) {
    const headers = { "content-type": "application/json" };
    return call(route, options, { method: "POST", headers, body: JSON.stringify(content) });
  }
  const body = new FormData();
  body.append("file", content);
  return call(route, options, { method: "POST", body });
}

export const ask = async (...words) => (await post(...words)).json();

export async function save(reply, name = /filename="(.+)"/.exec(reply.headers.get("content-disposition"))[1]) {
  const href = URL.createObjectURL(await reply.blob());
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

/**
 * Keeps one question in flight, and only the newest waiting behind it. So answers are shown in the order of their
 * questions, and a fast hand cannot flood the server.
 */
export class Latest {
  #waiting = null;
  #running = null;

  /** `question` returns a promise. `show` gets its value, or null and the fault. */
  ask(question, show) {
    this.#waiting = { question, show };
    if (!this.#running) this.#run();
  }

  /** What was asked so far no longer matters: its answers will not be shown. */
  forget() {
    this.#waiting = null;
    if (this.#running) this.#running.show = () => {};
  }

  async #run() {
    const turn = this.#waiting;
    [this.#running, this.#waiting] = [turn, null];
    const outcome = await turn.question().then((answer) => [answer, null], (fault) => [null, fault]);
    this.#running = null;
    if (this.#waiting) this.#run();
    turn.show(...outcome);
  }
}
