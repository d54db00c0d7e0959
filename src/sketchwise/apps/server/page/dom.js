// Making elements and showing messages. Text is only ever added as text.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const MESSAGE_MS = 6000;
let messageTimer;

function filled(node, { style, ...attributes } = {}, ...children) {
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child != null) node.append(child);
  return node;
}

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

/** Show a message over the paper. With no text, take it away. */
export function say(text = "", { fault = false, stay = false } = {}) {
  clearTimeout(messageTimer);
  Object.assign($("#message"), { textContent: text, className: fault ? "fault" : "" });
  if (text && !stay) messageTimer = setTimeout(say, MESSAGE_MS * (fault ? 2 : 1));
}

export const complain = (fault) => say(fault.message, { fault: true });

/** Do a button's work, once at a time, and show what goes wrong. */
export async function working(button, work) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  try {
    await work();
  } catch (fault) {
    complain(fault);
  } finally {
    button.ariaBusy = "false";
  }
}

/** Have a button open a file chooser. */
export function choosing(button, input, use) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    if (file) use(file);
  };
}
