// The study's language, and the translation of the room's own words into it.

/** @returns {Map<string, string>} */
function readCatalog() {
  const json = document.getElementById("catalog")?.textContent;
  // The console shows the viewer without a catalogue, in English.
  if (!json) return new Map();
  return new Map(Object.entries(JSON.parse(json)));
}

const catalog = readCatalog();

export const language = document.documentElement.lang;

/** For dates: the study's language, in the reader's own variety where they have one, such as en-US or en-GB. */
export const locale = navigator.languages.find((tag) => tag.split("-")[0] === language) ?? language;

/**
 * Translates a message, then fills in each `{name}` from the values.
 * @param {string} message
 * @param {Record<string, string | number>} values
 */
export function t(message, values = {}) {
  const translated = catalog.get(message) || message;
  return translated.replace(/\{(\w+)\}/g, (placeholder, name) => String(values[name] ?? placeholder));
}
