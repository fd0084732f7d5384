// The screens without a case.
/** @import {Step, Study} from "./types.js" */
/** @import {Child} from "./dom.js" */
import { el, prose, say } from "./dom.js";
import { t } from "./i18n.js";
import { cameTooLate } from "./outbox.js";
import { scheduleOf } from "./schedule.js";
import { endingText, textOf, titleOf } from "./wording.js";

/** @param {string} kind @param {string} title @param {Child[]} content */
function sheet(kind, title, ...content) {
  const article = el("article", { class: `sheet ${kind}` }, el("h1", { tabindex: -1 }, title), ...content);
  return el("div", { class: "desk" }, article);
}

/** @param {NonNullable<Step["completion"]>} completion @param {boolean} finished */
function completionCard({ code, url }, finished) {
  const shown = el("strong", { class: "code" }, code);
  const copy = el("button", { type: "button" }, t("Copy the code"));
  copy.addEventListener("click", async () => {
    // Selected too, because plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(shown);
    await navigator.clipboard?.writeText(code).then(
      () => say(copy, t("Copied")),
      () => {},
    );
  });
  const onward = url && el("a", { class: "button primary", href: url, rel: "noreferrer" }, t("Return to the platform"));
  // A reader who finishes may have been invited in person, and come from no platform.
  const whatToDo = finished
    ? t("Enter this code where you are asked for it, such as on the platform that sent you here.")
    : t("Go back to the platform that sent you here, and enter this code where it asks for one.");
  return el(
    "div",
    { class: "card" },
    code && el("span", { class: "label" }, finished ? t("Your completion code") : t("Your code for the platform")),
    code && shown,
    !url && el("p", { class: "hint" }, whatToDo),
    el("div", { class: "actions" }, code && copy, onward),
  );
}

/** @param {Study} study */
export function contactLine({ contact }) {
  return contact && el("p", { class: "hint contact" }, t("Questions about the study: {contact}", { contact }));
}

/** @param {Step} step @param {Child[]} form */
export function pageScreen(step, ...form) {
  const { sitting, key, kind } = step;
  const numbered = kind === "page" && key === "sitting" && sitting && !step.title;
  const text = kind === "end" ? endingText(step, cameTooLate(step)) : textOf(step);
  return sheet(
    `${kind} ${key}`,
    numbered ? t("Sitting {number} of {total}", sitting) : titleOf(step),
    text && el("p", { class: "prose" }, text),
    prose(step.html),
    ...scheduleOf(step),
    step.completion && completionCard(step.completion, key === "finished"),
    ...form,
    (kind !== "page" || key === "consent") && contactLine(step.study),
  );
}

/** A tablet counts whichever way it is held. @param {Study} study */
export function screenSuffices({ screen: needed }) {
  if (!needed) return true;
  const { width, height } = screen;
  return [Math.max, Math.min].every((side) => side(width, height) >= side(needed.width, needed.height));
}

/** @param {Study} study */
export function smallScreen(study) {
  const [needed, actual] = [study.screen, screen].map((size) => `${size?.width} × ${size?.height}`);
  const text = t("This study needs a screen of at least {needed} pixels, and this one has {actual}.", {
    needed,
    actual,
  });
  return sheet(
    "wait",
    t("Please use a larger screen"),
    el("p", { class: "prose" }, text, " ", t("Open the same link on a larger one to go on from where you are.")),
    contactLine(study),
  );
}
