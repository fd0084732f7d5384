// The header's buttons and their dialogs, whose markup is in the page's template.
/** @import {Happening, Step} from "./types.js" */
import { persist, sendEvents, withdraw } from "./api.js";
import { own, preferences } from "./device.js";
import { byId, el, fill, say } from "./dom.js";
import { notify } from "./header.js";
import { t } from "./i18n.js";
import { contactLine } from "./pages.js";

/**
 * @typedef {object} Room
 * @property {() => Step | undefined} step
 * @property {(step: Step) => void} show
 * @property {() => {keys: string, label: string}[]} shortcuts The viewer's.
 * @property {(event: Happening) => void} log
 * @property {() => void} onCover Called when a dialog opens or closes.
 */

const dialogNamed = (/** @type {string} */ name) => /** @type {HTMLDialogElement} */ (byId(`${name}-dialog`));

export const covered = () => Boolean(document.querySelector("dialog[open]"));
export const shortcutsOn = () => /** @type {HTMLInputElement} */ (byId("shortcuts")).checked;

/**
 * The index of the last answer on a case before this step. It is known only if this browser saw every answer since.
 * @param {Step | undefined} step
 */
function lastRead(step) {
  const last = own.get("last");
  return step && last?.before === step.index ? last.read : undefined;
}

/** @param {Step} step */
export function noteAnswered(step) {
  own.set("last", { read: step.kind === "read" ? step.index : lastRead(step), before: step.index + 1 });
}

/** @param {string} name @param {(data: FormData, fault: HTMLElement) => Promise<void>} send */
function onSubmit(name, send) {
  const dialog = dialogNamed(name);
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const fault = /** @type {HTMLElement} */ (form.querySelector(".fault"));
  dialog.addEventListener("close", () => {
    form.reset();
    say(fault, "");
  });
  let sending = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    try {
      await send(new FormData(form), fault);
      dialog.close();
    } catch {
      say(fault, t("No reply came, so that may not have arrived. Check your connection and try again."));
    }
    sending = false;
  });
}

/** @param {Room} room */
function prepare(room) {
  const step = room.step();
  const rows = room
    .shortcuts()
    .map(({ keys, label }) => el("div", {}, el("dt", {}, el("kbd", {}, keys)), el("dd", {}, label)));
  fill(byId("viewer-keys"), ...(step?.case ? rows : []));
  fill(byId("contact"), step && contactLine(step.study));
  const ended = step?.kind === "end";
  byId("slip").hidden = !lastRead(step) || (ended && !["finished", "closed"].includes(step.key));
  byId("withdraw").hidden = !step?.index || ended;
  byId("erase").hidden = !step?.index || !ended;
}

/**
 * Asking twice is harmless, so the page asks until it knows what was done.
 * @param {boolean} keepAnswers
 * @param {HTMLElement} fault
 */
async function leave(keepAnswers, fault) {
  const text = t("No reply yet, so this may or may not have been done. Keep this page open: it is trying again…");
  const last = await persist(
    () => withdraw(keepAnswers),
    () => (fault.closest("dialog[open]") ? say(fault, text) : notify(text, true)),
  );
  notify("");
  if (!keepAnswers) for (const name of ["unsent", "refused", "last"]) own.set(name, null);
  return last;
}

/** @param {Room} room */
export function connectDialogs(room) {
  for (const name of ["pause", "keys", "help", "slip", "withdraw", "erase"]) {
    const dialog = dialogNamed(name);
    byId(name).addEventListener("click", () => {
      for (const other of document.querySelectorAll("dialog")) other.close();
      prepare(room);
      dialog.showModal();
      room.onCover();
      room.log({ type: "paused", dialog: name });
    });
    dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => {
      room.onCover();
      room.log({ type: "resumed", dialog: name });
    });
  }

  onSubmit("slip", async (data) => {
    await sendEvents(lastRead(room.step()), [{ type: "slip", at_ms: 0, note: data.get("note") }]);
    notify(t("Your note is stored beside that answer."));
  });
  onSubmit("withdraw", async (data, fault) => room.show(await leave(data.get("answers") === "keep", fault)));
  onSubmit("erase", async (_, fault) => room.show(await leave(false, fault)));

  const shortcuts = /** @type {HTMLInputElement} */ (byId("shortcuts"));
  const showKeys = () => document.body.classList.toggle("no-keys", !shortcuts.checked);
  shortcuts.checked = preferences.get("shortcuts") ?? true;
  showKeys();
  shortcuts.addEventListener("change", () => {
    preferences.set("shortcuts", shortcuts.checked);
    showKeys();
  });

  byId("theme").addEventListener("click", () => {
    const { dataset } = document.documentElement;
    dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    preferences.set("theme", dataset.theme);
    room.log({ type: "theme", theme: dataset.theme });
  });
}
