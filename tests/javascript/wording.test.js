import assert from "node:assert/strict";
import { test } from "node:test";
import { importModule, openPage } from "./fake-page.js";

openPage({ catalog: { "Case {number}": "Caso {number}" } });
const { t } = await importModule("i18n.js");
const { endingText } = await importModule("wording.js");

function ending(key, details = {}) {
  return { kind: "end", key, index: 5, html: "", completion: null, ...details };
}

test("a message is translated and filled in, and stays English without a translation", () => {
  assert.equal(t("Case {number}", { number: 0 }), "Caso 0");
  assert.equal(t("Sitting {number}", { number: 2 }), "Sitting 2");
});

test("a study's own words are not taken for placeholders", () => {
  assert.equal(t("{a} {b}", { a: "{b} $&", b: "x" }), "{b} $& x");
});

test("an ending says that answers are saved only where there are some", () => {
  assert.match(endingText(ending("closed"), false), /are saved/);
  assert.doesNotMatch(endingText(ending("closed", { index: 0 }), false), /are saved/);
  assert.match(endingText(ending("withdrawn", { index: 0 }), false), /have been erased/);
});

test("a study's own thanks replace the built-in text, unless an answer came too late", () => {
  const thanked = ending("finished", { html: "<p>Thanks</p>" });
  assert.equal(endingText(thanked, false), "");
  assert.match(endingText(thanked, true), /arrived too late.*The earlier ones are saved/);
});
