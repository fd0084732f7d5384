/** @import {Answer, Step} from "./types.js" */
import { Clock } from "./clock.js";
import { own } from "./device.js";
import { byId, el, keycap, say } from "./dom.js";
import { t } from "./i18n.js";
import { Form } from "./questions/form.js";

// A step that needs no answer would be skipped by a key pressed twice.
const SHORTEST_LOOK_MS = 400;

/** One step on screen, from loading to its confirmation. */
export class Turn {
  /** @type {"loading" | "ready" | "sending" | "over"} */
  state = "loading";
  #words = el("span");
  #button = el("button", { type: "button", class: "primary confirm" }, this.#words, keycap(t("Enter")));
  footer = el("div", { class: "footer" }, this.#button);
  #timer = 0;

  /** @param {Step} step @param {(answer: Answer) => void} onAnswer @param {() => boolean} mayConfirm */
  constructor(step, onAnswer, mayConfirm) {
    const draft = own.get("draft");
    this.step = step;
    this.onAnswer = onAnswer;
    this.mayConfirm = mayConfirm;
    this.clock = new Clock(draft?.index === step.index ? draft : null);
    this.form = new Form(step);
    const skippable = !step.questions.some(({ required }) => required);
    this.minimum = Math.max(step.minimum_seconds * 1000, skippable ? SHORTEST_LOOK_MS : 0);
    this.#button.addEventListener("click", (event) => this.confirm(event.timeStamp));
    this.enter("loading");
  }

  /** The clock runs, and answers are possible, only while the step is ready. @param {Turn["state"]} state */
  enter(state) {
    if (this.state === "over") return;
    this.state = state;
    if (state === "ready") this.clock.start();
    else this.clock.stop();
    this.form.enable(state === "ready");
    byId("room").dataset.state = state;
    this.#tick();
  }

  #tick() {
    clearTimeout(this.#timer);
    const left = this.minimum - this.clock.read().visible_ms;
    const label = this.step.kind === "read" ? t("Confirm") : t("Continue");
    const counting = left > 0 && this.step.minimum_seconds > 0;
    say(this.#words, counting ? t("{label} in {seconds} s", { label, seconds: Math.ceil(left / 1000) }) : label);
    this.#button.classList.toggle("counting", counting);
    this.#button.setAttribute("aria-disabled", String(left > 0 || this.state !== "ready"));
    if (left > 0 && this.state === "ready") this.#timer = setTimeout(() => this.#tick(), Math.max(left % 1000, 30));
  }

  /** @param {number} at When the reader pressed or clicked. */
  confirm(at) {
    if (this.state !== "ready" || this.clock.read(at).visible_ms < this.minimum || !this.mayConfirm()) return;
    const values = this.form.collect();
    if (!values) return;
    this.clock.stop(at);
    this.enter("sending");
    const { index, version } = this.step;
    this.onAnswer({ index, version, values, ...this.clock.read(), events: this.clock.events });
  }

  /** Keeps the time so far for a reload. It replaces what was kept, so no time is added twice. */
  saveDraft() {
    if (this.state !== "sending") own.set("draft", { index: this.step.index, ...this.clock.read() });
  }
}
