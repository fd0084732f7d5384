// What a reader did with one view, as events. Continuous things are summed, so that a step has tens of events at most.

import { Stopwatch } from "./stopwatch.js";

/** @import { Report, View } from "./types" */

/** A seek is over once the reader has not moved for this long. */
const SEEK_PAUSE_MS = 400;
/** The server keeps 2,000 characters of an event's detail. */
const FRAMES_PER_EVENT = 200;

export class Usage {
  /** The view's position on the stage, from 0. */
  position = 0;
  /** @type {Set<string>} The tools that the reader has used. */
  tools = new Set();
  /** @type {Set<number>} */
  #framesSeen = new Set();
  #frameOnScreen = 0;
  /** @type {number[]} The milliseconds for which each frame was on screen. */
  #frameTimes;
  /** @type {{from: number, to: number} | undefined} A seek that may not be over yet. */
  #openSeek;
  #seekTimer = 0;

  /**
   * @param {View} view
   * @param {{report: Report, now: () => number}} stage
   */
  constructor(view, { report, now }) {
    this.view = view;
    this.report = report;
    /** For how long the frame on screen has been there. */
    this.timeShown = new Stopwatch(now);
    this.timePlayed = new Stopwatch(now);
    this.#frameTimes = new Array(view.manifest.count).fill(0);
  }

  /**
   * @param {string} type
   * @param {Record<string, string | number>} details
   */
  record(type, details = {}) {
    // A seek that came before this event is reported before it.
    this.#closeSeek();
    this.report({ type, view: this.position, ...details });
  }

  /**
   * A drag of the slider, or a run of single frames, is one seek.
   * @param {number} from
   * @param {number} to
   */
  recordSeek(from, to) {
    if (this.#openSeek) this.#openSeek.to = to;
    else this.#openSeek = { from, to };
    clearTimeout(this.#seekTimer);
    this.#seekTimer = setTimeout(() => this.#closeSeek(), SEEK_PAUSE_MS);
  }

  #closeSeek() {
    if (!this.#openSeek) return;
    const { from, to } = this.#openSeek;
    this.#openSeek = undefined;
    this.record("seek", { from_frame: from + 1, frame: to + 1 });
  }

  /** @param {number} frame The one that has just been painted. */
  recordShown(frame) {
    if (frame !== this.#frameOnScreen) this.#creditFrameOnScreen();
    this.#frameOnScreen = frame;
    this.#framesSeen.add(frame);
    this.timeShown.setRunning(true);
  }

  #creditFrameOnScreen() {
    this.#frameTimes[this.#frameOnScreen] += this.timeShown.takeMs();
  }

  /** Reports the totals since the last call, and starts again from what is on screen. */
  flush() {
    if (this.#framesSeen.size === 0) return;
    const { label, manifest } = this.view;
    this.#creditFrameOnScreen();
    if (manifest.count > 1) this.#recordFrameTimes();
    this.record("viewed", {
      label,
      ms: this.#frameTimes.reduce((sum, ms) => sum + ms, 0),
      played_ms: this.timePlayed.takeMs(),
      frames: manifest.count,
      frames_seen: this.#framesSeen.size,
      tools: [...this.tools].sort().join(" "),
    });
    this.#framesSeen = new Set([this.#frameOnScreen]);
    this.tools.clear();
    this.#frameTimes.fill(0);
  }

  #recordFrameTimes() {
    for (let first = 0; first < this.#frameTimes.length; first += FRAMES_PER_EVENT) {
      const times = this.#frameTimes.slice(first, first + FRAMES_PER_EVENT);
      this.record("frame_times", { from_frame: first + 1, ms: times.join(" ") });
    }
  }
}
