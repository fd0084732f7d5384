/** @import {Question, Value} from "../types.js" */
import { el, say } from "../dom.js";
import { t } from "../i18n.js";
import { questionText } from "../wording.js";
import { ratingControl, textControl, withWayOut } from "./entries.js";
import { numberControl } from "./number.js";
import { optionsControl } from "./options.js";

/**
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {() => Value | undefined} value
 * @property {() => string} [fault]
 * @property {HTMLInputElement | HTMLTextAreaElement} [entry] Where the answer is typed.
 * @property {() => HTMLElement | undefined} [openChoice] What must still be chosen about the typed answer.
 */

export const DIGITS = "1234567890";
export const LETTERS = "QWERTYUIOP";
const ENTRIES = { number: numberControl, rating: ratingControl, text: textControl };

/** One question on screen. */
export class Field {
  /** @param {Question} question @param {boolean} besideCase */
  constructor(question, besideCase) {
    const { type, name } = question;
    const typed = type === "number" || type === "rating" || type === "text";
    this.question = question;
    // Confidence has keys of its own, so that it can be picked while the focus stays on the decision.
    this.lettered = besideCase && name === "confidence" && !typed;
    this.control = typed
      ? withWayOut(question, ENTRIES[type](question))
      : optionsControl(question, this.lettered ? LETTERS : DIGITS, besideCase);
    this.message = el("p", { class: "fault", id: `fault-${name}`, "aria-live": "polite" });
    const optional = !question.required && el("span", { class: "hint" }, ` ${t("(optional)")}`);
    const clear = !question.required && !typed && type !== "multiple" && this.#clearButton();
    this.node = el(
      "div",
      {
        class: this.lettered ? "question lettered" : "question",
        role: "group",
        tabindex: -1,
        "data-name": name,
        "aria-labelledby": `text-${name}`,
        "aria-describedby": `help-${name} fault-${name}`,
      },
      el(
        "div",
        { class: "asks" },
        el("p", { id: `text-${name}` }, questionText(question), optional),
        el(
          "p",
          { class: "hint", id: `help-${name}` },
          question.help || (type === "multiple" && t("Pick all that apply.")),
        ),
        clear,
      ),
      this.control.node,
      this.message,
    );
    this.node.addEventListener("input", () => this.complain(""));
    this.node.addEventListener("keydown", ({ key, shiftKey, target }) => {
      if (key !== "Tab" || shiftKey || target !== this.node || this.open) return;
      // Tab leaves an answered question, because the browser then moves on from its last stop.
      const stops = [...this.node.querySelectorAll("input")].filter((input) => input.checked || type === "multiple");
      stops.at(-1)?.focus();
    });
    for (const input of this.node.querySelectorAll("[data-key]")) {
      input.setAttribute("aria-keyshortcuts", input.getAttribute("data-key") ?? "");
    }
  }

  /** A radio button cannot be unticked, and an optional question must stay optional. */
  #clearButton() {
    const button = el("button", { type: "button", class: "link clear" }, t("Clear"));
    button.addEventListener("click", () => {
      for (const input of this.node.querySelectorAll("input")) input.checked = false;
      this.node.dispatchEvent(new Event("input", { bubbles: true }));
      this.focus();
    });
    return button;
  }

  get value() {
    return this.node.hidden ? undefined : this.control.value();
  }

  get open() {
    return !this.node.hidden && this.value === undefined;
  }

  get fault() {
    if (this.open) return this.question.required ? t("Please answer this question.") : "";
    return this.node.hidden ? "" : (this.control.fault?.() ?? "");
  }

  /** @param {string} text */
  complain(text) {
    say(this.message, text);
    this.control.entry?.setAttribute("aria-invalid", String(Boolean(text)));
  }

  /** Not on a radio button: there, the arrow keys that scroll a series would change the answer. */
  focus() {
    (this.control.openChoice?.() ?? this.control.entry ?? this.node).focus({ preventScroll: true });
    this.node.scrollIntoView({ block: "nearest" });
  }

  /** Picks the option that has this key, if there is one. A digit stands for the letter below it. @param {string} key */
  pick(key) {
    const own = this.lettered && DIGITS.includes(key) ? LETTERS[DIGITS.indexOf(key)] : key;
    const input = [...this.node.querySelectorAll("input")].find((input) => input.dataset.key === own);
    if (this.node.hidden || !input || input.closest("[hidden]")) return false;
    input.click();
    return true;
  }
}
