// What a reader did with one view, as events. Continuous things are summed, so that a step has tens of them at most.

import { Stopwatch } from "./stopwatch.js";

/** @import { Report, View } from "./types" */

const SETTLE_MS = 400;
// The server keeps 2,000 characters of a detail.
const FRAMES_AN_EVENT = 200;

export class Usage {
  /** The view's place on the stage. */
  place = 0;
  /** @type {Set<number>} */
  seen = new Set();
  /** @type {Set<string>} */
  tools = new Set();
  /** @type {{from: number, to: number} | undefined} */
  #seek;
  #timer = 0;
  #onScreen = 0;
  /** @type {number[]} The milliseconds for which each frame was on screen. */
  #times;

  /**
   * @param {View} view
   * @param {{report: Report, now: () => number}} stage
   */
  constructor(view, { report, now }) {
    this.view = view;
    this.report = report;
    this.shown = new Stopwatch(now);
    this.played = new Stopwatch(now);
    this.#times = new Array(view.manifest.count).fill(0);
  }

  /**
   * @param {string} type
   * @param {Record<string, string | number>} details
   */
  note(type, details = {}) {
    this.#settle();
    this.report({ type, view: this.place, ...details });
  }

  /**
   * A drag of the slider, or a run of steps, is one seek.
   * @param {number} from
   * @param {number} to
   */
  seek(from, to) {
    this.#seek = { from: this.#seek?.from ?? from, to };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#settle(), SETTLE_MS);
  }

  #settle() {
    const seek = this.#seek;
    this.#seek = undefined;
    if (seek) this.note("seek", { from_frame: seek.from + 1, frame: seek.to + 1 });
  }

  /** @param {number} frame */
  see(frame) {
    if (frame !== this.#onScreen) this.#times[this.#onScreen] += this.shown.take();
    this.#onScreen = frame;
    this.seen.add(frame);
    this.shown.run(true);
  }

  /** Reports the totals since the last time, and starts again from what is on screen. */
  flush() {
    if (!this.seen.size) return;
    const { label, manifest } = this.view;
    const times = this.#times;
    times[this.#onScreen] += this.shown.take();
    for (let first = 0; times.length > 1 && first < times.length; first += FRAMES_AN_EVENT) {
      this.note("frame_times", { from_frame: first + 1, ms: times.slice(first, first + FRAMES_AN_EVENT).join(" ") });
    }
    this.note("viewed", {
      label,
      ms: times.reduce((sum, ms) => sum + ms, 0),
      played_ms: this.played.take(),
      frames: manifest.count,
      frames_seen: this.seen.size,
      tools: [...this.tools].sort().join(" "),
    });
    this.seen = new Set([this.#onScreen]);
    this.tools.clear();
    times.fill(0);
  }
}
