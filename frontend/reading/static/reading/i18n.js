/** @type {Map<string, string>} The console shows the viewer without a catalogue, in English. */
const catalog = new Map(Object.entries(JSON.parse(document.getElementById("catalog")?.textContent ?? "{}")));
export const language = document.documentElement.lang;

/** For dates: the study's language, in the reader's own variety where they have one (en-US, en-GB). */
export const locale = navigator.languages.find((own) => own.split("-")[0] === language) ?? language;

/**
 * Translate, then fill `{name}` places.
 * @param {string} message
 * @param {Record<string, string | number>} values
 */
export function t(message, values = {}) {
  return (catalog.get(message) || message).replace(/\{(\w+)\}/g, (place, name) => String(values[name] ?? place));
}
