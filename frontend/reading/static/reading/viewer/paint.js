// Paints frames, outlines and labels on a canvas. The work follows the size of the screen, and not that of the image,
// so no GPU is needed.

import { clamp } from "./clamp.js";
import { greyPixel } from "./tone.js";

/** @import { Frame, Manifest, Placement, Plane, Point } from "./types" */
/** @import { Shader } from "./tone.js" */

// Every paint reuses these three, so that scrolling allocates nothing large.
const scratch = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const pixelOfCode = new Int32Array(0x10000);
let pixelBuffer = new Int32Array(0);

/**
 * @param {Frame} frame
 * @returns {frame is Plane}
 */
export function isPlane(frame) {
  return "levels" in frame;
}

/**
 * From image pixels to canvas pixels.
 * @param {Point} point
 * @param {Placement} placement
 */
export function toCanvas(point, { x, y, across, down }) {
  return { x: x + point.x * across, y: y + point.y * down };
}

/**
 * Clears the canvas, and paints a view's slice or frame through a window.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Placement} placement
 * @param {Manifest} manifest
 * @param {Shader} shade
 */
export function paintFrame(context, frame, placement, manifest, shade) {
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  if (isPlane(frame)) {
    paintPlane(context, frame, placement, (value) => greyPixel(shade(value)));
    return;
  }
  if (frame instanceof ImageBitmap) {
    // A transparent drawing is meant for paper: its black lines would vanish in a dark room.
    const width = Math.round(manifest.width * placement.across);
    const height = Math.round(manifest.height * placement.down);
    context.fillStyle = "#fff";
    context.fillRect(placement.x, placement.y, width, height);
  }
  paintPicture(context, frame, placement, manifest);
  applyWindowToCanvas(context, shade);
}

/**
 * Colours only the visible part of the smallest level that still has a pixel for each of the screen's.
 * @param {CanvasRenderingContext2D} context
 * @param {Plane} plane
 * @param {Placement} placement
 * @param {(value: number) => number} pixelOfValue
 */
export function paintPlane(context, plane, placement, pixelOfValue) {
  const { levels, slope, intercept, highestCode } = plane;
  // The small addition keeps a scale of exactly one half from being rounded to the larger level.
  const scale = Math.max(placement.across, placement.down);
  const halvings = clamp(Math.floor(-Math.log2(scale) + 1e-9), 0, levels.length - 1);
  const { codes, width, height } = levels[halvings];
  const across = placement.across * 2 ** halvings;
  const down = placement.down * 2 ** halvings;
  const { first: left, count: columns } = visibleRange(placement.x, across, width, context.canvas.width);
  const { first: top, count: rows } = visibleRange(placement.y, down, height, context.canvas.height);
  if (columns < 1 || rows < 1) return;

  // The window is computed once for each code, which leaves one look-up for each pixel.
  for (let code = 0; code <= highestCode; code++) {
    pixelOfCode[code] = pixelOfValue(code * slope + intercept);
  }
  if (pixelBuffer.length < columns * rows) pixelBuffer = new Int32Array(columns * rows);
  for (let row = 0; row < rows; row++) {
    colourRow(codes, (top + row) * width + left, pixelBuffer, row * columns, columns);
  }

  copyPixelsToScratch(columns, rows);
  const corner = toCanvas({ x: left, y: top }, { ...placement, across, down });
  context.imageSmoothingQuality = Math.min(across, down) < 0.5 ? "medium" : "low";
  context.drawImage(scratch.canvas, corner.x, corner.y, columns * across, rows * down);
}

/**
 * The columns, or the rows, of an image that fall on the canvas, with one more at each end for smoothing.
 * @param {number} origin Where the image starts on the canvas.
 * @param {number} pixelSize Canvas pixels for one of the image's.
 * @param {number} imageSize
 * @param {number} canvasSize
 */
function visibleRange(origin, pixelSize, imageSize, canvasSize) {
  const first = Math.max(0, Math.floor(-origin / pixelSize) - 1);
  const end = Math.min(imageSize, Math.ceil((canvasSize - origin) / pixelSize) + 1);
  return { first, count: end - first };
}

/**
 * The loop that runs for every pixel. It is a function of its own so that it is compiled within the first few rows.
 * @param {Uint16Array} codes
 * @param {number} firstCode
 * @param {Int32Array} pixels
 * @param {number} firstPixel
 * @param {number} count
 */
function colourRow(codes, firstCode, pixels, firstPixel, count) {
  for (let column = 0; column < count; column++) {
    pixels[firstPixel + column] = pixelOfCode[codes[firstCode + column]];
  }
}

/**
 * `putImageData` cannot scale or blend, so the pixels go through a canvas that can be drawn like a picture.
 * @param {number} width
 * @param {number} height
 */
function copyPixelsToScratch(width, height) {
  const { canvas } = scratch;
  if (canvas.width !== width || canvas.height !== height) {
    canvas.width = width;
    canvas.height = height;
  }
  const bytes = new Uint8ClampedArray(pixelBuffer.buffer, 0, width * height * 4);
  scratch.putImageData(new ImageData(bytes, width), 0, 0);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {CanvasImageSource} picture
 * @param {Placement} placement
 * @param {{width: number, height: number}} size
 */
export function paintPicture(context, picture, { x, y, across, down }, { width, height }) {
  context.imageSmoothingQuality = Math.min(across, down) < 0.75 ? "medium" : "low";
  context.drawImage(picture, x, y, width * across, height * down);
}

/**
 * Puts what is on the canvas through a window, each colour alike.
 * @param {CanvasRenderingContext2D} context
 * @param {Shader} shade
 */
function applyWindowToCanvas(context, shade) {
  const shades = Uint8ClampedArray.from({ length: 256 }, (_, value) => shade(value) * 255);
  // Reading a canvas back is slow, and the default window changes nothing.
  const changesNothing = shades.every((shaded, value) => shaded === value);
  if (changesNothing) return;

  const image = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const { data } = image;
  // This runs for every pixel of the canvas, so the three colours are written out.
  for (let red = 0; red < data.length; red += 4) {
    data[red] = shades[data[red]];
    data[red + 1] = shades[data[red + 1]];
    data[red + 2] = shades[data[red + 2]];
  }
  context.putImageData(image, 0, 0);
}

/**
 * Strokes the current path over a dark edge, so that it shows on bone as on air.
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 */
export function strokeWithEdge(context, colour) {
  context.strokeStyle = "#000";
  context.lineWidth = 4 * devicePixelRatio;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = 2 * devicePixelRatio;
  context.stroke();
}

/**
 * A label whose lower left corner is at (x, y), moved as far as it takes to stay on the canvas.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {string} colour
 */
export function paintLabel(context, text, x, y, colour) {
  const padding = 5 * devicePixelRatio;
  const baseline = 5.5 * devicePixelRatio;
  const height = 20 * devicePixelRatio;
  context.font = `600 ${13 * devicePixelRatio}px system-ui, sans-serif`;
  const width = context.measureText(text).width + 2 * padding;
  const left = clamp(x, 0, context.canvas.width - width);
  const bottom = clamp(y, height, context.canvas.height);
  context.fillStyle = "#000c";
  context.fillRect(left, bottom - height, width, height);
  context.fillStyle = colour;
  context.fillText(text, left + padding, bottom - baseline);
}
