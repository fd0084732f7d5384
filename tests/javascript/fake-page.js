// The little of a browser that the modules under test need. Each test file runs in a process of its own.

const MODULES = new URL("../../frontend/reading/static/reading/", import.meta.url);

export const TOKEN = "0123456789abcdef0123456789abcdef";

export class FakeStorage {
  items = new Map();

  getItem(key) {
    return this.items.get(key) ?? null;
  }

  setItem(key, value) {
    this.items.set(key, value);
  }

  removeItem(key) {
    this.items.delete(key);
  }
}

export class SwitchedOffStorage {
  getItem() {
    throw new Error("Storage is switched off");
  }

  setItem() {
    throw new Error("Storage is switched off");
  }

  removeItem() {
    throw new Error("Storage is switched off");
  }
}

/** Later releases of Node have some of these globals, without setters. */
export function setGlobal(name, value) {
  Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
}

/** Call this before `importModule`, since modules read the page as they load. */
export function openPage({ language = "en", catalog = {} } = {}) {
  const elements = {
    room: { dataset: { api: `/api/read/${TOKEN}/` } },
    notice: { textContent: "" },
    catalog: { textContent: JSON.stringify(catalog) },
  };
  const windowEvents = new EventTarget();
  setGlobal("document", { documentElement: { lang: language }, getElementById: (id) => elements[id] });
  setGlobal("navigator", { language: "en-GB", languages: ["en-GB"] });
  setGlobal("location", { pathname: `/read/${TOKEN}/`, reload() {} });
  setGlobal("localStorage", new FakeStorage());
  setGlobal("addEventListener", (...listener) => windowEvents.addEventListener(...listener));
  return {
    notice: elements.notice,
    goOnline: () => windowEvents.dispatchEvent(new Event("online")),
  };
}

export function importModule(path) {
  return import(new URL(path, MODULES));
}
