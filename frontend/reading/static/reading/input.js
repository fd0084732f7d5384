// The keyboard, and guards against a press that was meant for the previous step.
/** @import {Turn} from "./turn.js" */
import { covered, shortcutsOn } from "./dialogs.js";
import { byId } from "./dom.js";
import { DIGITS, LETTERS } from "./questions/field.js";

/**
 * Whether a key goes into the number being typed: a digit, or a letter of its unit, as in "1250 EUR".
 * @param {Element} target
 * @param {string} key
 */
function belongsToNumber(target, key) {
  if (!(target instanceof HTMLInputElement && target.matches("[data-number]"))) return false;
  const beginsUnit = (target.dataset.unit ?? "").toUpperCase().startsWith(key);
  return DIGITS.includes(key) || beginsUnit || /[\s\p{L}]$/u.test(target.value);
}

/** @param {KeyboardEvent} event @param {Turn | undefined} turn */
function onKey(event, turn) {
  const { key, target } = event;
  if (covered() || event.isComposing || event.altKey || !(target instanceof Element)) return;
  const chord = event.ctrlKey || event.metaKey;
  if (key === "Enter") {
    if (!chord && target.matches("a, button, summary, select, textarea") && !event.repeat) return;
    if (target.matches("textarea") && event.repeat) return;
    event.preventDefault();
    if (!event.repeat) turn?.confirm(event.timeStamp);
    return;
  }
  if (chord || key.length !== 1 || !shortcutsOn() || target.matches("textarea, input[type=search]")) return;
  const upper = key.toUpperCase();
  const ours = (DIGITS + LETTERS).includes(upper) && !belongsToNumber(target, upper);
  if (key === "?") byId("keys").click();
  if (key === "?" || (ours && !event.repeat && turn?.form.press(upper))) event.preventDefault();
}

/**
 * A number may begin with these, unless the viewer has taken them. Else "-3" and ".5" would be typed as 3 and 5.
 * @param {KeyboardEvent} event
 * @param {Turn | undefined} turn
 */
function onSign({ key, target, defaultPrevented, ctrlKey, metaKey }, turn) {
  if (!/^[-.,\p{Sc}]$/u.test(key) || defaultPrevented || ctrlKey || metaKey || covered() || !shortcutsOn()) return;
  if (target instanceof Element && !target.matches("input, textarea")) turn?.form.beginNumber();
}

/** @param {() => Turn | undefined} current */
export function connectInput(current) {
  addEventListener("keydown", (event) => onKey(event, current()), { capture: true });
  addEventListener("keydown", (event) => onSign(event, current()));

  // The second half of a double click must not pick or confirm anything on the step that the first half brought up.
  /** @type {Turn | undefined} */
  let clicked;
  addEventListener(
    "click",
    (event) => {
      if (event.detail === 1) clicked = current();
      if (event.detail < 2 || clicked === current()) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}
