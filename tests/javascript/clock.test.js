import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import { importModule } from "./fake-page.js";

const { Clock } = await importModule("clock.js");

let now = 0;
mock.method(performance, "now", () => now);
beforeEach(() => {
  now = 1000;
});

function runningClock(earlier = null) {
  const clock = new Clock(earlier);
  clock.start();
  return clock;
}

test("no time counts before the start or after the stop", () => {
  const clock = new Clock(null);
  now += 500;
  clock.start();
  now += 200;
  clock.stop();
  now += 900;
  assert.deepEqual(clock.totals(), { visible_ms: 200, hidden_ms: 0 });
});

test("starting a running clock loses no time", () => {
  const clock = runningClock();
  now += 200;
  clock.start();
  assert.equal(clock.totals().visible_ms, 200);
});

test("time out of sight is kept apart", () => {
  const clock = runningClock();
  now += 200;
  clock.setAway(true);
  now += 5000;
  assert.equal(clock.peekVisibleMs(), 200);
  clock.setAway(false);
  now += 100;
  assert.deepEqual(clock.totals(), { visible_ms: 300, hidden_ms: 5000 });
});

test("time from before a reload is added once", () => {
  const clock = runningClock({ visible_ms: 3000, hidden_ms: 40 });
  now += 200;
  clock.totals();
  assert.deepEqual(clock.totals(), { visible_ms: 3200, hidden_ms: 40 });
});

test("the clock stops at the key press, though the page handles it later", () => {
  const clock = runningClock();
  const keyPress = now + 200;
  now += 700;
  assert.equal(clock.peekVisibleMs(), 700);
  clock.stop(keyPress);
  assert.equal(clock.totals().visible_ms, 200);
});

test("a key press from before the start takes no time away", () => {
  const clock = runningClock();
  clock.stop(now - 50);
  assert.equal(clock.totals().visible_ms, 0);
});

test("fractions of a millisecond add up before they are rounded", () => {
  const clock = runningClock();
  for (let frame = 0; frame < 100; frame++) {
    now += 0.25;
    clock.totals();
  }
  assert.equal(clock.totals().visible_ms, 25);
});

test("an event is stamped with visible and hidden time together", () => {
  const clock = runningClock();
  now += 200;
  clock.setAway(true);
  now += 50;
  clock.log({ type: "visible" });
  assert.deepEqual(clock.events, [{ type: "visible", at_ms: 250 }]);
});

test("a list of events that grows too long ends in a note that it was cut", () => {
  const clock = runningClock();
  for (let count = 0; count < 2000; count++) clock.log({ type: "zoom" });
  assert.equal(clock.events.length, 1501);
  assert.equal(clock.events.at(-2).type, "zoom");
  assert.equal(clock.events.at(-1).type, "events_cut");
});
