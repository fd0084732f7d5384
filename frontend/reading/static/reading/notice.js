// The line for notices under the header.
import { byId, setText } from "./dom.js";

const NOTICE_MS = 20_000;

let clearTimer = 0;

/**
 * Tells of something that has happened. The notice goes away by itself.
 * @param {string} text
 */
export function showNotice(text) {
  showLastingNotice(text);
  clearTimer = setTimeout(clearNotice, NOTICE_MS);
}

/**
 * Tells of a state, such as a lost connection. The notice stays until it is cleared or replaced.
 * @param {string} text
 */
export function showLastingNotice(text) {
  clearTimeout(clearTimer);
  setText(byId("notice"), text);
}

export function clearNotice() {
  showLastingNotice("");
}
