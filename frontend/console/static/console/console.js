/** What every page of the console does: menus, copy buttons, confirmations, and parts that keep themselves up to date. */

import "./live.js";

const COPIED_MS = 1500;
/** A form that ends in a download stays on the page, so it can be sent again after this long. */
const DOUBLE_CLICK_MS = 1500;

/** @type {WeakMap<Element, number>} When each button, or form without one, was last used. */
const submittedAt = new WeakMap();

/**
 * Has screen readers say the text.
 * @param {string} text
 */
function announce(text) {
  const announcer = document.getElementById("announcer");
  if (announcer) announcer.textContent = text;
}

/** @param {Element} clicked */
function closeOtherMenus(clicked) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(clicked)) menu.removeAttribute("open");
  }
}

/** @param {HTMLElement} button Its `data-copy` holds the text. */
async function copyToClipboard(button) {
  const text = button.dataset.copy ?? "";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // The clipboard needs HTTPS or loopback, which a server on a ward's own network may not have.
    window.prompt("Copy this:", text);
    return;
  }
  // The label is saved only once, since at a quick second click it would read "Copied".
  button.dataset.label ??= button.textContent ?? "";
  button.textContent = "Copied";
  announce("Copied");
  setTimeout(() => {
    button.textContent = button.dataset.label ?? "";
    announce("");
  }, COPIED_MS);
}

/** @param {Element} button */
function wasJustSubmitted(button) {
  const time = submittedAt.get(button);
  return time !== undefined && performance.now() - time < DOUBLE_CLICK_MS;
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  closeOtherMenus(target);
  const copyButton = target.closest("[data-copy]");
  if (copyButton instanceof HTMLElement) copyToClipboard(copyButton);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || event.defaultPrevented) return;
  const button = event.submitter ?? form;
  // A double click must not invite or report twice.
  if (wasJustSubmitted(button)) {
    event.preventDefault();
    return;
  }
  const question = button.dataset.confirm ?? form.dataset.confirm;
  if (question && !window.confirm(question)) {
    event.preventDefault();
    return;
  }
  submittedAt.set(button, performance.now());
});
