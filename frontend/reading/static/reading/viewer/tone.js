// From values to shades. `studies/media/display.py` does the same sums for `preview`.

import { t } from "../i18n.js";

/** @import { Manifest, Plane, Voi } from "./types" */

/**
 * The VOI functions of DICOM PS3.3 C.11.2. A look-up table stretches with the window.
 * @param {Voi} voi
 * @param {Record<string, Plane>} curves
 * @returns {(value: number) => number} from 0 for black to 1 for white
 */
export function shader({ centre, width, shape }, curves) {
  if (shape === "sigmoid") return (value) => 1 / (1 + Math.exp((-4 * (value - centre)) / width));
  const [middle, span] = shape === "linear" ? [centre - 0.5, Math.max(width - 1, 1e-9)] : [centre, width];
  /** @param {number} value */
  const ramp = (value) => Math.max(0, Math.min(1, (value - middle) / span + 0.5));
  if (!curves[shape]) return ramp;
  const { levels, slope, intercept } = curves[shape];
  const { codes } = levels[0];
  return (value) => codes[Math.round(ramp(value) * (codes.length - 1))] * slope + intercept;
}

/**
 * A pixel as ImageData holds it on a little-endian machine, which every browser's is.
 * @param {number} red
 * @param {number} green
 * @param {number} blue
 */
export const rgba = (red, green, blue, alpha = 255) => (alpha << 24) | (blue << 16) | (green << 8) | red;

/** @param {number} shade */
export function grey(shade) {
  const level = Math.round(shade * 255);
  return rgba(level, level, level);
}

/**
 * The windows on offer, starting with the one that the image opens in.
 * @param {Manifest} manifest
 * @returns {{label: string, voi: Voi}[]}
 */
export function presets({ windows, hounsfield }) {
  const [first] = windows;
  const stated = windows.map((voi, index) => {
    const other = index === windows.length - 1 ? t("Full range") : t("Window {n}", { n: index + 1 });
    return { label: index ? other : t("Default window"), voi };
  });
  /** @type {[string, number, number][]} */
  const usual = hounsfield
    ? [
        [t("Soft tissue"), 40, 400],
        [t("Lung"), -600, 1500],
        [t("Bone"), 400, 1800],
        [t("Brain"), 40, 80],
        [t("Liver"), 60, 160],
      ]
    : [
        [t("More contrast"), first.centre, first.width * 0.6],
        [t("Low values"), first.centre - first.width / 4, first.width / 2],
        [t("High values"), first.centre + first.width / 4, first.width / 2],
      ];
  const shape = hounsfield ? "linear" : first.shape;
  return [...stated, ...usual.map(([label, centre, width]) => ({ label, voi: { centre, width, shape } }))];
}
