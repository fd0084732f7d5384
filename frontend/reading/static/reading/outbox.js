// An answer is written to the device before it is sent, and stays there until the server has replied.
/** @import {Answer, Step} from "./types.js" */
import { persist, sendAnswer } from "./api.js";
import { own } from "./device.js";
import { notify } from "./header.js";
import { t } from "./i18n.js";

/** @returns {Answer | null} */
export const unsent = () => own.get("unsent");

/** Whether an answer confirmed here came too late to be stored. @param {Step} end */
export const cameTooLate = (end) => own.get("refused") === end.index;

/** Sending twice is harmless: the server stores a step's answer once. @param {Answer} confirmed */
export async function deliver(confirmed) {
  // Another tab may have confirmed this step, or a later one, while offline, and the first answer is final.
  const waiting = unsent();
  const answer = waiting && waiting.index >= confirmed.index ? waiting : confirmed;
  const text = own.set("unsent", answer)
    ? t("No connection. Your answer is kept on this device and will be sent as soon as the connection is back.")
    : t("No connection. Keep this page open: your answer will be sent as soon as the connection is back.");
  const slow = setTimeout(() => notify(t("Saving your answer…"), true), 1500);
  const reply = await persist(
    () => sendAnswer(answer),
    () => {
      clearTimeout(slow);
      notify(text, true);
    },
  );
  clearTimeout(slow);
  if (unsent()?.index === answer.index) own.set("unsent", null);
  own.set("refused", reply.code === "closed" ? answer.index : null);
  notify("");
  const replaced = answer.index > confirmed.index || JSON.stringify(answer.values) !== JSON.stringify(confirmed.values);
  return replaced && !reply.code ? { ...reply, code: "answered" } : reply;
}
