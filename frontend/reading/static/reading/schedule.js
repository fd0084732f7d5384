// What a reader is told about dates: when to come back, and whether the sittings fit before the study closes.
/** @import {Step} from "./types.js" */
import { el } from "./dom.js";
import { locale, t } from "./i18n.js";

/** @param {string} label @param {string} moment @param {(minutes: number) => number} round To the safe side. */
function dateCard(label, moment, round) {
  const date = new Date(round(Date.parse(moment) / 60_000) * 60_000);
  const day = date.toLocaleDateString(locale, { dateStyle: "full" });
  const time = date.toLocaleTimeString(locale, { hour: "numeric", minute: "2-digit", timeZoneName: "long" });
  return el(
    "p",
    { class: "card" },
    el("span", { class: "label" }, label),
    el("time", { datetime: moment }, el("strong", {}, day), " ", el("span", {}, time)),
  );
}

/** @param {Step} step */
export function scheduleOf({ opens_at, deadline }) {
  const opening = opens_at && dateCard(t("You can go on from"), opens_at, Math.ceil);
  if (!deadline) return [opening];
  const closing = dateCard(t("The study closes on"), deadline.closes, Math.floor);
  if (deadline.too_late) {
    const warning = t("The study closes before your last sitting can open. Only the researchers can move that date.");
    return [opening, el("p", { class: "prose" }, warning), closing];
  }
  const label = t("For the later sittings to open in time, finish this one by");
  return [opening, deadline.read_by && dateCard(label, deadline.read_by, Math.floor), closing];
}
