/** @import {StepEvent, StepTime} from "./types.js" */

const MAX_EVENTS = 1500;

/** The time and events of one step. While it runs, each moment counts either as visible or as hidden. */
export class Clock {
  /** @type {StepEvent[]} */
  events = [];
  #visibleMs;
  #hiddenMs;
  #isAway = false;
  /** @type {number | null} The moment up to which the two sums go. Null while the clock is stopped. */
  #countedUntil = null;

  /** @param {StepTime | null} earlier Time spent on this step before a reload. */
  constructor(earlier) {
    this.#visibleMs = earlier?.visible_ms ?? 0;
    this.#hiddenMs = earlier?.hidden_ms ?? 0;
  }

  start() {
    this.#countedUntil ??= performance.now();
  }

  /** @param {number} moment That of the key press or click itself, which a busy page handles later. */
  stop(moment = performance.now()) {
    this.#countUntil(moment);
    this.#countedUntil = null;
  }

  /** @param {boolean} isAway Whether the case is out of sight: the tab is hidden, or a dialog covers it. */
  setAway(isAway) {
    this.#countUntil(performance.now());
    this.#isAway = isAway;
  }

  /**
   * The two sums at this moment. `stop` cannot go back to before it afterwards.
   * @param {number} moment
   * @returns {StepTime}
   */
  totals(moment = performance.now()) {
    this.#countUntil(moment);
    return { visible_ms: Math.round(this.#visibleMs), hidden_ms: Math.round(this.#hiddenMs) };
  }

  /** The visible time so far. Unlike `totals`, it leaves `stop` free to go back to the moment of a key press. */
  peekVisibleMs() {
    if (this.#countedUntil === null || this.#isAway) return this.#visibleMs;
    return this.#visibleMs + (performance.now() - this.#countedUntil);
  }

  /** Visible and hidden time together, which is the time stamp of an event that happens now. */
  elapsedMs() {
    const { visible_ms, hidden_ms } = this.totals();
    return visible_ms + hidden_ms;
  }

  /**
   * Keeps an event with its time. Past the limit, one last event says that the list was cut.
   * @param {StepEvent} event
   */
  log(event) {
    if (this.events.length < MAX_EVENTS) {
      this.events.push({ ...event, at_ms: this.elapsedMs() });
    } else if (this.events.length === MAX_EVENTS) {
      this.events.push({ type: "events_cut", at_ms: this.elapsedMs() });
    }
  }

  /** @param {number} moment */
  #countUntil(moment) {
    if (this.#countedUntil === null || moment < this.#countedUntil) return;
    const passedMs = moment - this.#countedUntil;
    if (this.#isAway) {
      this.#hiddenMs += passedMs;
    } else {
      this.#visibleMs += passedMs;
    }
    this.#countedUntil = moment;
  }
}
