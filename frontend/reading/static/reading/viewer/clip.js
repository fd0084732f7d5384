// A clip. The browser decodes it in a hidden <video>, and its frames are painted like any image's.

import { clamp } from "./clamp.js";
import { download, TIMEOUT_MS } from "./parts.js";
import { Plays } from "./plays.js";

/** @import { Plane, View } from "./types" */

const POLL_MS = 50;
/** Browsers round a frame's time, so it may be reported this much too early. */
const ROUNDING_SECONDS = 0.0005;
/** The last frame has no successor to give its duration, and this is safely shorter. */
const LAST_FRAME_SECONDS = 0.004;
/** iPadOS decodes nothing until it is asked for a time other than 0. */
const START_SECONDS = 0.0001;

export class Clip {
  /** The wanted frame. A seek may still be on its way there. */
  index = 0;
  /** Why the clip has stopped loading, or "". */
  failure = "";
  onChange = () => {};
  /** @type {Record<string, Plane>} A clip has no look-up tables. */
  curves = {};
  video = document.createElement("video");
  /** The frame that the video holds now. */
  #decodedIndex = 0;
  /** When each frame is due, in seconds. */
  #frameTimes = [0];
  #closed = new AbortController();
  #leftFirstFrame = false;
  /** The server grants a limited play, and the reader may have paused or left by the time it answers. */
  #playWanted = false;
  #claimingPlay = false;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    if (view.max_plays) this.plays = new Plays(view.url, view.max_plays);
    this.video.muted = true;
    this.video.playsInline = true;
    this.video.preload = "auto";
    this.video.disablePictureInPicture = true;
    this.video.setAttribute("aria-hidden", "true");
    this.#listenForPlayCounts();
    this.#listenToVideo();
    /** Resolves once the first frame can be drawn. */
    this.ready = this.#loadAll();
  }

  #listenForPlayCounts() {
    const untilClosed = { signal: this.#closed.signal };
    const reportProgress = () => this.plays?.reportProgress(this.video.currentTime, this.video.ended);
    this.video.addEventListener("pause", reportProgress, untilClosed);
    this.video.addEventListener("ended", reportProgress, untilClosed);
    window.addEventListener("pagehide", reportProgress, untilClosed);
    document.addEventListener("visibilitychange", () => this.#reloadPlays(), untilClosed);
  }

  #listenToVideo() {
    const { video } = this;
    const untilClosed = { signal: this.#closed.signal };
    for (const type of ["play", "playing", "waiting", "pause", "ended"]) {
      video.addEventListener(type, () => this.onChange(), untilClosed);
    }

    const onSeeked = () => {
      if (this.playing) this.#arriveAt(this.#indexAt(video.currentTime));
      else this.#arriveAt(this.index);
    };
    video.addEventListener("seeked", onSeeked, untilClosed);

    const onError = () => {
      this.failure = video.error?.message || "the browser cannot play the clip";
      video.pause();
      this.onChange();
    };
    video.addEventListener("error", onError, untilClosed);

    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_now, { mediaTime }) => {
      if (!video.seeking) this.#arriveAt(this.#indexAt(mediaTime));
      video.requestVideoFrameCallback(onFrame);
    };
    video.requestVideoFrameCallback(onFrame);
  }

  async #loadAll() {
    const { view, plays } = this;
    const timesPart = download(`${view.url}times.json`, this.#closed.signal);
    const [timesBytes] = await Promise.all([timesPart, this.reload(), plays?.load()]);
    this.#frameTimes = JSON.parse(new TextDecoder().decode(timesBytes));
    if (plays?.underWay) this.#seekTo(this.#indexAt(plays.tally.seconds));
  }

  /**
   * Loads the video, at the time where it was. Resolves once a frame can really be drawn: a browser that lacks the
   * codec may report no error at all.
   * @returns {Promise<void>}
   */
  reload() {
    const { video, view } = this;
    const resumeAt = video.currentTime || START_SECONDS;
    video.src = view.url + view.manifest.video;
    video.currentTime = resumeAt;
    this.failure = "";

    return new Promise((resolve, reject) => {
      let deadline = performance.now() + TIMEOUT_MS;
      const settled = new AbortController();
      const check = () => {
        // Browsers put off loading in a hidden tab.
        if (document.hidden) deadline = performance.now() + TIMEOUT_MS;
        if (video.readyState >= video.HAVE_METADATA && !video.videoWidth) this.failure = "the clip has no picture";
        if (performance.now() > deadline) this.failure = "the clip stayed blank";

        if (this.failure) reject(new Error(this.failure));
        else if (this.#closed.signal.aborted) reject(new Error("the clip was closed"));
        else if (drawsPixels(video)) resolve();
        else return;
        clearInterval(timer);
        settled.abort();
        this.onChange();
      };
      const timer = setInterval(check, POLL_MS);
      for (const type of ["loadeddata", "seeked", "error"]) {
        video.addEventListener(type, check, { signal: settled.signal });
      }
    });
  }

  get #lastIndex() {
    return this.#frameTimes.length - 1;
  }

  /** @param {number} seconds */
  #indexAt(seconds) {
    const index = this.#frameTimes.findLastIndex((time) => time <= seconds + ROUNDING_SECONDS);
    return Math.max(0, index);
  }

  /** @param {number} index The frame that the video now holds. */
  #arriveAt(index) {
    this.index = index;
    this.#decodedIndex = index;
    if (index > 0) this.#leftFirstFrame = true;
    this.onChange();
  }

  /** @param {number} index */
  #seekTo(index) {
    this.index = clamp(index, 0, this.#lastIndex);
    if (this.index > 0) this.#leftFirstFrame = true;
    const start = this.#frameTimes[this.index];
    const end = this.#frameTimes[this.index + 1] ?? start + LAST_FRAME_SECONDS;
    // The middle of a frame's time is safe from rounding either way.
    this.video.currentTime = (start + end) / 2;
  }

  /**
   * The video, if it can be drawn now and holds this frame.
   * @param {number} index
   */
  frame(index) {
    const { video } = this;
    if (this.failure || video.seeking || video.readyState < video.HAVE_CURRENT_DATA) return undefined;
    if (index !== this.#decodedIndex) return undefined;
    return video;
  }

  get playing() {
    return !this.video.paused && !this.video.ended;
  }

  /** Whether the video lacks the data to move on to its next frame. */
  get buffering() {
    return this.video.readyState <= this.video.HAVE_CURRENT_DATA;
  }

  /** The time of the wanted frame. */
  get seconds() {
    return this.#frameTimes[this.index];
  }

  get speed() {
    return this.video.playbackRate;
  }

  set speed(speed) {
    if (this.plays) return;
    this.video.defaultPlaybackRate = speed;
    this.video.playbackRate = speed;
  }

  get playable() {
    if (!this.plays) return true;
    return this.plays.left > 0 || this.plays.underWay;
  }

  /** Whether the reader has seen more than its first frame or, under a limit, one play to its end. */
  get seen() {
    if (this.plays) return this.plays.seenToEnd;
    return this.playing || this.#leftFirstFrame || this.#frameTimes.length < 2;
  }

  /** @param {number} index */
  goTo(index) {
    // Seeking would undo a limit on plays.
    if (this.plays) return;
    this.#seekTo(index);
    this.onChange();
  }

  play() {
    if (this.plays) this.#claimAndPlay(this.plays);
    else if (this.index >= this.#lastIndex) this.#playFrom(0);
    else this.#playFrom(this.index);
  }

  /** @param {Plays} plays */
  async #claimAndPlay(plays) {
    this.#playWanted = true;
    if (!this.playable || this.#claimingPlay) return;
    this.#claimingPlay = true;
    try {
      const granted = await plays.claim();
      if (granted && this.#playWanted) this.#playFrom(this.#indexAt(plays.tally.seconds));
    } catch (error) {
      this.failure = String(error);
    }
    this.#claimingPlay = false;
    this.onChange();
  }

  /** @param {number} index */
  #playFrom(index) {
    if (index !== this.index) this.#seekTo(index);
    // A browser that wants a gesture first refuses, and the button then still offers to play.
    this.video.play().catch(() => {});
  }

  /** The reader may have played it in another window meanwhile. If this fails, the next play brings the count. */
  async #reloadPlays() {
    if (document.hidden || !this.plays) return;
    await this.plays.load().catch(() => {});
    this.onChange();
  }

  pause() {
    this.#playWanted = false;
    this.video.pause();
  }

  /** @param {boolean} onStage */
  setOnStage(onStage) {
    if (!onStage) this.pause();
  }

  close() {
    this.#closed.abort();
    // Loading nothing frees the decoder. A page may hold only so many.
    this.video.removeAttribute("src");
    this.video.load();
  }
}

/**
 * Whether drawing the video puts anything on a canvas.
 * @param {HTMLVideoElement} video
 */
function drawsPixels(video) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context || video.readyState < video.HAVE_CURRENT_DATA) return false;
  context.drawImage(video, 0, 0, 1, 1);
  const alpha = context.getImageData(0, 0, 1, 1).data[3];
  return alpha > 0;
}
