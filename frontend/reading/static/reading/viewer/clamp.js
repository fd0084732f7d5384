/**
 * The value, or the nearer limit if it lies outside them. If the limits cross, `lowest` wins.
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 */
export function clamp(value, lowest, highest) {
  return Math.max(lowest, Math.min(highest, value));
}
