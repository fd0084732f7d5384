// The viewer: what the reading room needs to put images, series and clips in front of a reader. See docs/media.md.

export { capabilitiesOf } from "./capabilities.js";
export { Stage } from "./stage.js";
export { prefetch, release } from "./store.js";
