// What each kind of medium can do. Other code asks here, and never compares a manifest's `kind` itself.
// The server has a table of its own, in `studies/media/capabilities.py`.

/** @import { Manifest } from "./types" */
/** @import { Clip } from "./clip.js" */
/** @import { Medium } from "./store.js" */

/**
 * @typedef {object} Capabilities
 * @property {boolean} plays It is a video, which the browser decodes and `max_plays` can limit.
 * @property {boolean} hasStills Each slice is a part of its own, so it can be drawn over a view.
 * @property {boolean} scrolls The reader can drag through its slices.
 * @property {boolean} hasFrames It has slices or frames to move through, and is more than one picture.
 */

/** @type {Record<Manifest["kind"], Capabilities>} */
const CAPABILITIES_BY_KIND = {
  image: { plays: false, hasStills: true, scrolls: false, hasFrames: false },
  series: { plays: false, hasStills: true, scrolls: true, hasFrames: true },
  clip: { plays: true, hasStills: false, scrolls: false, hasFrames: true },
};

/** @param {Manifest} manifest */
export function capabilitiesOf(manifest) {
  return CAPABILITIES_BY_KIND[manifest.kind];
}

/**
 * Whether its frames follow each other in time: a video, or a series with a frame rate, such as an ultrasound loop.
 * @param {Manifest} manifest
 */
export function runsInTime(manifest) {
  return capabilitiesOf(manifest).plays || Boolean(manifest.fps);
}

/**
 * Whether a loaded medium has the members of one that plays, such as `video` and `plays`.
 * @param {Medium} medium
 * @returns {medium is Clip}
 */
export function hasVideo(medium) {
  return capabilitiesOf(medium.view.manifest).plays;
}
