/**
 * An element with `data-live` asks for its own page again through htmx. It is replaced only when it has changed, so that
 * focus and selection stay. Nothing is asked while the tab is hidden or the page's "Live" box is unticked.
 */

/** @type {Map<string, string>} The HTML of each live part as the server last sent it, by the part's id. */
const shownHtml = new Map();

/**
 * A part's HTML without its CSRF tokens, which differ in every response.
 * @param {Element | null} part
 */
function comparableHtml(part) {
  if (!part) return "";
  return part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
}

/**
 * @param {string} type
 * @param {(event: CustomEvent, part: HTMLElement) => void} listener
 */
function listenOnLiveParts(type, listener) {
  document.addEventListener(type, (event) => {
    const part = event.target;
    if (event instanceof CustomEvent && part instanceof HTMLElement && part.hasAttribute("data-live")) {
      listener(event, part);
    }
  });
}

/** @param {boolean} offline */
function showOfflineNotice(offline) {
  document.getElementById("offline")?.toggleAttribute("hidden", !offline);
}

/**
 * Reloads the whole page if it, or the part, no longer exists.
 * @param {CustomEvent} event
 * @param {HTMLElement} part
 */
function swapOnlyIfChanged(event, part) {
  const { xhr, serverResponse, shouldSwap } = event.detail;
  showOfflineNotice(xhr.status >= 500);
  if (xhr.status === 404) window.location.reload();
  if (!shouldSwap) return;

  const page = new DOMParser().parseFromString(serverResponse, "text/html");
  const freshHtml = comparableHtml(page.getElementById(part.id));
  if (!freshHtml) window.location.reload();
  event.detail.shouldSwap = freshHtml !== "" && freshHtml !== shownHtml.get(part.id);
  shownHtml.set(part.id, freshHtml);
}

for (const part of document.querySelectorAll("[data-live]")) {
  shownHtml.set(part.id, comparableHtml(part));
}

listenOnLiveParts("htmx:beforeRequest", (event) => {
  const switchedOff = document.querySelector("#live-switch:not(:checked)");
  if (document.hidden || switchedOff) event.preventDefault();
});
listenOnLiveParts("htmx:sendError", () => showOfflineNotice(true));
listenOnLiveParts("htmx:beforeSwap", swapOnlyIfChanged);
