// The screen of a case: the viewer's stage, the facts, and the panel with the evidence and the questions.
/** @import {Case, Happening, Step, View} from "./types.js" */
/** @import {Child} from "./dom.js" */
/** @import {Clock} from "./clock.js" */
import { shortcutsOn } from "./dialogs.js";
import { el, fill, prose } from "./dom.js";
import { evidenceOf, factRows } from "./evidence.js";
import { Cards } from "./explanations.js";
import { t } from "./i18n.js";
import { Clip } from "./viewer/clip.js";
import { prefetch, release, Stage } from "./viewer/index.js";
import { titleOf } from "./wording.js";

/** It lives as long as the page, so that a view stays as the reader left it from step to step. */
export class Workstation {
  #media = el("div", { class: "stage-host" });
  #trouble = el("div", { class: "trouble", role: "status" });
  #facts = el("dl", { class: "facts", tabindex: 0 });
  #panel = el("div", { class: "panel" });
  #case = el("section", { class: "case", "aria-label": t("The case") }, this.#media, this.#trouble, this.#facts);
  node = el("div", { class: "workstation" }, this.#case, this.#panel);
  /** @type {Step | undefined} */
  #step;
  /** @type {Cards | undefined} */
  #cards;
  #sameCase = false;
  #watched = false;

  /** @param {(event: Happening) => void} onEvent @param {() => number} now The step's visible time. */
  constructor(onEvent, now) {
    const report = (/** @type {Happening} */ event) =>
      (this.#watched || !event.type.endsWith("viewed")) && onEvent(event);
    this.stage = new Stage(this.#media, { onEvent: report, now, keysEnabled: shortcutsOn });
  }

  /**
   * @param {Step} step
   * @param {Clock} clock
   * @param {() => void} repaint Called when the reader asks for other views.
   * @param {Child} questions
   * @param {Child} footer
   */
  lay(step, clock, repaint, questions, footer) {
    const { views, facts, practice } = /** @type {Case} */ (step.case);
    this.#sameCase = this.#step?.case?.number === step.case?.number;
    this.#step = step;
    this.#cards = new Cards(step.explanations, clock, repaint);
    const cards = this.#cards.cards.map(({ node }) => node);
    fill(this.#facts, ...factRows(facts));
    this.#facts.hidden = !facts.length;
    this.#media.hidden = !views.length && !this.#cards.views.length;
    this.#shapeFor([...views, ...this.#cards.views]);
    const heading = el("h1", { tabindex: -1 }, titleOf(step));
    const scroller = el(
      "div",
      { class: "scroller" },
      el("header", {}, heading, practice && el("span", { class: "mark" }, t("Practice"))),
      prose(step.html),
      el("div", { class: "evidence" }, ...evidenceOf(step), ...cards),
      questions,
    );
    fill(this.#panel, scroller, footer);
    if (!this.#sameCase) this.#facts.scrollTop = 0;
    // On a phone, the advice would else arrive above where the reader had scrolled to.
    this.node.scrollTop = 0;
  }

  /** On a phone, a lone picture takes no more height than it needs. @param {View[]} views */
  #shapeFor(views) {
    const picture = views.length === 1 && views[0].manifest.kind === "image" ? views[0].manifest : undefined;
    this.#media.classList.toggle("lone-picture", Boolean(picture));
    if (!picture) return;
    this.#media.style.setProperty(
      "--height-over-width",
      String((picture.height * (picture.aspect ?? 1)) / picture.width),
    );
  }

  /** Resolves once everything that the step shows is painted. */
  async paint() {
    const step = this.#step;
    if (!step?.case) return;
    fill(this.#trouble, el("p", { class: "loading" }, t("Loading the case…")));
    const views = [...step.case.views, ...(this.#cards?.views ?? [])];
    await this.stage.show(views, { explanations: step.explanations, sameCase: this.#sameCase });
    if (step === this.#step) fill(this.#trouble);
  }

  /** A clip of the case that has not been shown yet. Its view is brought to the front. */
  unseenClip() {
    const panes = this.stage.panes.slice(0, this.#step?.case?.views.length);
    const pane = panes.find(({ medium }) => medium instanceof Clip && !medium.seen);
    if (!pane) return undefined;
    this.stage.activate(pane);
    pane.element.scrollIntoView({ block: "nearest" });
    return /** @type {Clip} */ (pane.medium);
  }

  /** Starts the logs of what is looked at, together with the step's clock. */
  watch() {
    this.#cards?.watch();
    // What the viewer has summed since the last confirmation belongs to no step.
    this.stage.flush();
    this.#watched = true;
  }

  /** Logs for how long each view and explanation was looked at. */
  finish() {
    this.#cards?.finish();
    this.stage.flush();
    this.#watched = false;
  }

  /** @param {Child} contact @param {() => void} retry */
  showFailure(contact, retry) {
    const button = el("button", { type: "button", class: "primary" }, t("Try again"));
    button.addEventListener("click", retry);
    const heading = el("strong", {}, t("This case could not be shown"));
    const advice = el("p", {}, t("You cannot answer until it is on screen. Check your connection."));
    fill(this.#trouble, el("div", { class: "card" }, heading, advice, contact, button));
  }

  /** Lets go of past cases and fetches the next. @param {Step} step */
  lookAhead(step) {
    const explaining = step.explanations.flatMap(({ medium, cases }) => medium ?? cases ?? []);
    release([...(step.case?.views ?? []), ...explaining, ...step.next]);
    prefetch(step.next);
  }

  /** Empties the stage, so that no clip plays on behind a page. */
  clear() {
    this.#step = this.#cards = undefined;
    this.stage.show([]);
  }
}
