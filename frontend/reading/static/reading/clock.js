/** @import {Happening} from "./types.js" */

const MOST_EVENTS = 1500;

/** The time and events of one step. Each moment goes to one of two sums, visible or hidden, or to neither. */
export class Clock {
  /** @type {Happening[]} */
  events = [];
  #away = false;
  /** @type {number | null} */
  #since = null;

  /** @param {{visible_ms: number, hidden_ms: number} | null} earlier Time spent on this step before a reload. */
  constructor(earlier) {
    this.visible = earlier?.visible_ms ?? 0;
    this.hidden = earlier?.hidden_ms ?? 0;
  }

  /** @param {number} now */
  #settle(now) {
    if (this.#since === null || now < this.#since) return;
    this[this.#away ? "hidden" : "visible"] += now - this.#since;
    this.#since = now;
  }

  start() {
    this.#since ??= performance.now();
  }

  /** @param {number} at The key press or click itself, which a busy page handles later. */
  stop(at = performance.now()) {
    this.#settle(at);
    this.#since = null;
  }

  /** @param {boolean} away Whether the case is out of sight: the tab is hidden, or a dialog covers it. */
  setAway(away) {
    this.#settle(performance.now());
    this.#away = away;
  }

  /** @param {number} at */
  read(at = performance.now()) {
    this.#settle(at);
    return { visible_ms: Math.round(this.visible), hidden_ms: Math.round(this.hidden) };
  }

  /** The visible time so far. Unlike `read`, it leaves `stop` free to go back to the moment of a key press. */
  get seen() {
    return this.visible + (this.#since === null || this.#away ? 0 : performance.now() - this.#since);
  }

  /** Where an event that happens now lies: visible and hidden time together. */
  get place() {
    const { visible_ms, hidden_ms } = this.read();
    return visible_ms + hidden_ms;
  }

  /** @param {Happening} event */
  log(event) {
    if (this.events.length > MOST_EVENTS) return;
    const kept = this.events.length < MOST_EVENTS ? event : { type: "events_cut" };
    this.events.push({ ...kept, at_ms: this.place });
  }
}
