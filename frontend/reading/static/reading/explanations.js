// Explanations in the panel beside the case. The viewer draws those that lie over an image.
/** @import {Explanation, View} from "./types.js" */
/** @import {Clock} from "./clock.js" */
import { el, prose } from "./dom.js";
import { t } from "./i18n.js";
import { formatNumber } from "./numbers.js";

/** @type {Record<string, string>} */
const TITLES = {
  text: t("Why the AI says so"),
  counterfactual: t("What would change the advice"),
  features: t("What weighed most"),
  similar: t("Similar cases"),
  image: t("The AI’s picture"),
  clip: t("The AI’s clip"),
};

/** @param {Explanation} explanation */
const titleOf = ({ kind, label }) => label || TITLES[kind];

/** @param {{name: string, weight: number}[]} features */
function featureBars(features) {
  const largest = Math.max(...features.map(({ weight }) => Math.abs(weight))) || 1;
  const signed = features.some(({ weight }) => weight < 0);
  /** @type {Intl.NumberFormatOptions} */
  const style = { maximumFractionDigits: 4, signDisplay: signed ? "exceptZero" : "auto" };
  const rows = features.map(({ name, weight }) => {
    const bar = el("span", { class: weight < 0 ? "bar against" : "bar" });
    bar.style.setProperty("--share", String(Math.abs(weight) / largest));
    const track = el("div", { class: "track" }, bar);
    const figure = formatNumber(weight, style);
    return el("tr", {}, el("th", { scope: "row" }, name), el("td", {}, track), el("td", {}, figure));
  });
  return el("table", { class: signed ? "features signed" : "features" }, el("tbody", {}, ...rows));
}

/** The pictures or clip that it puts on the stage. @param {Explanation} explanation @returns {View[]} */
function viewsOf(explanation) {
  const { cases, medium } = explanation;
  if (medium) return [{ ...medium, label: medium.label || titleOf(explanation) }];
  return (cases ?? []).map((view, place) => ({
    ...view,
    label: [t("Similar case {number}", { number: place + 1 }), view.label].filter(Boolean).join(": "),
  }));
}

/** Cards that start open and can be folded. Each stretch that one is really in view is logged. */
export class Cards {
  /** @type {Map<Element, number>} The visible time at which each open card came into view. */
  #opened = new Map();
  #observer = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) this.#note(target, isIntersecting);
  });

  /** @param {Explanation[]} explanations @param {Clock} clock @param {() => void} onViewsChanged */
  constructor(explanations, clock, onViewsChanged) {
    this.clock = clock;
    const beside = explanations.filter(({ kind }) => kind in TITLES);
    this.cards = beside.map((explanation) => {
      const views = viewsOf(explanation);
      const body = el(
        "div",
        {},
        prose(explanation.html),
        explanation.features && featureBars(explanation.features),
        views.length > 0 && el("p", { class: "hint" }, t("Shown beside the case.")),
      );
      const node = el("details", { class: "explanation", open: true }, el("summary", {}, titleOf(explanation)), body);
      const card = { explanation, views, body, node, open: true };
      node.addEventListener("toggle", () => {
        // Chromium also announces the initial state.
        if (card.open === node.open) return;
        card.open = node.open;
        this.#note(body, node.open);
        if (views.length) onViewsChanged();
      });
      return card;
    });
  }

  get views() {
    return this.cards.flatMap(({ node, views }) => (node.open ? views : []));
  }

  watch() {
    for (const { body, node, views } of this.cards) {
      // Pictures are on the stage, wherever the panel is scrolled to.
      if (views.length) this.#note(body, node.open);
      else this.#observer.observe(body);
    }
  }

  finish() {
    this.#observer.disconnect();
    for (const body of this.#opened.keys()) this.#note(body, false);
  }

  /** @param {Element} body @param {boolean} inView */
  #note(body, inView) {
    const card = this.cards.find((card) => card.body === body);
    const since = this.#opened.get(body);
    if (!card || (inView && card.node.open) === (since !== undefined)) return;
    const { kind, label } = card.explanation;
    const now = this.clock.read().visible_ms;
    if (since === undefined) {
      this.#opened.set(body, now);
      this.clock.log({ type: "explanation_opened", kind, label });
    } else {
      this.#opened.delete(body);
      this.clock.log({ type: "explanation_closed", kind, label, duration_ms: now - since });
    }
  }
}
