/** @import {ShowIf} from "../screen" */
/** @import {Value} from "../types.js" */

/**
 * Whether an earlier answer makes a question appear. A list counts as named if any of its entries is.
 * @param {ShowIf} condition
 * @param {Value | undefined} earlierValue
 */
export function meetsCondition(condition, earlierValue) {
  if (earlierValue === undefined) return false;
  const picked = [earlierValue].flat().map(String);
  if (condition.is?.length) return condition.is.some((named) => picked.includes(named));
  const excluded = condition.is_not ?? [];
  return !excluded.some((named) => picked.includes(named));
}
