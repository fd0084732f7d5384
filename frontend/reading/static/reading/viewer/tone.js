// Windows: from values to shades. `studies/media/display.py` does the same sums for `preview`.

import { t } from "../i18n.js";
import { formatNumber } from "../numbers.js";
import { clamp } from "./clamp.js";

/** @import { Manifest, Plane, Voi } from "./types" */
/** @typedef {(value: number) => number} Shader Gives a value's shade, from 0 for black to 1 for white. */
/** @typedef {{label: string, voi: Voi}} Preset */

/**
 * A shader is called for each of up to 65,536 codes at every paint, so all choices are made here and none in it.
 * @param {Voi} voi
 * @param {Record<string, Plane>} curves
 * @param {boolean} inverted
 * @returns {Shader}
 */
export function createShader(voi, curves, inverted = false) {
  const shade = voiFunction(voi, curves[voi.shape]);
  if (inverted) return (value) => 1 - shade(value);
  return shade;
}

/**
 * The VOI functions of DICOM PS3.3 C.11.2. A look-up table stretches with the window.
 * @param {Voi} voi
 * @param {Plane | undefined} curve
 * @returns {Shader}
 */
function voiFunction({ centre, width, shape }, curve) {
  if (shape === "sigmoid") return (value) => 1 / (1 + Math.exp((-4 * (value - centre)) / width));
  if (shape === "linear") return rampFunction(centre - 0.5, Math.max(width - 1, 1e-9));
  const ramp = rampFunction(centre, width);
  if (!curve) return ramp;

  const { slope, intercept } = curve;
  const { codes } = curve.levels[0];
  return (value) => {
    const entry = Math.round(ramp(value) * (codes.length - 1));
    return codes[entry] * slope + intercept;
  };
}

/**
 * @param {number} centre
 * @param {number} width
 * @returns {Shader}
 */
function rampFunction(centre, width) {
  return (value) => clamp((value - centre) / width + 0.5, 0, 1);
}

/**
 * A pixel as ImageData holds it on a little-endian machine, which every browser's is.
 * @param {number} red
 * @param {number} green
 * @param {number} blue
 */
export function rgbaPixel(red, green, blue, alpha = 255) {
  return (alpha << 24) | (blue << 16) | (green << 8) | red;
}

/** @param {number} shade From 0 to 1. */
export function greyPixel(shade) {
  const level = Math.round(shade * 255);
  return rgbaPixel(level, level, level);
}

/**
 * The window over all of a medium's values. It is always the manifest's last.
 * @param {Manifest} manifest
 */
export function fullRange({ windows }) {
  return windows[windows.length - 1];
}

/**
 * A width or a level, as a whole number or else to three significant digits.
 * @param {number} value
 */
export function formatWindowValue(value) {
  if (Math.abs(value) >= 100) return formatNumber(Math.round(value));
  return formatNumber(Number(value.toPrecision(3)));
}

/**
 * The windows on offer, starting with the one that the image opens in.
 * @param {Manifest} manifest
 * @returns {Preset[]}
 */
export function listPresets({ windows, hounsfield }) {
  const stated = windows.map((voi, index) => ({ label: statedWindowLabel(index, windows.length), voi }));
  if (hounsfield) return [...stated, ...ctPresets()];
  return [...stated, ...presetsAround(windows[0])];
}

/**
 * @param {number} index
 * @param {number} count
 */
function statedWindowLabel(index, count) {
  if (index === 0) return t("Default window");
  if (index === count - 1) return t("Full range");
  return t("Window {n}", { n: index + 1 });
}

/** @returns {Preset[]} In Hounsfield units. */
function ctPresets() {
  const shape = "linear";
  return [
    { label: t("Soft tissue"), voi: { centre: 40, width: 400, shape } },
    { label: t("Lung"), voi: { centre: -600, width: 1500, shape } },
    { label: t("Bone"), voi: { centre: 400, width: 1800, shape } },
    { label: t("Brain"), voi: { centre: 40, width: 80, shape } },
    { label: t("Liver"), voi: { centre: 60, width: 160, shape } },
  ];
}

/**
 * Parts of the default window, for values that have no standard unit.
 * @param {Voi} voi
 * @returns {Preset[]}
 */
function presetsAround({ centre, width, shape }) {
  return [
    { label: t("More contrast"), voi: { centre, width: width * 0.6, shape } },
    { label: t("Low values"), voi: { centre: centre - width / 4, width: width / 2, shape } },
    { label: t("High values"), voi: { centre: centre + width / 4, width: width / 2, shape } },
  ];
}
