// A limit on plays. The server counts them, so that no reload, tab or other device gives any back.

import { PATIENCE_MS } from "./parts.js";

/** @typedef {{play: number, ended: boolean, seconds: number}} Tally The last play begun, and how far it got. */

/** @param {Tally} one @param {Tally} other */
const isAhead = (one, other) =>
  (one.play - other.play || Number(one.ended) - Number(other.ended) || one.seconds - other.seconds) > 0;

export class Plays {
  /** @type {Tally} */
  tally = { play: 0, ended: false, seconds: 0 };

  /** @param {string} url The clip's. @param {number} limit */
  constructor(url, limit) {
    this.url = `${url}plays`;
    this.limit = limit;
  }

  get left() {
    return this.limit - this.tally.play;
  }

  /** A play that has begun may be paused and taken up again, also on another device. */
  get underWay() {
    return this.tally.play > 0 && !this.tally.ended;
  }

  get seenThrough() {
    return this.tally.play > 1 || this.tally.ended;
  }

  load() {
    return this.#exchange();
  }

  /** Asks to go on with the play under way, or to begin the next. False where another window has used it up. */
  async claim() {
    await this.#exchange(this.underWay ? this.tally : { play: this.tally.play + 1, ended: false, seconds: 0 });
    return this.underWay;
  }

  /** A report that is lost is made good by the next one. @param {number} seconds @param {boolean} ended */
  advance(seconds, ended) {
    const reached = { play: this.tally.play, ended, seconds };
    if (!this.underWay || !isAhead(reached, this.tally)) return;
    this.tally = reached;
    this.#exchange(reached).catch(() => {});
  }

  /** @param {Tally} [report] */
  async #exchange(report) {
    const sending = report && { method: "POST", body: JSON.stringify(report), keepalive: true };
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(this.url, { ...sending, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) throw new Error(`the plays could not be counted: status ${response.status}`);
    const counted = await response.json();
    if (isAhead(counted, this.tally)) this.tally = counted;
  }
}
