import assert from "node:assert/strict";
import { test } from "node:test";
import { importModule, openPage } from "./fake-page.js";
import { IN_ANY_LANGUAGE } from "./typed-numbers.js";

openPage({ language: "en" });
const { formatNumber, possibleNumbers } = await importModule("numbers.js");

for (const [text, meanings] of Object.entries(IN_ANY_LANGUAGE)) {
  test(`"${text}" means ${JSON.stringify(meanings)}`, () => {
    assert.deepEqual(possibleNumbers(text, "USD"), meanings);
  });
}

test("a point before three digits has two meanings, the English one first", () => {
  assert.deepEqual(possibleNumbers("1.250", ""), [1.25, 1250]);
});

test("a comma before three digits is in doubt only for a reader who writes decimals with it", (context) => {
  assert.deepEqual(possibleNumbers("1,250", ""), [1250]);
  navigator.language = "de-DE";
  context.after(() => {
    navigator.language = "en-GB";
  });
  assert.deepEqual(possibleNumbers("1,250", ""), [1250, 1.25]);
});

test("only the question's own unit may stand beside a number", () => {
  assert.deepEqual(possibleNumbers("12 CM", "cm"), [12]);
  assert.deepEqual(possibleNumbers("12 mm", "cm"), []);
  assert.deepEqual(possibleNumbers("€12", "EUR/month"), [12]);
  assert.deepEqual(possibleNumbers("$12", "EUR/month"), []);
});

test("a number is written without grouping or rounding errors", () => {
  assert.equal(formatNumber(1250000.5), "1250000.5");
  assert.equal(formatNumber(0.1 + 0.2), "0.3");
  assert.equal(formatNumber(1.375, { maximumFractionDigits: 1 }), "1.4");
});

test("what the room writes, it reads as the same number", () => {
  for (const number of [0, -3, 0.125, 1.375, 1250, 123456.789]) {
    assert.equal(possibleNumbers(formatNumber(number), "")[0], number);
  }
});

test("a unit can be typed without its raised digit, and no other unit is taken", () => {
  assert.deepEqual(possibleNumbers("12.25 cm2", "cm²"), [12.25]);
  assert.deepEqual(possibleNumbers("12.25 cm3", "cm²"), []);
});
