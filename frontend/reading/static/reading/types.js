// What the browser sends. What it gets is in screen.d.ts.

/** @typedef {string | number | boolean | object} Value One question's answer: any JSON but null. */
/** @typedef {Record<string, Value>} Values The answers of one step, by the name of their question. */
/** @typedef {{type: string, [detail: string]: unknown}} StepEvent What happened during a step, such as a pause. */

/**
 * @typedef {object} StepTime
 * @property {number} visible_ms
 * @property {number} hidden_ms
 */

/**
 * What ends a step.
 * @typedef {object} Answer
 * @property {number} index
 * @property {number | null} version The version of the study's wording that was on screen.
 * @property {Values} values
 * @property {number} visible_ms
 * @property {number} hidden_ms
 * @property {StepEvent[]} events
 */
export {};
