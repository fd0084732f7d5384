// A question answered by typing a number.
/** @import {Question} from "../types.js" */
import { el, fill, say } from "../dom.js";
import { t } from "../i18n.js";
import { formatNumber, readingsOf } from "../numbers.js";
import { questionText } from "../wording.js";
import { optionRow } from "./options.js";

/** @param {Question} question */
function rangeText({ min, max }) {
  const [low, high] = [min, max].map((bound) => (bound === null ? "" : formatNumber(bound)));
  if (low && high) return t("Enter a number from {low} to {high}.", { low, high });
  if (low) return t("Enter a number of at least {low}.", { low });
  return high ? t("Enter a number of at most {high}.", { high }) : t("Enter a number.");
}

/**
 * An option for each reading. The smaller looks just like what was typed, so its size is spelled out.
 * @param {Question} question
 * @param {number[]} readings
 */
function readingRows(question, readings) {
  const choice = { ...question, name: `${question.name} reading` };
  return readings.map((number, place) => {
    const amount = `${formatNumber(number)} ${question.unit}`.trim();
    const bounds = { amount, low: Math.floor(number), high: Math.ceil(number) };
    const label = Number.isInteger(number) ? amount : t("{amount}, between {low} and {high}", bounds);
    return optionRow(choice, { value: String(number), label }, "radio", String(place + 1));
  });
}

/** @param {Question} question @param {string} typedUnit What may be typed beside the number. */
export function numberControl(question, typedUnit = question.unit) {
  const { min, max, unit } = question;
  // Not type=number: it changes under the mouse wheel, and drops the commas that it does not expect.
  const entry = el("input", {
    type: "text",
    inputmode: min !== null && min >= 0 ? "decimal" : "text",
    "data-number": true,
    "data-unit": typedUnit,
    "aria-label": unit ? `${questionText(question)} (${unit})` : questionText(question),
  });
  const echo = el("span", { class: "hint", "aria-live": "polite" });
  const options = el("div", { class: "options" });
  const choice = el(
    "fieldset",
    { class: "readings", hidden: true, tabindex: -1 },
    el("legend", {}, t("Which do you mean?")),
    options,
  );
  const fits = (/** @type {number} */ number) => number >= (min ?? -Infinity) && number <= (max ?? Infinity);

  /** The second reading is not worth a question where it is out of range. */
  function readings() {
    const [first, ...others] = readingsOf(entry.value, typedUnit);
    return first === undefined ? [] : [first, ...others.filter(fits)];
  }

  /** NaN for what is no number, or is not yet chosen. */
  function value() {
    if (!entry.value.trim()) return undefined;
    const found = readings();
    if (found.length === 1) return found[0];
    return Number(options.querySelector(":checked")?.getAttribute("value") ?? Number.NaN);
  }

  const openChoice = () => (choice.hidden || options.querySelector(":checked") ? undefined : choice);

  entry.addEventListener("input", () => {
    const found = readings();
    choice.hidden = found.length < 2;
    fill(options, ...(choice.hidden ? [] : readingRows(question, found)));
    const number = found.length === 1 ? formatNumber(found[0]) : "";
    say(echo, number && number !== entry.value.trim() ? t("Read as {number}", { number }) : "");
  });
  const line = el("div", { class: "entry" }, entry, unit && el("span", {}, unit), echo);
  return {
    node: el("div", { class: "control" }, line, choice),
    entry,
    value,
    openChoice,
    fault() {
      const number = value();
      if (number === undefined || fits(number)) return "";
      return openChoice() ? t("Please choose which number you mean.") : rangeText(question);
    },
  };
}
