// Zoom and pan. Both are relative to the fitted image, so the view holds when the pane changes size.

import { clamp } from "./clamp.js";

/** @import { Manifest, Placement, Point } from "./types" */

// The reader can always zoom between these two, and further to reach the actual size or MAX_SCALE.
const MIN_ZOOM = 0.5;
const MAX_ZOOM = 4;
/** Screen pixels for one of the image's. */
const MAX_SCALE = 32;

export class Camera {
  /** 1 when the image just fits the canvas. */
  zoom = 1;
  /** The point at the middle of the canvas, in fractions of the image. */
  centre = { x: 0.5, y: 0.5 };

  /**
   * @param {Manifest} manifest
   * @param {HTMLCanvasElement} canvas
   */
  constructor({ width, height, aspect = 1 }, canvas) {
    this.image = { width, height, aspect };
    this.canvas = canvas;
  }

  /** The width of an image pixel on the canvas at zoom 1. It is 1 while the canvas has no size. */
  get #fittedPixelWidth() {
    const { width, height, aspect } = this.image;
    const toFitAcross = this.canvas.width / width;
    const toFitDown = this.canvas.height / (height * aspect);
    return Math.min(toFitAcross, toFitDown) || 1;
  }

  /** Screen pixels for one of the image's, along its finer side. */
  get scale() {
    return this.#fittedPixelWidth * this.zoom * Math.min(1, this.image.aspect);
  }

  /** @returns {Placement} */
  get placement() {
    const { canvas, centre, image } = this;
    const across = this.#fittedPixelWidth * this.zoom;
    const down = across * image.aspect;
    // The corner lies on a whole pixel, so that an image at its actual size is not blurred.
    const x = Math.round(canvas.width / 2 - centre.x * image.width * across);
    const y = Math.round(canvas.height / 2 - centre.y * image.height * down);
    return { x, y, across, down };
  }

  /** @returns {Point} */
  get canvasCentre() {
    return { x: this.canvas.width / 2, y: this.canvas.height / 2 };
  }

  /**
   * From canvas pixels to image pixels.
   * @param {Point} point
   */
  toImage(point) {
    const { x, y, across, down } = this.placement;
    return { x: (point.x - x) / across, y: (point.y - y) / down };
  }

  fit() {
    this.zoom = 1;
    this.centre = { x: 0.5, y: 0.5 };
  }

  /**
   * Moves the image by canvas pixels, but never off the middle of the canvas.
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    const { across, down } = this.placement;
    this.centre = {
      x: clamp(this.centre.x - x / across / this.image.width, 0, 1),
      y: clamp(this.centre.y - y / down / this.image.height, 0, 1),
    };
  }

  /**
   * @param {number} factor
   * @param {Point} [around] The point of the canvas that stays still. By default, its middle.
   */
  magnify(factor, around) {
    const actualSizeZoom = this.zoom / this.scale;
    const lowest = Math.min(MIN_ZOOM, actualSizeZoom);
    const highest = Math.max(MAX_ZOOM, actualSizeZoom * MAX_SCALE);
    const zoom = clamp(this.zoom * factor, lowest, highest);
    const shift = 1 - zoom / this.zoom;
    this.zoom = zoom;
    if (!around) return;
    const middle = this.canvasCentre;
    this.pan((around.x - middle.x) * shift, (around.y - middle.y) * shift);
  }
}
