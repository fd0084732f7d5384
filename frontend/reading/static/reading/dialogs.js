// The header's buttons and their dialogs, whose markup is in the page's template.
/** @import {Screen} from "./screen" */
/** @import {StepEvent} from "./types.js" */
import { keepTrying, sendEvents, sendWithdrawal } from "./api.js";
import { byId, el, setChildren, setText } from "./dom.js";
import { t } from "./i18n.js";
import { clearNotice, showLastingNotice, showNotice } from "./notice.js";
import { emptyOutbox } from "./outbox.js";
import { contactLine } from "./pages.js";
import { browserStorage, readerStorage } from "./storage.js";

/**
 * What the dialogs need of the room.
 * @typedef {object} Room
 * @property {() => Screen | undefined} currentScreen
 * @property {(screen: Screen) => void} showScreen
 * @property {() => {keys: string, label: string}[]} viewerShortcuts
 * @property {(event: StepEvent) => void} logEvent
 * @property {() => void} onDialogToggled Called when a dialog opens or closes.
 */

const DIALOG_NAMES = ["pause", "keys", "help", "slip", "withdraw", "erase"];
const ENDINGS_THAT_TAKE_SLIPS = ["finished", "closed"];

/** @param {string} name */
function dialogNamed(name) {
  return /** @type {HTMLDialogElement} */ (byId(`${name}-dialog`));
}

function shortcutsSwitch() {
  return /** @type {HTMLInputElement} */ (byId("shortcuts"));
}

export function isDialogOpen() {
  return document.querySelector("dialog[open]") !== null;
}

export function areShortcutsOn() {
  return shortcutsSwitch().checked;
}

/**
 * The index of the last answer on a case before this screen, which is the one that a slip can be flagged on.
 * It is known only if this browser saw every answer since.
 * @param {Screen | undefined} screen
 */
function lastCaseAnswerIndex(screen) {
  const remembered = readerStorage.get("last");
  if (!screen || remembered?.before !== screen.index) return undefined;
  return remembered.read;
}

/**
 * Keeps track of the answer that a slip can be flagged on.
 * @param {Screen} answered
 */
export function rememberAnswered(answered) {
  const index = answered.kind === "read" ? answered.index : lastCaseAnswerIndex(answered);
  readerStorage.set("last", { read: index, before: answered.index + 1 });
}

/** @param {Screen | undefined} screen */
function canFlagSlip(screen) {
  if (!screen || !lastCaseAnswerIndex(screen)) return false;
  return screen.kind !== "end" || ENDINGS_THAT_TAKE_SLIPS.includes(screen.key);
}

/** @param {{keys: string, label: string}} shortcut */
function shortcutRow({ keys, label }) {
  const term = el("dt", {}, el("kbd", {}, keys));
  return el("div", {}, term, el("dd", {}, label));
}

/**
 * Makes the dialogs offer what is possible on the current screen.
 * @param {Room} room
 */
function updateDialogs(room) {
  const screen = room.currentScreen();
  const shortcuts = screen?.case ? room.viewerShortcuts() : [];
  setChildren(byId("viewer-keys"), ...shortcuts.map(shortcutRow));
  setChildren(byId("contact"), screen && contactLine(screen.study));

  const hasAnswers = Boolean(screen?.index);
  const hasEnded = screen?.kind === "end";
  byId("slip").hidden = !canFlagSlip(screen);
  byId("withdraw").hidden = !hasAnswers || hasEnded;
  byId("erase").hidden = !hasAnswers || !hasEnded;
}

/**
 * Lets the button of this name open its dialog.
 * @param {string} name
 * @param {Room} room
 */
function connectDialog(name, room) {
  const dialog = dialogNamed(name);
  byId(name).addEventListener("click", () => {
    for (const other of document.querySelectorAll("dialog")) other.close();
    updateDialogs(room);
    dialog.showModal();
    room.onDialogToggled();
    room.logEvent({ type: "paused", dialog: name });
  });
  dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    room.onDialogToggled();
    room.logEvent({ type: "resumed", dialog: name });
  });
}

/**
 * Sends a dialog's form, once at a time. The dialog closes if that succeeds.
 * @param {string} name
 * @param {(data: FormData, faultLine: HTMLElement) => Promise<void>} send
 */
function connectForm(name, send) {
  const dialog = dialogNamed(name);
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const faultLine = /** @type {HTMLElement} */ (form.querySelector(".fault"));
  dialog.addEventListener("close", () => {
    form.reset();
    setText(faultLine, "");
  });

  let isSending = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    try {
      await send(new FormData(form), faultLine);
      dialog.close();
    } catch {
      setText(faultLine, t("No reply came, so that may not have arrived. Check your connection and try again."));
    }
    isSending = false;
  });
}

/**
 * @param {Room} room
 * @param {FormData} data
 */
async function flagSlip(room, data) {
  const index = lastCaseAnswerIndex(room.currentScreen());
  await sendEvents(index, [{ type: "slip", at_ms: 0, note: data.get("note") }]);
  showNotice(t("Your note is stored beside that answer."));
}

/**
 * Asking twice is harmless, so the page asks until it knows what was done.
 * @param {Room} room
 * @param {boolean} keepAnswers
 * @param {HTMLElement} faultLine
 */
async function leaveStudy(room, keepAnswers, faultLine) {
  function onFailure() {
    const text = t("No reply yet, so this may or may not have been done. Keep this page open: it is trying again…");
    if (faultLine.closest("dialog[open]")) {
      setText(faultLine, text);
    } else {
      showLastingNotice(text);
    }
  }
  const ending = await keepTrying(() => sendWithdrawal(keepAnswers), onFailure);
  clearNotice();
  if (!keepAnswers) {
    emptyOutbox();
    readerStorage.remove("last");
  }
  room.showScreen(ending);
}

function connectShortcutsSwitch() {
  const box = shortcutsSwitch();
  box.checked = browserStorage.get("shortcuts") ?? true;
  document.body.classList.toggle("no-keys", !box.checked);
  box.addEventListener("change", () => {
    browserStorage.set("shortcuts", box.checked);
    document.body.classList.toggle("no-keys", !box.checked);
  });
}

/** @param {Room} room */
function switchTheme(room) {
  const page = document.documentElement;
  const theme = page.dataset.theme === "dark" ? "light" : "dark";
  page.dataset.theme = theme;
  browserStorage.set("theme", theme);
  room.logEvent({ type: "theme", theme });
}

/** @param {Room} room */
export function connectDialogs(room) {
  for (const name of DIALOG_NAMES) connectDialog(name, room);
  connectForm("slip", (data) => flagSlip(room, data));
  connectForm("withdraw", (data, faultLine) => leaveStudy(room, data.get("answers") === "keep", faultLine));
  connectForm("erase", (_, faultLine) => leaveStudy(room, false, faultLine));
  connectShortcutsSwitch();
  byId("theme").addEventListener("click", () => switchTheme(room));
}
