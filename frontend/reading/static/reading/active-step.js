/** @import {Screen} from "./screen" */
/** @import {Answer, StepTime} from "./types.js" */
/** @import {Stage} from "./viewer/index.js" */
import { Clock } from "./clock.js";
import { byId, el, keycap, setText } from "./dom.js";
import { t } from "./i18n.js";
import { Form } from "./questions/form.js";
import { readerStorage } from "./storage.js";

// Without this, a step that needs no answer would be skipped by a key pressed twice.
const SHORTEST_LOOK_MS = 400;
const SHORTEST_TICK_MS = 30;

/**
 * The time that this browser spent on a step before the page was reloaded.
 * @param {Screen} screen
 * @returns {StepTime | null}
 */
function savedTime(screen) {
  const saved = readerStorage.get("draft");
  return saved?.index === screen.index ? saved : null;
}

export function forgetSavedTime() {
  readerStorage.remove("draft");
}

/**
 * For how long a screen must have been visible before it can be confirmed.
 * @param {Screen} screen
 */
function minimumVisibleMs(screen) {
  const studyMinimumMs = screen.minimum_seconds * 1000;
  const needsAnswer = screen.questions.some((question) => question.required);
  if (needsAnswer) return studyMinimumMs;
  return Math.max(studyMinimumMs, SHORTEST_LOOK_MS);
}

/** The step that the reader is answering, from loading to confirmation: its form, its clock and its button. */
export class ActiveStep {
  /** @type {"loading" | "ready" | "sending" | "over"} */
  state = "loading";
  #buttonText = el("span");
  #button = el("button", { type: "button", class: "primary confirm" }, this.#buttonText, keycap(t("Enter")));
  footer = el("div", { class: "footer" }, this.#button);
  #countdownTimer = 0;
  #minimumMs;
  #mayConfirm;
  #onAnswer;

  /**
   * @param {Screen} screen
   * @param {object} room
   * @param {Stage} room.viewer
   * @param {() => boolean} room.mayConfirm
   * @param {(step: ActiveStep, answer: Answer) => void} room.onAnswer
   */
  constructor(screen, { viewer, mayConfirm, onAnswer }) {
    this.screen = screen;
    this.clock = new Clock(savedTime(screen));
    this.form = new Form(screen, viewer);
    this.#minimumMs = minimumVisibleMs(screen);
    this.#mayConfirm = mayConfirm;
    this.#onAnswer = onAnswer;
    this.#button.addEventListener("click", (event) => this.confirm(event.timeStamp));
    this.setState("loading");
  }

  /**
   * The clock runs, and answers are possible, only while the step is ready. A step that is over stays over.
   * @param {ActiveStep["state"]} state
   */
  setState(state) {
    if (this.state === "over") return;
    this.state = state;
    if (state === "ready") {
      this.clock.start();
    } else {
      this.clock.stop();
    }
    this.form.setEnabled(state === "ready");
    byId("room").dataset.state = state;
    this.#updateButton();
  }

  /**
   * Hands over the answer, if it is complete and may be given yet.
   * @param {number} moment When the reader pressed or clicked.
   */
  confirm(moment) {
    if (this.state !== "ready") return;
    if (this.clock.totals(moment).visible_ms < this.#minimumMs) return;
    if (!this.#mayConfirm()) return;
    if (!this.form.validate()) return;

    const values = this.form.values();
    this.clock.stop(moment);
    this.setState("sending");
    const { index, version } = this.screen;
    this.#onAnswer(this, { index, version, values, ...this.clock.totals(), events: this.clock.events });
  }

  /** Keeps the time so far for a reload. It replaces what was kept, so no time is added twice. */
  saveTime() {
    if (this.state === "sending") return;
    readerStorage.set("draft", { index: this.screen.index, ...this.clock.totals() });
  }

  /** Until the minimum time is up, this calls itself each second to count down. */
  #updateButton() {
    clearTimeout(this.#countdownTimer);
    const remainingMs = this.#minimumMs - this.clock.totals().visible_ms;
    const isTooEarly = remainingMs > 0;
    const isReady = this.state === "ready";
    const showsCountdown = isTooEarly && this.screen.minimum_seconds > 0;

    let label = this.screen.kind === "read" ? t("Confirm") : t("Continue");
    if (showsCountdown) label = t("{label} in {seconds} s", { label, seconds: Math.ceil(remainingMs / 1000) });
    setText(this.#buttonText, label);
    this.#button.classList.toggle("counting", showsCountdown);
    this.#button.setAttribute("aria-disabled", String(isTooEarly || !isReady));

    if (isTooEarly && isReady) {
      const untilNextSecondMs = Math.max(remainingMs % 1000, SHORTEST_TICK_MS);
      this.#countdownTimer = setTimeout(() => this.#updateButton(), untilNextSecondMs);
    }
  }
}
