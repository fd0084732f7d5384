// One option out of several.
/** @import {Choice} from "../screen" */
/** @import {CreateControl} from "./contract" */
import { longestLabelLength, optionsControl, rowLayout } from "../questions/options.js";

const MOST_SCORE_OPTIONS = 11;
const LONGEST_SCORE_LABEL = 2;

/**
 * Whether the options are a score, such as 0 to 10, which fits side by side.
 * @param {Choice[]} options
 */
function isScore(options) {
  if (options.length <= 2 || options.length > MOST_SCORE_OPTIONS) return false;
  return longestLabelLength(options) <= LONGEST_SCORE_LABEL;
}

/** @type {CreateControl} */
export function choiceControl(question, { keys, besideCase }) {
  const layout = isScore(question.options) ? "cells" : rowLayout(question.options, besideCase);
  return optionsControl(question, { inputType: "radio", layout, keys });
}
