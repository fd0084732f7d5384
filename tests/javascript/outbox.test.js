import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { setImmediate as nextTick } from "node:timers/promises";
import { FakeStorage, importModule, openPage, SwitchedOffStorage, setGlobal, TOKEN } from "./fake-page.js";

const page = openPage();
const { deliverAnswer, lastAnswerCameTooLate, unsentAnswer } = await importModule("outbox.js");
const { readerStorage } = await importModule("storage.js");

const NEXT_SCREEN = { kind: "read", index: 4 };

let sent;
let respond;

function jsonReply(body, status = 200) {
  return () => Response.json(body, { status });
}

function dropConnection() {
  throw new TypeError("Failed to fetch");
}

function answerAt(index, value) {
  return { index, version: 1, values: { answer: value }, visible_ms: 900, hidden_ms: 0, events: [] };
}

/** Lets the outbox get as far as its next wait. Reading a reply's body takes a few ticks. */
async function settle() {
  for (let tick = 0; tick < 20; tick++) await nextTick();
}

function reconnect() {
  respond = jsonReply(NEXT_SCREEN);
  page.goOnline();
}

beforeEach(() => {
  sent = [];
  respond = jsonReply(NEXT_SCREEN);
  setGlobal("localStorage", new FakeStorage());
  setGlobal("fetch", async (_, { body }) => {
    sent.push(JSON.parse(body));
    return respond();
  });
});

test("an answer is on the device before it is sent, and leaves it with the reply", async () => {
  const answer = answerAt(3, "yes");
  let keptWhileSending;
  respond = () => {
    keptWhileSending = unsentAnswer();
    return Response.json(NEXT_SCREEN);
  };
  assert.deepEqual(await deliverAnswer(answer), { screen: NEXT_SCREEN });
  assert.deepEqual(keptWhileSending, answer);
  assert.equal(unsentAnswer(), null);
});

const FAILURES = {
  "a dropped connection": dropConnection,
  "a Wi-Fi sign-in page": () => new Response("<p>Sign in"),
  "a database that is down": jsonReply({ code: "unavailable" }, 503),
  "the limit on requests": jsonReply({ code: "too_many" }, 429),
};
for (const [name, failure] of Object.entries(FAILURES)) {
  test(`after ${name}, the same answer is sent again`, async () => {
    const answer = answerAt(3, "yes");
    respond = failure;
    const delivery = deliverAnswer(answer);
    await settle();
    assert.match(page.notice.textContent, /kept on this device/);
    assert.deepEqual(unsentAnswer(), answer);
    assert.ok(!JSON.stringify([...localStorage.items]).includes(TOKEN));

    reconnect();
    assert.deepEqual(await delivery, { screen: NEXT_SCREEN });
    assert.deepEqual(sent.at(-1), answer);
    assert.equal(page.notice.textContent, "");
  });
}

for (const value of [0, false, "è\n", [3, 1, 1, 0.1], { y: 2, x: 1 }, [{ x: 0.25, label: "a" }]]) {
  test(`the value ${JSON.stringify(value)} is sent unchanged after a reload`, async () => {
    readerStorage.set("unsent", answerAt(3, value));
    const reply = await deliverAnswer(answerAt(3, value));
    assert.deepEqual(sent, [answerAt(3, value)]);
    assert.equal(reply.code, undefined);
  });
}

test("without storage, the reader is told to keep the page open, and the answer still goes", async () => {
  setGlobal("localStorage", new SwitchedOffStorage());
  respond = dropConnection;
  const delivery = deliverAnswer(answerAt(3, "yes"));
  await settle();
  assert.match(page.notice.textContent, /Keep this page open/);
  reconnect();
  assert.deepEqual(await delivery, { screen: NEXT_SCREEN });
});

for (const waiting of [answerAt(3, "no"), answerAt(4, "yes")]) {
  test(`another tab's waiting answer to step ${waiting.index} stands against one to step 3`, async () => {
    readerStorage.set("unsent", waiting);
    const reply = await deliverAnswer(answerAt(3, "yes"));
    assert.deepEqual(sent, [waiting]);
    assert.equal(reply.code, "answered");
  });
}

test("a waiting answer to an earlier step gives way", async () => {
  readerStorage.set("unsent", answerAt(2, "no"));
  await deliverAnswer(answerAt(3, "yes"));
  assert.deepEqual(sent, [answerAt(3, "yes")]);
});

test("a reply leaves alone a later answer that another tab has stored meanwhile", async () => {
  respond = () => {
    readerStorage.set("unsent", answerAt(4, "no"));
    return Response.json(NEXT_SCREEN);
  };
  await deliverAnswer(answerAt(3, "yes"));
  assert.deepEqual(unsentAnswer(), answerAt(4, "no"));
});

test("refused values are not sent again", async () => {
  respond = jsonReply({ code: "invalid", errors: { answer: "not_an_option" } }, 400);
  const reply = await deliverAnswer(answerAt(3, "maybe"));
  assert.deepEqual(reply.errors, { answer: "not_an_option" });
  assert.equal(reply.screen, undefined);
  assert.equal(unsentAnswer(), null);
});

test("an answer that arrives after the closing is remembered as too late", async () => {
  const ending = { kind: "end", index: 3 };
  assert.equal(lastAnswerCameTooLate(ending), false);
  respond = jsonReply({ code: "closed", step: ending }, 409);
  const reply = await deliverAnswer(answerAt(3, "yes"));
  assert.deepEqual(reply.screen, ending);
  assert.equal(lastAnswerCameTooLate(ending), true);
});
