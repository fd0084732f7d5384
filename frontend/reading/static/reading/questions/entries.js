// Questions answered by sliding or writing: rating and text.
/** @import {Question} from "../types.js" */
/** @import {Control} from "./field.js" */
import { el } from "../dom.js";
import { t } from "../i18n.js";
import { formatNumber } from "../numbers.js";
import { questionText } from "../wording.js";
import { numberControl } from "./number.js";
import { endLabels, optionRow } from "./options.js";

const LONGEST_TEXT = 10_000;

/** A slider that shows no thumb until it is touched, so that it suggests no answer. @param {Question} question */
export function ratingControl(question) {
  const [min, max] = [question.min ?? 0, question.max ?? 100];
  const control = numberControl({ ...question, min, max }, "%");
  const step = max - min >= 10 ? 1 : (max - min) / 100;
  const slider = el("input", { type: "range", min, max, step, "aria-label": questionText(question) });
  const follow = () => {
    const number = control.value() ?? Number.NaN;
    slider.classList.toggle("untouched", Number.isNaN(number));
    slider.setAttribute("aria-valuetext", Number.isNaN(number) ? t("Not answered") : String(number));
    if (!Number.isNaN(number)) slider.value = String(number);
  };
  const lead = () => {
    control.entry.value = formatNumber(slider.valueAsNumber);
    control.entry.dispatchEvent(new Event("input", { bubbles: true }));
  };
  slider.addEventListener("input", lead);
  // A click on the very middle moves nothing, so it fires no input event.
  slider.addEventListener("click", lead);
  control.entry.addEventListener("input", follow);
  follow();
  control.node.classList.add("rating");
  const ends = endLabels(question.low || formatNumber(min), question.high || formatNumber(max));
  control.node.prepend(el("div", {}, slider, ends));
  return control;
}

/** @param {Question} question */
export function textControl(question) {
  const entry = el("textarea", { rows: 3, maxlength: LONGEST_TEXT, "aria-label": questionText(question) });
  return { node: el("div", { class: "control" }, entry), entry, value: () => entry.value.trim() || undefined };
}

/**
 * Adds the question's way out, such as "I don't know", which excludes a typed answer.
 * @param {Question} question
 * @param {Control & {entry: HTMLInputElement | HTMLTextAreaElement}} control
 * @returns {Control}
 */
export function withWayOut(question, control) {
  const { escape: wayOut } = question;
  if (!wayOut) return control;
  const row = optionRow(question, wayOut, "checkbox", undefined);
  const box = /** @type {HTMLInputElement} */ (row.querySelector("input"));
  control.node.append(row);
  control.entry.addEventListener("input", () => {
    if (control.entry.value) box.checked = false;
  });
  box.addEventListener("input", () => {
    control.entry.value = "";
    control.entry.dispatchEvent(new Event("input"));
  });
  return { ...control, value: () => (box.checked ? wayOut.value : control.value()) };
}
