// An explanation drawn over a view. It shares the view's placement, so it cannot slip under zoom, pan or resizing.

import { isPlane, outline, paintPicture, paintPlane, tag } from "./paint.js";
import { Stopwatch } from "./stopwatch.js";
import { grey, rgba, shader } from "./tone.js";

/** @import { Explanation, Manifest, Placement } from "./types" */
/** @import { Stills } from "./stills.js" */

export const LAYER_KINDS = ["heatmap", "mask", "overlay", "boxes"];
const BOX_COLOUR = "#3dff8b";
const WARM = 0.25;
const MASK = rgba(0, 200, 255);

// Clear, through purple and red, to yellow. It brightens steadily, so it reads the same with any colour vision.
const HEAT_STOPS = [
  [70, 20, 140, 0],
  [150, 30, 140, 170],
  [230, 60, 60, 235],
  [255, 150, 10, 255],
  [255, 245, 110, 255],
];
const HEAT = Int32Array.from({ length: 256 }, (_, level) => {
  const along = (level / 255) * (HEAT_STOPS.length - 1);
  const stop = Math.min(Math.floor(along), HEAT_STOPS.length - 2);
  const [red, green, blue, alpha] = HEAT_STOPS[stop].map((from, channel) =>
    Math.round(from + (HEAT_STOPS[stop + 1][channel] - from) * (along - stop)),
  );
  return rgba(red, green, blue, alpha);
});

/** @type {WeakMap<CanvasImageSource, OffscreenCanvas>} */
const cutOuts = new WeakMap();

/**
 * A coloured mask without its black, which means "nothing here".
 * @param {CanvasImageSource} mask
 * @param {Manifest} manifest
 */
function cutOut(mask, { width, height }) {
  const known = cutOuts.get(mask);
  if (known) return known;
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(mask, 0, 0);
  const image = context.getImageData(0, 0, width, height);
  const pixels = new Int32Array(image.data.buffer);
  pixels.set(pixels.map((pixel) => (pixel & 0xffffff ? pixel : 0)));
  context.putImageData(image, 0, 0);
  cutOuts.set(mask, canvas);
  return canvas;
}

export class Layer {
  on = true;

  /**
   * @param {Explanation} explanation
   * @param {Stills | undefined} medium
   * @param {() => number} now
   */
  constructor(explanation, medium, now) {
    this.explanation = explanation;
    this.view = explanation.view ?? 0;
    this.medium = medium;
    /** Runs while some of the layer is really on the screen. */
    this.watch = new Stopwatch(now);
  }

  /**
   * The reader is waiting for this slice, so it does not queue behind others.
   * @param {number} slice
   */
  start(slice) {
    this.follow(slice);
    this.medium?.stage(true);
    if (!this.isReady(slice)) this.medium?.request(slice);
  }

  /**
   * Has the slices around this one fetched first.
   * @param {number} slice
   */
  follow(slice) {
    if (this.medium && this.medium.index !== this.#own(slice)) this.medium.go(slice);
  }

  /** @param {number} slice */
  isReady(slice) {
    return !this.on || !this.medium || Boolean(this.medium.frame(this.#own(slice)));
  }

  /**
   * A map of one slice serves them all.
   * @param {number} slice
   */
  #own(slice) {
    return this.medium?.view.manifest.count === 1 ? 0 : slice;
  }

  /** The slices on which the reader would find something, where that is known. */
  get markedSlices() {
    const { kind, boxes = [] } = this.explanation;
    if (!this.medium || kind === "overlay") return boxes.flatMap((box) => box.slice ?? []);
    const { peaks = [], windows } = this.medium.view.manifest;
    const shade = shader(windows[0], this.medium.curves);
    return peaks.flatMap((peak, slice) => ((kind === "mask" ? peak > 0 : shade(peak) >= WARM) ? [slice] : []));
  }

  /**
   * Returns whether there was anything to draw.
   * @param {CanvasRenderingContext2D} context
   * @param {Placement} place
   * @param {Manifest} base
   * @param {number} slice
   * @param {number} opacity
   */
  paint(context, place, base, slice, opacity) {
    if (!this.on) return false;
    context.save();
    // A line hides little, so boxes start at full strength.
    context.globalAlpha = this.medium ? opacity : Math.min(1, opacity * 2);
    const drawn = this.medium
      ? this.#paintImage(context, place, base, this.medium, slice)
      : this.#paintBoxes(context, place, slice);
    context.restore();
    return drawn;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Placement} place
   * @param {Manifest} base
   * @param {Stills} medium
   * @param {number} slice
   */
  #paintImage(context, place, base, medium, slice) {
    const { manifest } = medium.view;
    const frame = medium.frame(this.#own(slice));
    if (!frame) return false;
    // A map may be coarser than its image: both cover the same field.
    const across = (place.across * base.width) / manifest.width;
    const stretched = { ...place, across, down: (place.down * base.height) / manifest.height };
    const { kind } = this.explanation;
    if (!isPlane(frame)) {
      paintPicture(context, kind === "mask" ? cutOut(frame, manifest) : frame, stretched, manifest);
      return true;
    }
    const shade = shader(manifest.windows[0], medium.curves);
    /** @type {Record<string, (value: number) => number>} */
    const colours = {
      heatmap: (value) => HEAT[Math.round(shade(value) * 255)],
      mask: (value) => (value ? MASK : 0),
      overlay: (value) => grey(manifest.inverted ? 1 - shade(value) : shade(value)),
    };
    paintPlane(context, frame, stretched, colours[kind]);
    return true;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Placement} place
   * @param {number} slice
   */
  #paintBoxes(context, { x, y, across, down }, slice) {
    const boxes = (this.explanation.boxes ?? []).filter((box) => (box.slice ?? slice) === slice);
    for (const box of boxes) {
      const [left, top] = [x + box.x * across, y + box.y * down];
      const [width, height] = [box.width * across, box.height * down];
      context.beginPath();
      context.rect(left, top, width, height);
      outline(context, BOX_COLOUR);
      const inSight = left < context.canvas.width && top < context.canvas.height && left > -width && top > -height;
      if (box.label && inSight) tag(context, box.label, left, top - 3 * devicePixelRatio, BOX_COLOUR);
    }
    return boxes.length > 0;
  }
}
