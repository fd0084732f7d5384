/** @import {Question, Step, Value, Values} from "../types.js" */
import { el } from "../dom.js";
import { t } from "../i18n.js";
import { DIGITS, Field } from "./field.js";
import { layOut } from "./matrix.js";

/** @param {NonNullable<Question["show_if"]>} condition @param {Value | undefined} value */
function holds(condition, value) {
  if (value === undefined) return false;
  const among = (/** @type {string[]} */ listed) => [value].flat().some((one) => listed.includes(String(one)));
  return condition.is?.length ? among(condition.is) : !among(condition.is_not ?? []);
}

/** The questions of one step. Digits answer the question that has the focus, or had it last; letters, the confidence. */
export class Form {
  /** @type {Field | undefined} */
  #current;

  /** @param {Step} step */
  constructor(step) {
    this.besideCase = Boolean(step.case);
    this.fields = step.questions.map((question) => new Field(question, this.besideCase));
    const nodes = this.besideCase ? this.fields.map((field) => field.node) : layOut(this.fields);
    this.node = el("fieldset", { class: "questions", disabled: true }, ...nodes);
    this.node.addEventListener("input", () => this.#applyConditions());
    for (const field of this.fields) {
      field.node.addEventListener("focusin", () => this.#makeCurrent(field));
      field.node.addEventListener("pointerup", ({ target }) => {
        // After the click that follows, which puts the focus on the radio button.
        if (target instanceof Element && target.closest(".option")) setTimeout(() => this.#leaveButton(field));
      });
    }
    this.#applyConditions();
    this.#makeCurrent(this.fields[0]);
  }

  /** @param {Field} field */
  #leaveButton(field) {
    if (field.node.querySelector(".option :focus")) field.node.focus({ preventScroll: true });
  }

  #applyConditions() {
    for (const { question, node } of this.fields) {
      const { show_if: condition } = question;
      if (condition) node.hidden = !holds(condition, this.#named(condition.question)?.value);
    }
    if (this.#current?.node.hidden) this.#makeCurrent(this.fields[0]);
  }

  /** @param {string} name */
  #named(name) {
    return this.fields.find((field) => field.question.name === name);
  }

  /** @param {Field | undefined} field */
  #makeCurrent(field) {
    this.#current = field;
    for (const other of this.fields) other.node.classList.toggle("current", other === field);
  }

  /** @param {boolean} enabled */
  enable(enabled) {
    this.node.disabled = !enabled;
  }

  /** Whether the key picked an option. @param {string} key */
  press(key) {
    const field = DIGITS.includes(key) ? this.#current : this.fields.find(({ lettered }) => lettered);
    if (!field || this.node.disabled) return false;
    if (field.control.entry) field.focus();
    if (!field.pick(key)) return false;
    const stays = field.question.type === "multiple" || (this.besideCase && field.question.name === "answer");
    const later = this.fields.slice(this.fields.indexOf(field) + 1);
    const next = !stays && !this.fields[0].open && later.find((other) => other.open && !other.lettered);
    // A letter leaves the focus where it was, so that a further digit still corrects the decision.
    (next || this.#current)?.focus();
    const confidence = [field, later[0]].find((near) => near?.lettered);
    if (!next) confidence?.node.scrollIntoView({ block: "nearest" });
    return true;
  }

  beginNumber() {
    if (this.#current?.open && this.#current.control.entry?.dataset.number === "") this.#current.focus();
  }

  /** The answers, or null after pointing to what is missing or wrong. @returns {Values | null} */
  collect() {
    for (const field of this.fields) field.complain(field.fault);
    const faulty = this.fields.find((field) => field.fault);
    faulty?.focus();
    if (faulty) return null;
    return Object.fromEntries(
      this.fields.flatMap(({ question, value }) => (value === undefined ? [] : [[question.name, value]])),
    );
  }

  /** @param {string[]} names The questions whose answers the server refused. */
  reject(names) {
    const fields = names.flatMap((name) => this.#named(name) ?? []);
    for (const field of fields) field.complain(t("This answer was not accepted. Please check it."));
    fields[0]?.focus();
  }
}
