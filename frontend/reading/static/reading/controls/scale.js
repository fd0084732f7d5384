// One point of an ordered scale, such as confidence.
/** @import {Choice, QuestionOnScreen} from "../screen" */
/** @import {CreateControl} from "./contract" */
import { endLabels, isShortPair, optionsControl } from "../questions/options.js";
import { optionText } from "../wording.js";

const PANEL_WIDTH_CHARACTERS = 44;

/**
 * Whether the labels fit side by side in the narrow panel beside a case, when each wraps at its spaces.
 * @param {Choice[]} options
 */
function fitsAcrossPanel(options) {
  const words = options.flatMap((option) => option.label.split(" "));
  const longestWord = Math.max(...words.map((word) => word.length));
  return longestWord * options.length <= PANEL_WIDTH_CHARACTERS;
}

/**
 * @param {Choice[]} options
 * @param {boolean} isNumbered
 * @param {boolean} besideCase
 */
function scaleLayout(options, isNumbered, besideCase) {
  if (!besideCase || isNumbered || fitsAcrossPanel(options)) return "cells";
  if (isShortPair(options)) return "options pair";
  return "options";
}

/** @param {QuestionOnScreen} question */
function matrixRow(question) {
  const headings = question.options.map((option) => option.label);
  if (question.escape) headings.push(optionText(question.escape));
  return { scaleId: JSON.stringify([question.options, question.escape]), headings };
}

/** @type {CreateControl} */
export function scaleControl(question, { keys, besideCase }) {
  const { options } = question;
  // Unless every point has a label, the points show as numbers, with words at the ends at most.
  const isNumbered = options.some((option) => !option.label);
  const ends = isNumbered ? endLabels(options[0].label, options[options.length - 1].label) : null;
  const layout = scaleLayout(options, isNumbered, besideCase);
  const control = optionsControl(question, { inputType: "radio", layout, keys, isNumbered, caption: ends });
  return { ...control, matrixRow: matrixRow(question) };
}
