import assert from "node:assert/strict";
import { test } from "node:test";
import { importModule, openPage } from "./fake-page.js";

openPage();
const { meetsCondition } = await importModule("questions/conditions.js");
const { assignKeys } = await importModule("questions/options.js");

function keysFor(labels, keys = "1234567890") {
  const options = labels.map((label) => ({ value: label, label }));
  return assignKeys(options, keys);
}

test("a question stays hidden until the one that it depends on is answered", () => {
  assert.equal(meetsCondition({ is: ["yes"] }, undefined), false);
  assert.equal(meetsCondition({ is_not: ["yes"] }, undefined), false);
});

test("a condition names a text, a number, or any entry of a list", () => {
  assert.equal(meetsCondition({ is: ["yes"] }, "yes"), true);
  assert.equal(meetsCondition({ is: ["yes"] }, "no"), false);
  assert.equal(meetsCondition({ is: ["0"] }, 0), true);
  assert.equal(meetsCondition({ is: ["mri"] }, ["ct", "mri"]), true);
  assert.equal(meetsCondition({ is_not: ["mri"] }, ["ct", "mri"]), false);
});

test("a list of objects is an answer other than uncertain", () => {
  assert.equal(meetsCondition({ is_not: ["uncertain"] }, [{ x: 1, y: 2 }]), true);
  assert.equal(meetsCondition({ is_not: ["uncertain"] }, "uncertain"), false);
});

test("options get their keys in order, while keys last", () => {
  assert.deepEqual(keysFor(["yes", "no", "maybe"], "12"), ["1", "2", undefined]);
});

test("a score is picked by its own digit", () => {
  assert.deepEqual(keysFor(["0", "1: mild", "2", "10"]), ["0", "1", "2", undefined]);
});

test("digits that are shared, or begin a longer number, are no keys", () => {
  assert.deepEqual(keysFor(["3", "4a", "4b"]), ["1", "2", "3"]);
  assert.deepEqual(keysFor(["2.5", "3,5", "40"]), ["1", "2", "3"]);
});

test("letter keys stay letters on a numbered scale", () => {
  assert.deepEqual(keysFor(["1", "2", "3"], "QWERT"), ["Q", "W", "E"]);
});
