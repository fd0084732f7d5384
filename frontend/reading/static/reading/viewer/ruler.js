// One measurement a view. It belongs to the slice on which it was drawn.

import { t } from "../i18n.js";
import { formatNumber } from "../numbers.js";
import { outline, tag } from "./paint.js";

/** @import { Manifest, Placement, Point } from "./types" */
/** @typedef {{from: Point, to: Point, slice: number}} Ruler In image pixels. */

const COLOUR = "#ffe14d";

/**
 * @param {Ruler} ruler
 * @param {Manifest} manifest
 */
export function reading({ from, to }, { spacing = [1, 1], at_detector }) {
  const millimetres = Math.hypot((to.x - from.x) * spacing[0], (to.y - from.y) * spacing[1]);
  const digits = { minimumFractionDigits: 1, maximumFractionDigits: millimetres < 1 ? 3 : 1 };
  const length = formatNumber(millimetres, digits);
  return at_detector ? t("{length} mm at the detector", { length }) : t("{length} mm", { length });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Ruler} ruler
 * @param {Placement} place
 * @param {string} text
 */
export function paintRuler(context, ruler, { x, y, across, down }, text) {
  const [from, to] = [ruler.from, ruler.to].map((end) => ({ x: x + end.x * across, y: y + end.y * down }));
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const tick = { x: -Math.sin(angle) * 6 * devicePixelRatio, y: Math.cos(angle) * 6 * devicePixelRatio };
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  for (const end of [from, to]) {
    context.moveTo(end.x - tick.x, end.y - tick.y);
    context.lineTo(end.x + tick.x, end.y + tick.y);
  }
  outline(context, COLOUR);
  const right = to.x >= from.x ? to : from;
  tag(context, text, right.x + 10 * devicePixelRatio, right.y + 10 * devicePixelRatio, COLOUR);
}
