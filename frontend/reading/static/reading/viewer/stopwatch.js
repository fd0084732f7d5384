/** Adds up the time for which it runs, on a clock that may stand still or be replaced. */
export class Stopwatch {
  #total = 0;
  /** @type {number | undefined} Undefined while it is stopped. */
  #startedAt;

  /** @param {() => number} now */
  constructor(now) {
    this.now = now;
  }

  /** @param {boolean} running */
  setRunning(running) {
    const now = this.now();
    // A clock that was replaced may have gone back.
    if (this.#startedAt !== undefined) this.#total += Math.max(0, now - this.#startedAt);
    this.#startedAt = running ? now : undefined;
  }

  /** Returns the milliseconds since the last call, and starts again from 0. It keeps running if it was. */
  takeMs() {
    this.setRunning(this.#startedAt !== undefined);
    const total = this.#total;
    this.#total = 0;
    return Math.round(total);
  }
}
