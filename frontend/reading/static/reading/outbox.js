// An answer is written to the device before it is sent, and stays there until the server has replied.
/** @import {AnswerReply} from "./api.js" */
/** @import {Screen} from "./screen" */
/** @import {Answer} from "./types.js" */
import { keepTrying, sendAnswer } from "./api.js";
import { t } from "./i18n.js";
import { clearNotice, showLastingNotice } from "./notice.js";
import { readerStorage } from "./storage.js";

const SLOW_REPLY_MS = 1500;

/** @returns {Answer | null} */
export function unsentAnswer() {
  return readerStorage.get("unsent");
}

/**
 * Whether the last answer that was confirmed here arrived after the study had closed.
 * @param {Screen} ending
 */
export function lastAnswerCameTooLate(ending) {
  return readerStorage.get("refused") === ending.index;
}

export function emptyOutbox() {
  readerStorage.remove("unsent");
  readerStorage.remove("refused");
}

/**
 * Another tab may have confirmed this step, or a later one, while offline. The first answer is final, so that one goes.
 * @param {Answer} confirmed
 */
function answerToSend(confirmed) {
  const waiting = unsentAnswer();
  if (waiting && waiting.index >= confirmed.index) return waiting;
  return confirmed;
}

/**
 * @param {Answer} first
 * @param {Answer} second
 */
function isSameAnswer(first, second) {
  return first.index === second.index && JSON.stringify(first.values) === JSON.stringify(second.values);
}

/** @param {boolean} isKeptOnDevice */
function offlineText(isKeptOnDevice) {
  if (isKeptOnDevice) {
    return t("No connection. Your answer is kept on this device and will be sent as soon as the connection is back.");
  }
  return t("No connection. Keep this page open: your answer will be sent as soon as the connection is back.");
}

/**
 * @param {Answer} answer
 * @param {boolean} isKeptOnDevice
 */
async function sendUntilReplied(answer, isKeptOnDevice) {
  const slowTimer = setTimeout(() => showLastingNotice(t("Saving your answer…")), SLOW_REPLY_MS);
  function onFailure() {
    clearTimeout(slowTimer);
    showLastingNotice(offlineText(isKeptOnDevice));
  }
  const reply = await keepTrying(() => sendAnswer(answer), onFailure);
  clearTimeout(slowTimer);
  clearNotice();
  return reply;
}

/**
 * Sends an answer until the server replies. Sending twice is harmless: the server stores a step's answer once.
 * @param {Answer} confirmed
 * @returns {Promise<AnswerReply>}
 */
export async function deliverAnswer(confirmed) {
  const answer = answerToSend(confirmed);
  const isKeptOnDevice = readerStorage.set("unsent", answer);
  const reply = await sendUntilReplied(answer, isKeptOnDevice);

  // Meanwhile another tab may have put a later answer there, which must stay.
  if (unsentAnswer()?.index === answer.index) readerStorage.remove("unsent");
  if (reply.code === "closed") {
    readerStorage.set("refused", answer.index);
  } else {
    readerStorage.remove("refused");
  }

  if (!reply.code && !isSameAnswer(answer, confirmed)) return { ...reply, code: "answered" };
  return reply;
}
