// The screens without a case.
/** @import {Child} from "./dom.js" */
/** @import {CompletionOnScreen, Screen, StudyOnScreen} from "./screen" */
import { el, prose, setText } from "./dom.js";
import { t } from "./i18n.js";
import { lastAnswerCameTooLate } from "./outbox.js";
import { scheduleNodes } from "./schedule.js";
import { builtInText, endingText, screenTitle } from "./wording.js";

/**
 * @param {string} classes
 * @param {string} title
 * @param {Child[]} content
 */
function sheet(classes, title, content) {
  const heading = el("h1", { tabindex: -1 }, title);
  const article = el("article", { class: `sheet ${classes}` }, heading, ...content);
  return el("div", { class: "desk" }, article);
}

/**
 * @param {string} code
 * @param {HTMLElement} codeNode
 */
function copyButton(code, codeNode) {
  const button = el("button", { type: "button" }, t("Copy the code"));
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(codeNode);
    try {
      await navigator.clipboard.writeText(code);
      setText(button, t("Copied"));
    } catch {
      // Plain HTTP has no clipboard. The code is selected, so the reader can copy it by hand.
    }
  });
  return button;
}

/** @param {boolean} hasFinished */
function whereToEnterCode(hasFinished) {
  // A reader who finishes may have been invited in person, and come from no platform.
  if (hasFinished) return t("Enter this code where you are asked for it, such as on the platform that sent you here.");
  return t("Go back to the platform that sent you here, and enter this code where it asks for one.");
}

/**
 * The way back to the crowd platform.
 * @param {CompletionOnScreen} completion
 * @param {boolean} hasFinished
 */
function completionCard({ code, url }, hasFinished) {
  const card = el("div", { class: "card" });
  const actions = el("div", { class: "actions" });
  if (code) {
    const label = hasFinished ? t("Your completion code") : t("Your code for the platform");
    const codeNode = el("strong", { class: "code" }, code);
    card.append(el("span", { class: "label" }, label), codeNode);
    actions.append(copyButton(code, codeNode));
  }
  if (url) {
    actions.append(el("a", { class: "button primary", href: url, rel: "noreferrer" }, t("Return to the platform")));
  } else {
    card.append(el("p", { class: "hint" }, whereToEnterCode(hasFinished)));
  }
  card.append(actions);
  return card;
}

/** @param {StudyOnScreen} study */
export function contactLine({ contact }) {
  if (!contact) return null;
  return el("p", { class: "hint contact" }, t("Questions about the study: {contact}", { contact }));
}

/** @param {Screen} screen */
function pageTitle(screen) {
  const beginsSitting = screen.kind === "page" && screen.key === "sitting";
  if (beginsSitting && screen.sitting && !screen.title) return t("Sitting {number} of {total}", screen.sitting);
  return screenTitle(screen);
}

/** @param {Screen} screen */
function pageText(screen) {
  if (screen.kind === "end") return endingText(screen, lastAnswerCameTooLate(screen));
  return builtInText(screen);
}

/**
 * A page, a wait or an ending. Only a page has questions and a footer.
 * @param {Screen} screen
 * @param {Child} questions
 * @param {Child} footer
 */
export function textPage(screen, questions, footer) {
  const { kind, key, completion } = screen;
  /** @type {Child[]} */
  const content = [];
  const text = pageText(screen);
  if (text) content.push(el("p", { class: "prose" }, text));
  content.push(prose(screen.html), ...scheduleNodes(screen));
  if (completion) content.push(completionCard(completion, key === "finished"));
  content.push(questions, footer);
  if (kind !== "page" || key === "consent") content.push(contactLine(screen.study));
  return sheet(`${kind} ${key}`, pageTitle(screen), content);
}

/**
 * Long sides and short sides are compared, so a tablet counts whichever way it is held.
 * @param {StudyOnScreen} study
 */
export function isDisplayLargeEnough(study) {
  const needed = study.screen;
  if (!needed) return true;
  const { width, height } = window.screen;
  const longSideFits = Math.max(width, height) >= Math.max(needed.width, needed.height);
  const shortSideFits = Math.min(width, height) >= Math.min(needed.width, needed.height);
  return longSideFits && shortSideFits;
}

/** @param {StudyOnScreen} study */
export function smallDisplayPage(study) {
  const sizes = {
    needed: `${study.screen?.width} × ${study.screen?.height}`,
    actual: `${window.screen.width} × ${window.screen.height}`,
  };
  const problem = t("This study needs a screen of at least {needed} pixels, and this one has {actual}.", sizes);
  const remedy = t("Open the same link on a larger one to go on from where you are.");
  const text = el("p", { class: "prose" }, problem, " ", remedy);
  return sheet("wait", t("Please use a larger screen"), [text, contactLine(study)]);
}
