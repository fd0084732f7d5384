// What a step reveals beside the case: the reader's earlier answers, the advice, feedback.
/** @import {Case, Step} from "./types.js" */
import { el, prose } from "./dom.js";
import { t } from "./i18n.js";
import { answerText } from "./wording.js";

/** @param {string} kind @param {string} label @param {string} answer @param {string} confidence */
function card(kind, label, answer, confidence = "") {
  return el(
    "div",
    { class: `card ${kind}` },
    el("span", { class: "label" }, label),
    el("strong", {}, answerText(answer)),
    confidence && el("span", { class: "hint" }, t("Confidence: {confidence}", { confidence: answerText(confidence) })),
  );
}

/** @param {NonNullable<Step["advice"]>} advice */
function adviceCard({ status, label, text, confidence }) {
  if (text) return card("advice sentence", t("AI advice"), text, confidence);
  const words = {
    given: label || t("Shown on the case"),
    abstained: t("The AI is uncertain"),
    none: t("No advice for this case"),
  };
  return card(`advice ${status}`, t("AI advice"), words[status], confidence);
}

/** @param {NonNullable<Step["feedback"]>} feedback */
function feedbackCards({ truth, answer, right, html }) {
  const verdict = right ? t("Your answer was right.") : t("Your answer was not the right one.");
  return [
    right !== null && el("p", { class: right ? "verdict right" : "verdict wrong" }, verdict),
    el(
      "div",
      { class: "cards" },
      answer && card("own", t("Your answer"), answer),
      truth && card("truth", t("Right answer"), truth),
    ),
    prose(html),
  ];
}

/** @param {Step} step */
export function evidenceOf({ earlier, advice, feedback }) {
  const own = earlier.map(({ key, answer, confidence }) =>
    card("own", key === "initial" ? t("Your first answer") : t("Your second answer"), answer, confidence),
  );
  return [
    (advice || own.length > 0) && el("div", { class: "cards" }, ...own, advice && adviceCard(advice)),
    ...(feedback ? feedbackCards(feedback) : []),
  ];
}

/** @param {Case["facts"]} facts */
export function factRows(facts) {
  return facts.map(({ label, value, html }) =>
    el("div", { class: value.length > 40 && "long" }, el("dt", {}, label), el("dd", {}, prose(html) ?? "–")),
  );
}
