/** @typedef {Node | string | null | undefined | false} Child */

/**
 * An element. Strings become text, never markup; empty children and attributes are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) node.setAttribute(name, value === true ? "" : String(value));
  }
  fill(node, ...children);
  return node;
}

/** @param {Element} node @param {Child[]} children */
export function fill(node, ...children) {
  node.replaceChildren(...children.flatMap((child) => child || []));
}

/** @param {string} id An element that the page's template holds. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string | undefined} html A study's text, which the server has made safe. */
export function prose(html) {
  if (!html) return null;
  const node = el("div", { class: "prose" });
  node.innerHTML = html;
  for (const link of node.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  return node;
}

/** @param {string} key A key cap. Screen readers get `aria-keyshortcuts` instead. */
export function keycap(key) {
  return el("kbd", { "aria-hidden": "true" }, key);
}

/** @param {Element} node @param {string} text The same text again would cost a layout, and be spoken twice. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
