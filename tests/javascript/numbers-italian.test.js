import assert from "node:assert/strict";
import { test } from "node:test";
import { importModule, openPage } from "./fake-page.js";
import { IN_ANY_LANGUAGE } from "./typed-numbers.js";

openPage({ language: "it" });
const { formatNumber, possibleNumbers } = await importModule("numbers.js");

for (const [text, meanings] of Object.entries(IN_ANY_LANGUAGE)) {
  test(`"${text}" means ${JSON.stringify(meanings)}`, () => {
    assert.deepEqual(possibleNumbers(text, "USD"), meanings);
  });
}

test("a point before three digits has two meanings, the Italian one first", () => {
  assert.deepEqual(possibleNumbers("1.250", ""), [1250, 1.25]);
});

test("a comma before three digits is a decimal sign, but is in doubt for money", () => {
  assert.deepEqual(possibleNumbers("1,250", "USD"), [1.25]);
  assert.deepEqual(possibleNumbers("$1,250", "USD"), [1.25, 1250]);
});

test("a number is written with a comma and without grouping", () => {
  assert.equal(formatNumber(1250000.5), "1250000,5");
});
