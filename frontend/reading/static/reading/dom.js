// Small helpers for building and changing the page.

/** @typedef {Node | string | null | undefined | false} Child An empty child is left out. */

/**
 * Makes an element. Strings become text, never markup. Empty children and attributes are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) {
      node.setAttribute(name, "");
    } else if (value || value === 0) {
      node.setAttribute(name, String(value));
    }
  }
  setChildren(node, ...children);
  return node;
}

/**
 * Replaces all that a node holds.
 * @param {Element} node
 * @param {Child[]} children
 */
export function setChildren(node, ...children) {
  const present = [];
  for (const child of children) {
    if (child) present.push(child);
  }
  node.replaceChildren(...present);
}

/**
 * Sets a node's text, unless it has that text already: that would cost a layout, and be spoken twice.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * An element that the page's template holds.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A block with a study's text, or null if there is none. Its links open in a new tab.
 * @param {string | undefined} html The server has made it safe.
 */
export function prose(html) {
  if (!html) return null;
  const node = el("div", { class: "prose" });
  node.innerHTML = html;
  for (const link of node.querySelectorAll("a")) {
    link.target = "_blank";
    link.rel = "noreferrer";
  }
  return node;
}

/**
 * The picture of a key. Screen readers get `aria-keyshortcuts` instead.
 * @param {string} key
 */
export function keycap(key) {
  return el("kbd", { "aria-hidden": "true" }, key);
}
