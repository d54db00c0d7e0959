// What outlives a reload, in IndexedDB: each tab's drawing, and the examples that all tabs share.

import { say } from "./dom.js";

const VERSION = 1;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const warn = () => say("This browser cannot store your ink: download it before you reload.", { fault: true });

async function open() {
  const request = indexedDB.open("sketchwise", VERSION);
  request.onupgradeneeded = () => {
    for (const name of ["drawings", "examples"]) request.result.createObjectStore(name, { keyPath: "id" });
  };
  return done(request);
}

const database = await open().catch(warn);

/** Commits at once, so that a reload straight after a stroke finds it. */
function write(name, change) {
  if (!database) return;
  const transaction = database.transaction(name, "readwrite");
  transaction.onabort = warn;
  change(transaction.objectStore(name));
  transaction.commit();
}

export const newId = () => `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
export const records = async (name) => (database ? done(database.transaction(name).objectStore(name).getAll()) : []);
export const put = (name, some) => write(name, (store) => some.forEach((record) => store.put(record)));
export const remove = (name, some) => write(name, (store) => some.forEach((record) => store.delete(record.id)));

/** Small settings of this tab. */
export const session = {
  get: (name) => (database ? JSON.parse(sessionStorage.getItem(name)) : null),
  set: (name, value) => database && sessionStorage.setItem(name, JSON.stringify(value)),
};
