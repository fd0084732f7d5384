// Built-in wording, for what the study leaves empty.
/** @import {Option, Question, Step} from "./types.js" */
import { t } from "./i18n.js";

/** @type {Record<string, string>} */
const TITLES = {
  "page consent": t("Consent"),
  "page screening": t("Before you start"),
  "page profile": t("About you"),
  "page tasks": t("Choose your tasks"),
  "page instructions": t("Instructions"),
  "page questionnaire": t("A few questions"),
  "page task": t("The next task"),
  "page break": t("Time for a break"),
  "page sitting": t("A new sitting"),
  "page debrief": t("About this study"),
  "read initial": t("Your own read"),
  "read intermediate": t("Your read with the AI’s advice"),
  "read final": t("Your final decision"),
  "feedback feedback": t("Feedback"),
  "wait sitting": t("That is all for now"),
  "wait opening": t("This study has not opened yet"),
  "end finished": t("Thank you"),
  "end declined": t("You chose not to take part"),
  "end screened_out": t("Thank you for your interest"),
  "end full": t("This study is full"),
  "end withdrawn": t("You have left the study"),
  "end erased": t("Your part in this study has ended"),
  "end replaced": t("Your part in this study has ended"),
  "end closed": t("This study has closed"),
};

/** @type {Record<string, string>} */
const TEXTS = {
  "page break": t("Rest your eyes for a moment. Your answers so far are saved."),
  "page sitting": t("Continue when you have some time without interruptions."),
  "wait sitting": t("Your answers so far are saved. Open the same link to go on with the next sitting."),
  "wait opening": t("Keep your link, and open it again when the study starts."),
  "wait no_sitting": t("Your answers so far are saved."),
  "end finished": t("You have finished."),
  "end declined": t("Nothing more is asked of you."),
  "end screened_out": t("This study needs readers with a different background, so it ends here for you."),
  "end full": t("It has the readers that it needs. Thank you for your interest."),
  "end withdrawn": t("The researchers may use your answers so far. You can still erase them, under Help."),
  "end erased": t("All your answers have been erased."),
  "end replaced": t("The researchers have released your place for another reader. Thank you for your time."),
  "end closed": t("It takes no more answers."),
};

const QUESTIONS = new Map([
  ["consent", t("Do you agree to take part?")],
  ["confidence", t("How confident are you?")],
  ["tasks", t("Which tasks will you do?")],
]);

const VALUES = new Map([
  ["yes", t("Yes")],
  ["no", t("No")],
  ["uncertain", t("Uncertain")],
]);

/** Erasing, by the reader or the researchers, takes a reader back to before the first answer. @param {Step} step */
const nameOf = ({ kind, key, index }) => (key === "withdrawn" && index === 0 ? "end erased" : `${kind} ${key}`);

/** @param {Step} step */
export const titleOf = (step) => step.title || TITLES[nameOf(step)] || step.study.title;

/** @param {Step} step */
export function textOf(step) {
  const name = nameOf(step);
  if (name === "wait sitting" && !step.opens_at) return TEXTS["wait no_sitting"];
  return TEXTS[name] ?? "";
}

/** Why it ends, what became of the answers, and what is left to do. @param {Step} end @param {boolean} lastRefused */
export function endingText(end, lastRefused) {
  const { key, index, html, completion } = end;
  const hasOwnThanks = key === "finished" && html;
  if (hasOwnThanks && !lastRefused) return "";
  const sentences = [textOf(end)];
  if (lastRefused) sentences.push(t("Your last answer arrived too late, and was not stored."));
  if (index > 0 && ["finished", "closed", "replaced"].includes(key)) {
    sentences.push(lastRefused ? t("The earlier ones are saved.") : t("The answers that reached us are saved."));
  }
  if (!completion) sentences.push(t("You can close this page."));
  return sentences.join(" ");
}

/** @param {Question} question */
export const questionText = (question) => question.text || QUESTIONS.get(question.name) || question.name;

/** @param {string} label An answer's label, or the bare value of a built-in one. */
export const answerText = (label) => VALUES.get(label) ?? label;

/** @param {Option} option */
export const optionText = (option) => option.label || answerText(option.value);
