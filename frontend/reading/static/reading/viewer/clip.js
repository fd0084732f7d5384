// A clip. The browser decodes it in a hidden <video>, and its frames are painted like any image's.

import { download, PATIENCE_MS } from "./parts.js";
import { Plays } from "./plays.js";

/** @import { Plane, View } from "./types" */

export class Clip {
  /** The wanted frame, which a seek may still be on its way to. */
  index = 0;
  failure = "";
  onChange = () => {};
  /** @type {Record<string, Plane>} */
  curves = {};
  video = document.createElement("video");
  #decoded = 0;
  /** @type {number[]} When each frame is due, in seconds. */
  #times = [0];
  #closed = new AbortController();
  /** A play is granted by the server, and the reader may have paused or left by then. */
  #playWanted = false;
  #moved = false;
  #claiming = false;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.plays = view.max_plays ? new Plays(view.url, view.max_plays) : undefined;
    const { video } = this;
    Object.assign(video, { muted: true, playsInline: true, preload: "auto", disablePictureInPicture: true });
    video.setAttribute("aria-hidden", "true");
    for (const type of ["pause", "ended"]) this.#on(type, () => this.#countPlayed());
    addEventListener("pagehide", () => this.#countPlayed(), { signal: this.#closed.signal });
    document.addEventListener("visibilitychange", () => this.#recount(), { signal: this.#closed.signal });
    for (const type of ["play", "playing", "waiting", "pause", "ended"]) this.#on(type, () => this.onChange());
    this.#on("seeked", () => this.#arrive(this.playing ? this.#frameAt(video.currentTime) : this.index));
    this.#on("error", () => {
      this.failure = video.error?.message || "the browser cannot play the clip";
      video.pause();
      this.onChange();
    });
    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_, { mediaTime }) => {
      if (!video.seeking) this.#arrive(this.#frameAt(mediaTime));
      video.requestVideoFrameCallback(onFrame);
    };
    video.requestVideoFrameCallback(onFrame);
    this.ready = this.#open();
  }

  async #open() {
    const { view, plays } = this;
    const fetched = download(`${view.url}times.json`, this.#closed.signal);
    const [times] = await Promise.all([fetched, this.reload(), plays?.load()]);
    this.#times = JSON.parse(new TextDecoder().decode(times));
    if (plays?.underWay) this.#seek(this.#frameAt(plays.tally.seconds));
  }

  /**
   * Resolves once a frame can really be drawn. A browser that lacks the codec may report no error at all.
   * @returns {Promise<void>}
   */
  reload() {
    const { video, view } = this;
    const resumeAt = video.currentTime;
    video.src = view.url + view.manifest.video;
    video.currentTime = resumeAt || 1e-4; // iPadOS decodes nothing until asked for a time
    this.failure = "";
    return new Promise((resolve, reject) => {
      let deadline = performance.now() + PATIENCE_MS;
      const settled = new AbortController();
      const check = () => {
        if (document.hidden) deadline = performance.now() + PATIENCE_MS; // browsers put off loading there
        if (video.readyState >= video.HAVE_METADATA && !video.videoWidth) this.failure = "the clip has no picture";
        if (performance.now() > deadline) this.failure = "the clip stayed blank";
        if (this.failure || this.#closed.signal.aborted) reject(new Error(this.failure || "the clip was closed"));
        else if (this.#drawable()) resolve();
        else return;
        clearInterval(timer);
        settled.abort();
        this.onChange();
      };
      const timer = setInterval(check, 50);
      for (const type of ["loadeddata", "seeked", "error"]) video.addEventListener(type, check, settled);
    });
  }

  #drawable() {
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    if (!probe || this.video.readyState < this.video.HAVE_CURRENT_DATA) return false;
    probe.drawImage(this.video, 0, 0, 1, 1);
    return probe.getImageData(0, 0, 1, 1).data[3] > 0;
  }

  /**
   * @param {string} type
   * @param {() => unknown} listener
   */
  #on(type, listener) {
    this.video.addEventListener(type, listener, { signal: this.#closed.signal });
  }

  /** @param {number} seconds */
  #frameAt(seconds) {
    return Math.max(
      0,
      this.#times.findLastIndex((time) => time <= seconds + 5e-4),
    );
  }

  /** @param {number} index */
  #arrive(index) {
    this.index = this.#decoded = index;
    this.#moved ||= index > 0;
    this.onChange();
  }

  /** @param {number} index */
  #seek(index) {
    this.index = Math.max(0, Math.min(this.#times.length - 1, index));
    this.#moved ||= this.index > 0;
    // The middle of a frame's time is safe from rounding either way.
    const start = this.#times[this.index];
    this.video.currentTime = (start + (this.#times[this.index + 1] ?? start + 0.004)) / 2;
  }

  /** @param {number} index */
  frame(index) {
    const { video } = this;
    const drawable = !this.failure && !video.seeking && video.readyState >= video.HAVE_CURRENT_DATA;
    return drawable && index === this.#decoded ? video : undefined;
  }

  get playing() {
    return !this.video.paused && !this.video.ended;
  }

  get seconds() {
    return this.#times[this.index];
  }

  get speed() {
    return this.video.playbackRate;
  }

  set speed(speed) {
    if (!this.view.max_plays) this.video.playbackRate = this.video.defaultPlaybackRate = speed;
  }

  get playable() {
    return !this.plays || this.plays.left > 0 || this.plays.underWay;
  }

  /** Whether the reader has seen more than its first frame or, under a limit, one play to its end. */
  get seen() {
    return this.plays ? this.plays.seenThrough : this.playing || this.#moved || this.#times.length < 2;
  }

  /**
   * Seeking would undo a limit on plays.
   * @param {number} index
   */
  go(index) {
    if (this.view.max_plays) return;
    this.#seek(index);
    this.onChange();
  }

  play() {
    if (this.plays) this.#playCounted(this.plays);
    else this.#start(this.index >= this.#times.length - 1 ? 0 : this.index);
  }

  /** @param {Plays} plays */
  async #playCounted(plays) {
    this.#playWanted = true;
    if (!this.playable || this.#claiming) return;
    this.#claiming = true;
    try {
      if ((await plays.claim()) && this.#playWanted) this.#start(this.#frameAt(plays.tally.seconds));
    } catch (error) {
      this.failure = String(error);
    }
    this.#claiming = false;
    this.onChange();
  }

  /** @param {number} index */
  #start(index) {
    if (index !== this.index) this.#seek(index);
    // Refused where a browser wants a gesture first, and the button then still offers to play.
    this.video.play().catch(() => {});
  }

  #countPlayed() {
    this.plays?.advance(this.video.currentTime, this.video.ended);
  }

  /** The reader may have played it in another window meanwhile. A failure is made good by the next play. */
  async #recount() {
    if (document.hidden || !this.plays) return;
    await this.plays.load().catch(() => {});
    this.onChange();
  }

  pause() {
    this.#playWanted = false;
    this.video.pause();
  }

  /** @param {boolean} onStage */
  stage(onStage) {
    if (!onStage) this.pause();
  }

  close() {
    this.#closed.abort();
    this.video.removeAttribute("src");
    this.video.load(); // frees the decoder, of which a page may hold only so many
  }
}
