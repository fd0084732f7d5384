/** Adds up the time for which it runs, on a clock that may stand still or be replaced. */
export class Stopwatch {
  #total = 0;
  /** @type {number | undefined} */
  #since;

  /** @param {() => number} now */
  constructor(now) {
    this.now = now;
  }

  /** @param {boolean} running */
  run(running) {
    const now = this.now();
    this.#total += Math.max(0, now - (this.#since ?? now));
    this.#since = running ? now : undefined;
  }

  /** The milliseconds since the last reading. */
  take() {
    this.run(this.#since !== undefined);
    const total = this.#total;
    this.#total = 0;
    return Math.round(total);
  }
}
