// What a reader is told about dates: when to come back, and whether the sittings fit before the study closes.
/** @import {Screen} from "./screen" */
import { el } from "./dom.js";
import { locale, t } from "./i18n.js";

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

/**
 * Times are rounded to minutes, unless that could put the opening after a limit that it comes before.
 * @param {Screen} screen
 */
function roundingUnitMs({ opens_at, deadline }) {
  if (!opens_at || !deadline) return MINUTE_MS;
  for (const limit of [deadline.read_by, deadline.closes]) {
    if (limit && Date.parse(limit) - Date.parse(opens_at) < 2 * MINUTE_MS) return SECOND_MS;
  }
  return MINUTE_MS;
}

/**
 * @param {string} label
 * @param {string} timestamp
 * @param {(units: number) => number} round To the safe side: up for an opening, down for a limit.
 * @param {number} unitMs
 */
function dateCard(label, timestamp, round, unitMs) {
  const date = new Date(round(Date.parse(timestamp) / unitMs) * unitMs);
  /** @type {Intl.DateTimeFormatOptions} */
  const timeStyle = { hour: "numeric", minute: "2-digit", timeZoneName: "long" };
  if (unitMs === SECOND_MS) timeStyle.second = "2-digit";

  const day = el("strong", {}, date.toLocaleDateString(locale, { dateStyle: "full" }));
  const timeOfDay = el("span", {}, date.toLocaleTimeString(locale, timeStyle));
  const time = el("time", { datetime: timestamp }, day, " ", timeOfDay);
  return el("p", { class: "card" }, el("span", { class: "label" }, label), time);
}

/** @param {Screen} screen */
export function scheduleNodes(screen) {
  const { opens_at, deadline } = screen;
  const unitMs = roundingUnitMs(screen);
  const nodes = [];
  if (opens_at) nodes.push(dateCard(t("You can go on from"), opens_at, Math.ceil, unitMs));
  if (!deadline) return nodes;

  if (deadline.too_late) {
    const warning = t("The study closes before your last sitting can open. Only the researchers can move that date.");
    nodes.push(el("p", { class: "prose" }, warning));
  } else if (deadline.read_by) {
    const label = t("For the later sittings to open in time, finish this one by");
    nodes.push(dateCard(label, deadline.read_by, Math.floor, unitMs));
  }
  nodes.push(dateCard(t("The study closes on"), deadline.closes, Math.floor, unitMs));
  return nodes;
}
