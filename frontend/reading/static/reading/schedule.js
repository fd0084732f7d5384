// What a reader is told about dates: when to come back, and whether the sittings fit before the study closes.
/** @import {Step} from "./types.js" */
import { el } from "./dom.js";
import { locale, t } from "./i18n.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** Whole minutes, unless rounding could put the opening after a limit that it comes before. @param {Step} step */
function unitOf({ opens_at, deadline }) {
  const opening = Date.parse(opens_at ?? "");
  const gaps = [deadline?.read_by, deadline?.closes].map((limit) => Date.parse(limit ?? "") - opening);
  return gaps.some((gap) => gap < 2 * MINUTE) ? SECOND : MINUTE;
}

/**
 * @param {string} label
 * @param {string} moment
 * @param {(units: number) => number} round To the safe side.
 * @param {number} unit
 */
function dateCard(label, moment, round, unit) {
  const date = new Date(round(Date.parse(moment) / unit) * unit);
  const second = unit === SECOND ? "2-digit" : undefined;
  const day = date.toLocaleDateString(locale, { dateStyle: "full" });
  const time = date.toLocaleTimeString(locale, { hour: "numeric", minute: "2-digit", second, timeZoneName: "long" });
  return el(
    "p",
    { class: "card" },
    el("span", { class: "label" }, label),
    el("time", { datetime: moment }, el("strong", {}, day), " ", el("span", {}, time)),
  );
}

/** @param {Step} step */
export function scheduleOf(step) {
  const { opens_at, deadline } = step;
  const unit = unitOf(step);
  const opening = opens_at && dateCard(t("You can go on from"), opens_at, Math.ceil, unit);
  if (!deadline) return [opening];
  const closing = dateCard(t("The study closes on"), deadline.closes, Math.floor, unit);
  if (deadline.too_late) {
    const warning = t("The study closes before your last sitting can open. Only the researchers can move that date.");
    return [opening, el("p", { class: "prose" }, warning), closing];
  }
  const label = t("For the later sittings to open in time, finish this one by");
  return [opening, deadline.read_by && dateCard(label, deadline.read_by, Math.floor, unit), closing];
}
