// A limit on plays. The server counts them, so that no reload, tab or other device gives any back.

import { TIMEOUT_MS } from "./parts.js";

/** @typedef {{play: number, ended: boolean, seconds: number}} Tally The last play begun, and how far it got. */

/**
 * @param {Tally} one
 * @param {Tally} other
 */
function isAhead(one, other) {
  if (one.play !== other.play) return one.play > other.play;
  if (one.ended !== other.ended) return one.ended;
  return one.seconds > other.seconds;
}

export class Plays {
  /** @type {Tally} */
  tally = { play: 0, ended: false, seconds: 0 };

  /**
   * @param {string} clipUrl
   * @param {number} limit
   */
  constructor(clipUrl, limit) {
    this.url = `${clipUrl}plays`;
    this.limit = limit;
  }

  get left() {
    return this.limit - this.tally.play;
  }

  /** A play that has begun may be paused and taken up again, also on another device. */
  get underWay() {
    return this.tally.play > 0 && !this.tally.ended;
  }

  get seenToEnd() {
    return this.tally.play > 1 || this.tally.ended;
  }

  load() {
    return this.#syncWithServer({ method: "GET" });
  }

  /** Asks to go on with the play under way, or to begin the next. False if another window has used it up. */
  async claim() {
    if (this.underWay) await this.#sendTally(this.tally);
    else await this.#sendTally({ play: this.tally.play + 1, ended: false, seconds: 0 });
    return this.underWay;
  }

  /**
   * A report that is lost is made good by the next one.
   * @param {number} seconds
   * @param {boolean} ended
   */
  reportProgress(seconds, ended) {
    const reached = { play: this.tally.play, ended, seconds };
    if (!this.underWay || !isAhead(reached, this.tally)) return;
    this.tally = reached;
    this.#sendTally(reached).catch(() => {});
  }

  /** @param {Tally} tally */
  #sendTally(tally) {
    // `keepalive` lets the request outlive a page that is closing.
    return this.#syncWithServer({ method: "POST", body: JSON.stringify(tally), keepalive: true });
  }

  /**
   * The server answers each request with its own tally, which is taken if it is ahead of ours.
   * @param {RequestInit} request
   */
  async #syncWithServer(request) {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(this.url, { ...request, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the plays could not be counted: status ${response.status}`);
    const serverTally = await response.json();
    if (isAhead(serverTally, this.tally)) this.tally = serverTally;
  }
}
