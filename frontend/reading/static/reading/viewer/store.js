// The media in memory, by address. The browser never caches their responses, so this is what fetching ahead fills.

import { capabilitiesOf } from "./capabilities.js";
import { Clip } from "./clip.js";
import { Stills } from "./stills.js";

/** @import { View } from "./types" */
/** @typedef {Stills | Clip} Medium */

/** @type {Map<string, Medium>} */
const mediaByUrl = new Map();
/** @type {Set<Medium>} The media that a stage is using. `release` leaves them alone. */
const held = new Set();

/**
 * The medium of a view. It starts to load if it is not in memory yet.
 * @param {View} view
 */
function openMedium(view) {
  const known = mediaByUrl.get(view.url);
  if (known) return known;
  const medium = capabilitiesOf(view.manifest).plays ? new Clip(view) : new Stills(view);
  mediaByUrl.set(view.url, medium);
  // After a failure, the next attempt starts afresh.
  medium.ready.catch(() => forgetMedium(medium));
  return medium;
}

/** @param {Medium} medium */
function forgetMedium(medium) {
  const { url } = medium.view;
  if (mediaByUrl.get(url) === medium) mediaByUrl.delete(url);
  medium.close();
}

/**
 * Resolves to a medium that is ready for the stage. It stays in memory until `letGo`.
 * @param {View} view
 */
async function holdMedium(view) {
  // A fetch that began ahead, perhaps while the network was down, gets a second chance if it fails.
  const fetchedAhead = mediaByUrl.get(view.url);
  if (fetchedAhead) {
    held.add(fetchedAhead);
    await fetchedAhead.ready.catch(() => held.delete(fetchedAhead));
  }

  const medium = openMedium(view);
  held.add(medium);
  try {
    await medium.ready;
  } catch (error) {
    held.delete(medium);
    throw error;
  }
  return medium;
}

/**
 * Holds all of the media. If one fails to load, holds none and rejects.
 * @param {View[]} views
 */
export async function holdAll(views) {
  const results = await Promise.allSettled(views.map(holdMedium));
  const loaded = results.filter((result) => result.status === "fulfilled");
  const media = loaded.map((result) => result.value);
  const failure = results.find((result) => result.status === "rejected");
  if (failure) {
    for (const medium of media) letGo(medium);
    throw failure.reason;
  }
  return media;
}

/**
 * Call when a medium leaves the stage.
 * @param {Medium} medium
 */
export function letGo(medium) {
  held.delete(medium);
  medium.onChange = () => {};
  medium.setOnStage(false);
  if (medium.failure) forgetMedium(medium);
}

/**
 * Starts to fetch and unpack. Never rejects: a failure counts only when the views are shown.
 * @param {View[]} views
 */
export async function prefetch(views) {
  const media = views.map(openMedium);
  await Promise.allSettled(media.map((medium) => medium.ready));
}

/**
 * Frees every medium that is neither among `keep` nor on a stage.
 * @param {View[]} keep
 */
export function release(keep = []) {
  const keptUrls = new Set(keep.map((view) => view.url));
  for (const [url, medium] of mediaByUrl) {
    if (!held.has(medium) && !keptUrls.has(url)) forgetMedium(medium);
  }
}
