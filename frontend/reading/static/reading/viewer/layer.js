// An explanation drawn over a view. It shares the view's placement, so it cannot slip under zoom, pan or resizing.

import { t } from "../i18n.js";
import { isPlane, paintLabel, paintPicture, paintPlane, strokeWithEdge, toCanvas } from "./paint.js";
import { Stopwatch } from "./stopwatch.js";
import { createShader, greyPixel, rgbaPixel } from "./tone.js";

/** @import { Box, Explanation, Manifest, Placement } from "./types" */
/** @import { Stills } from "./stills.js" */

/** The kinds of explanation that lie over a view. */
export const LAYER_KINDS = ["heatmap", "mask", "overlay", "boxes"];
const BOX_COLOUR = "#3dff8b";
const MASK_PIXEL = rgbaPixel(0, 200, 255);
const CLEAR_PIXEL = 0;
/** A slice of a heat map counts as marked if it reaches this shade. */
const MARKED_SHADE = 0.25;

// RGBA from clear, through purple and red, to yellow. It brightens steadily, so it reads the same with any colour vision.
const HEAT_STOPS = [
  [70, 20, 140, 0],
  [150, 30, 140, 170],
  [230, 60, 60, 235],
  [255, 150, 10, 255],
  [255, 245, 110, 255],
];
const HEAT_PIXELS = Int32Array.from({ length: 256 }, (_, level) => heatPixel(level / 255));

/**
 * Interpolates between the two nearest stops.
 * @param {number} shade From 0 to 1.
 */
function heatPixel(shade) {
  const position = shade * (HEAT_STOPS.length - 1);
  const stop = Math.min(Math.floor(position), HEAT_STOPS.length - 2);
  const share = position - stop;
  const from = HEAT_STOPS[stop];
  const to = HEAT_STOPS[stop + 1];
  const [red, green, blue, alpha] = from.map((start, channel) => Math.round(start + (to[channel] - start) * share));
  return rgbaPixel(red, green, blue, alpha);
}

export class Layer {
  /** The reader can switch it off. */
  on = true;

  /**
   * @param {Explanation} explanation
   * @param {Stills | undefined} medium Its map. Boxes have none.
   * @param {() => number} now
   */
  constructor(explanation, medium, now) {
    this.explanation = explanation;
    this.viewIndex = explanation.view ?? 0;
    this.medium = medium;
    /** Runs while some of the layer is really on the screen. */
    this.timeShown = new Stopwatch(now);
  }

  /** What its switch says. */
  get name() {
    /** @type {Record<string, string>} */
    const namesByKind = { heatmap: t("Heat map"), mask: t("Mask"), overlay: t("Overlay"), boxes: t("Boxes") };
    return this.explanation.label || namesByKind[this.explanation.kind];
  }

  /**
   * Starts to load. The reader is waiting for this slice, so it does not queue behind others.
   * @param {number} slice
   */
  startAt(slice) {
    if (!this.medium) return;
    this.followSlice(slice);
    this.medium.setOnStage(true);
    if (!this.isReady(slice)) this.medium.loadInBackground(slice);
  }

  /**
   * Has the slices around this one fetched first.
   * @param {number} slice
   */
  followSlice(slice) {
    if (this.medium && this.medium.index !== this.#mapSliceFor(slice)) this.medium.goTo(slice);
  }

  /**
   * Whether the view can be painted at this slice without waiting for the layer.
   * @param {number} slice
   */
  isReady(slice) {
    if (!this.on || !this.medium) return true;
    return Boolean(this.medium.frame(this.#mapSliceFor(slice)));
  }

  /**
   * A map of one slice serves every slice of its view.
   * @param {number} slice
   */
  #mapSliceFor(slice) {
    if (this.medium?.view.manifest.count === 1) return 0;
    return slice;
  }

  /** The slices on which the reader would find something, as far as that is known. */
  get markedSlices() {
    const { kind, boxes = [] } = this.explanation;
    if (!this.medium || kind === "overlay") return boxes.flatMap((box) => box.slice ?? []);

    const { peaks = [], windows } = this.medium.view.manifest;
    const shade = createShader(windows[0], this.medium.curves);
    const slices = [];
    for (const [slice, peak] of peaks.entries()) {
      const marked = kind === "mask" ? peak > 0 : shade(peak) >= MARKED_SHADE;
      if (marked) slices.push(slice);
    }
    return slices;
  }

  /**
   * Returns whether there was anything to paint.
   * @param {CanvasRenderingContext2D} context
   * @param {Placement} placement The view's.
   * @param {Manifest} viewManifest
   * @param {number} slice
   * @param {number} opacity
   */
  paint(context, placement, viewManifest, slice, opacity) {
    if (!this.on) return false;
    let painted;
    context.save();
    if (this.medium) {
      context.globalAlpha = opacity;
      const mapPlacement = stretchOverView(placement, viewManifest, this.medium.view.manifest);
      painted = this.#paintMap(context, mapPlacement, this.medium, slice);
    } else {
      // A line hides little, so boxes start at full strength.
      context.globalAlpha = Math.min(1, opacity * 2);
      painted = this.#paintBoxes(context, placement, slice);
    }
    context.restore();
    return painted;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Placement} placement
   * @param {Stills} medium
   * @param {number} slice
   */
  #paintMap(context, placement, medium, slice) {
    const { kind } = this.explanation;
    const { manifest } = medium.view;
    const frame = medium.frame(this.#mapSliceFor(slice));
    if (!frame) return false;
    if (isPlane(frame)) paintPlane(context, frame, placement, colouringFor(kind, medium));
    else if (kind === "mask") paintPicture(context, withoutBlack(frame, manifest), placement, manifest);
    else paintPicture(context, frame, placement, manifest);
    return true;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Placement} placement
   * @param {number} slice
   */
  #paintBoxes(context, placement, slice) {
    const { boxes = [] } = this.explanation;
    // A box that names no slice is on all of them.
    const boxesOnSlice = boxes.filter((box) => (box.slice ?? slice) === slice);
    for (const box of boxesOnSlice) paintBox(context, box, placement);
    return boxesOnSlice.length > 0;
  }
}

/**
 * A map may be coarser than its view. Both cover the same field.
 * @param {Placement} placement The view's.
 * @param {Manifest} view
 * @param {Manifest} map
 * @returns {Placement}
 */
function stretchOverView(placement, view, map) {
  const across = (placement.across * view.width) / map.width;
  const down = (placement.down * view.height) / map.height;
  return { ...placement, across, down };
}

/**
 * Gives the pixel for each value of a grey map.
 * @param {string} kind
 * @param {Stills} medium
 * @returns {(value: number) => number}
 */
function colouringFor(kind, medium) {
  const { windows, inverted } = medium.view.manifest;
  if (kind === "mask") return (value) => (value ? MASK_PIXEL : CLEAR_PIXEL);
  if (kind === "heatmap") {
    const heat = createShader(windows[0], medium.curves);
    return (value) => HEAT_PIXELS[Math.round(heat(value) * 255)];
  }
  const shade = createShader(windows[0], medium.curves, inverted);
  return (value) => greyPixel(shade(value));
}

/** @type {WeakMap<CanvasImageSource, OffscreenCanvas>} */
const masksWithoutBlack = new WeakMap();

/**
 * A coloured mask with its black made clear, since black means "nothing here". It is computed once for each slice.
 * @param {CanvasImageSource} mask
 * @param {Manifest} manifest
 */
function withoutBlack(mask, { width, height }) {
  const known = masksWithoutBlack.get(mask);
  if (known) return known;
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(mask, 0, 0);
  const image = context.getImageData(0, 0, width, height);
  const pixels = new Int32Array(image.data.buffer);
  for (let index = 0; index < pixels.length; index++) {
    const isBlack = (pixels[index] & 0xffffff) === 0;
    if (isBlack) pixels[index] = CLEAR_PIXEL;
  }
  context.putImageData(image, 0, 0);
  masksWithoutBlack.set(mask, canvas);
  return canvas;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Placement} placement
 */
function paintBox(context, box, placement) {
  const { x: left, y: top } = toCanvas(box, placement);
  const width = box.width * placement.across;
  const height = box.height * placement.down;
  context.beginPath();
  context.rect(left, top, width, height);
  strokeWithEdge(context, BOX_COLOUR);

  // A label is kept on the canvas, so it must go when its box has been panned away.
  const inSightAcross = left > -width && left < context.canvas.width;
  const inSightDown = top > -height && top < context.canvas.height;
  if (box.label && inSightAcross && inSightDown) {
    paintLabel(context, box.label, left, top - 3 * devicePixelRatio, BOX_COLOUR);
  }
}
