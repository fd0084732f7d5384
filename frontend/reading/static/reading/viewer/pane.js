// One view on the stage: how the reader has set it, and the canvas that shows it so.

import { el, say } from "../dom.js";
import { t } from "../i18n.js";
import { formatNumber } from "../numbers.js";
import { Camera } from "./camera.js";
import { Clip } from "./clip.js";
import { isPlane, paintPicture, paintPlane, retone } from "./paint.js";
import { paintRuler, reading } from "./ruler.js";
import { grey, presets, shader } from "./tone.js";
import { createTransport } from "./transport.js";
import { Usage } from "./usage.js";

/** @import { Frame, Voi } from "./types" */
/** @import { Layer } from "./layer.js" */
/** @import { Ruler } from "./ruler.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Medium } from "./store.js" */

/** @param {number} value */
export const rounded = (value) =>
  formatNumber(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export class Pane {
  /** @type {Layer[]} */
  layers = [];
  /** @type {Ruler | undefined} */
  ruler;
  inverted = false;
  /** Until it is drawn with all that the stage has given it. */
  behind = true;
  #frameRequest = 0;
  #drawn = 0;
  #pixelRatio = 0;
  #playing = false;
  #failed = false;

  /**
   * @param {Medium} medium
   * @param {Stage} stage
   */
  constructor(medium, stage) {
    const { label, manifest } = medium.view;
    this.medium = medium;
    this.manifest = manifest;
    this.stage = stage;
    this.presets = presets(manifest);
    this.voi = manifest.windows[0];
    this.usage = new Usage(medium.view, stage);
    this.canvas = el("canvas", { "aria-hidden": "true" });
    this.camera = new Camera(manifest, this.canvas);

    /** @param {string} place */
    const note = (place, text = "") => el("span", { class: `viewer-note viewer-${place}` }, text);
    this.notes = { slice: note("slice"), zoom: note("zoom"), window: note("window") };
    this.status = el("span", { class: "viewer-status", role: "status" });
    this.spoken = el("span", { class: "viewer-spoken", role: "status" });
    const sides = (manifest.sides ?? []).map((side, edge) => note(["left", "top", "right", "bottom"][edge], side));
    this.surface = el(
      "div",
      { class: "viewer-surface", tabindex: 0, role: "application", "aria-label": label || t("Image") },
      ...(medium instanceof Clip ? [medium.video] : []),
      ...[this.canvas, note("label", label), ...Object.values(this.notes), ...sides, this.status, this.spoken],
    );
    this.transport = manifest.count > 1 || (medium instanceof Clip && medium.plays) ? createTransport(this) : undefined;
    this.element = el("div", { class: "viewer-pane" }, this.surface, this.transport?.element);

    this.resizing = new ResizeObserver(() => this.#resize() && this.paint());
    this.resizing.observe(this.surface);
    this.canvas.addEventListener("contextrestored", () => this.invalidate());
    medium.onChange = () => this.#follow();
    medium.stage(true);
  }

  /** Its place among the presets, or -1. By identity, since two may be equal: a CT often opens in soft tissue. */
  get preset() {
    return this.presets.findIndex(({ voi }) => voi === this.voi);
  }

  /** Why the medium or a map over it has stopped loading, if so. */
  get failure() {
    return this.medium.failure || this.layers.map(({ medium }) => medium?.failure).find(Boolean) || "";
  }

  /**
   * Call after any change to how the view is set.
   * @param {string} [tool] what the reader used, for the record
   */
  invalidate(tool) {
    if (tool) this.usage.tools.add(tool);
    this.#frameRequest ||= requestAnimationFrame(() => this.paint());
  }

  /** @param {Voi} voi */
  setWindow(voi) {
    const whole = this.manifest.windows[this.manifest.windows.length - 1].width;
    const width = Math.max(voi.width, voi.shape === "linear" ? 1 : whole / 0x10000);
    this.voi = width === voi.width ? voi : { ...voi, width };
    this.invalidate("window");
  }

  /**
   * In fractions of the present width, so that a narrow window moves finely.
   * @param {number} wider
   * @param {number} higher
   */
  nudgeWindow(wider, higher) {
    const { centre, width, shape } = this.voi;
    this.setWindow({ centre: centre + higher * width, width: width * Math.exp(wider), shape });
  }

  reset() {
    this.camera.fit();
    Object.assign(this, { voi: this.manifest.windows[0], inverted: false, ruler: undefined });
    this.invalidate();
  }

  /** @param {number} index */
  go(index) {
    const { medium } = this;
    const from = medium.index;
    medium.go(index);
    if (medium instanceof Clip && medium.index !== from) this.usage.seek(from, medium.index);
  }

  /** @param {number} slices */
  step(slices) {
    if (this.medium instanceof Clip && this.medium.view.max_plays) return;
    if (this.medium.playing) this.medium.pause();
    this.go(this.medium.index + slices);
  }

  togglePlay() {
    const { medium } = this;
    if (medium instanceof Clip && medium.failure) medium.reload().catch(() => {});
    else if (medium.playing) medium.pause();
    else medium.play();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.medium.speed = speed;
    this.usage.note("speed", { speed });
  }

  /** Keeps the record in step with the medium, whoever or whatever moved it. */
  #follow() {
    const { medium, usage } = this;
    const clip = medium instanceof Clip ? medium : undefined;
    if (medium.playing !== this.#playing) {
      this.#playing = medium.playing;
      usage.note(medium.playing ? "play" : clip?.video.ended ? "clip_end" : "clip_pause", { frame: medium.index + 1 });
    }
    usage.played.run(medium.playing && (!clip || clip.video.readyState > clip.video.HAVE_CURRENT_DATA));
    this.invalidate();
  }

  /** Returns whether the canvas changed size, which wipes it. */
  #resize() {
    this.#pixelRatio = devicePixelRatio;
    const box = this.surface.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
    if (this.canvas.width === width && this.canvas.height === height) return false;
    Object.assign(this.canvas, { width, height });
    return true;
  }

  /** Until the wanted slice has loaded, the nearest on the way to it stands in, under its own number. */
  paint(measure = false) {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = 0;
    if (measure || this.#pixelRatio !== devicePixelRatio) this.#resize(); // as on moving to another monitor
    const { medium, canvas, usage } = this;
    for (const layer of this.layers) layer.follow(medium.index);
    /** @param {number} index */
    const complete = (index) => (this.layers.every((layer) => layer.isReady(index)) ? medium.frame(index) : undefined);
    let index = medium.index;
    while (index !== this.#drawn && !complete(index)) index += Math.sign(this.#drawn - index);
    const frame = complete(index);
    const context = canvas.width && canvas.height ? canvas.getContext("2d") : null;
    if (context && frame) this.#draw(context, frame, index);
    if (!context) for (const watch of [usage.shown, ...this.layers.map((layer) => layer.watch)]) watch.run(false);
    this.#explain(frame && index === medium.index ? undefined : this.failure);
    this.transport?.update();
    this.stage.refresh();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Frame} frame
   * @param {number} index
   */
  #draw(context, frame, index) {
    const { manifest, stage, ruler, voi } = this;
    const place = this.camera.placement;
    const upright = shader(voi, this.medium.curves);
    /** @type {typeof upright} */
    const shade = this.inverted === Boolean(manifest.inverted) ? upright : (value) => 1 - upright(value);
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    if (isPlane(frame)) {
      paintPlane(context, frame, place, (value) => grey(shade(value)));
    } else {
      // A transparent drawing is meant for paper: black lines would vanish in a dark room.
      context.fillStyle = "#fff";
      const [width, height] = [manifest.width * place.across, manifest.height * place.down].map(Math.round);
      if (frame instanceof ImageBitmap) context.fillRect(place.x, place.y, width, height);
      paintPicture(context, frame, place, manifest);
      retone(context, shade);
    }
    const { opacity } = stage.overlays;
    for (const layer of this.layers) layer.watch.run(layer.paint(context, place, manifest, index, opacity));
    const measured = ruler?.slice === index ? reading(ruler, manifest) : "";
    if (ruler && measured) paintRuler(context, ruler, place, measured);

    const numbers = { n: index + 1, total: manifest.count };
    const timed = manifest.kind === "clip" || manifest.fps;
    const slice = timed ? t("Frame {n} of {total}", numbers) : t("Slice {n} of {total}", numbers);
    const windowed = isPlane(frame) || voi !== manifest.windows[0];
    const window = t("W {width} L {level}", { width: rounded(voi.width), level: rounded(voi.centre) });
    say(this.notes.slice, manifest.count > 1 ? slice : "");
    say(this.notes.zoom, `${Math.round(this.camera.scale * 100)}%`);
    say(this.notes.window, [windowed && window, this.inverted && t("Inverted")].filter(Boolean).join(" · "));
    say(this.spoken, measured);
    this.#drawn = index;
    this.behind = false;
    this.usage.see(index);
  }

  /** @param {string | undefined} obstacle why the wanted slice is not shown: a failure, or "" while it loads */
  #explain(obstacle) {
    if (obstacle && !this.#failed) this.usage.note("media_failure", { reason: obstacle.slice(0, 200) });
    this.#failed = Boolean(obstacle);
    const failed =
      this.medium instanceof Clip
        ? t("The clip stopped loading. Press Play to try again.")
        : t("This slice could not be loaded. Trying again…");
    say(this.status, obstacle ? failed : obstacle === "" ? t("Loading…") : "");
  }

  destroy() {
    cancelAnimationFrame(this.#frameRequest);
    this.resizing.disconnect();
    this.element.remove();
    this.canvas.width = 0; // frees its memory now, not at some later collection
  }
}
