// The text over a view: its label, the patient's sides, the slice, zoom and window, and why a slice is missing.

import { el, setText } from "../dom.js";
import { t } from "../i18n.js";
import { capabilitiesOf, runsInTime } from "./capabilities.js";
import { formatWindowValue } from "./tone.js";

/** @import { View, Voi } from "./types" */

/** In the order of a manifest's `sides`. */
const EDGES = ["left", "top", "right", "bottom"];

/**
 * @param {string} name
 * @param {string} text
 */
function createNote(name, text = "") {
  return el("span", { class: `viewer-note viewer-${name}` }, text);
}

export class Notes {
  #slice = createNote("slice");
  #zoom = createNote("zoom");
  #window = createNote("window");
  #status = el("span", { class: "viewer-status", role: "status" });
  /** The ruler's length is painted on the canvas, so screen readers get it from here. */
  #spoken = el("span", { class: "viewer-spoken", role: "status" });

  /** @param {View} view */
  constructor({ label, manifest }) {
    this.manifest = manifest;
    const sides = (manifest.sides ?? []).map((side, edge) => createNote(EDGES[edge], side));
    const labelNote = createNote("label", label);
    this.elements = [labelNote, this.#slice, this.#zoom, this.#window, ...sides, this.#status, this.#spoken];
  }

  /** @param {number} index */
  showSlice(index) {
    if (this.manifest.count <= 1) return;
    const numbers = { n: index + 1, total: this.manifest.count };
    if (runsInTime(this.manifest)) setText(this.#slice, t("Frame {n} of {total}", numbers));
    else setText(this.#slice, t("Slice {n} of {total}", numbers));
  }

  /** @param {number} scale Screen pixels for one of the image's. */
  showZoom(scale) {
    setText(this.#zoom, `${Math.round(scale * 100)}%`);
  }

  /**
   * @param {Voi | undefined} voi
   * @param {boolean} inverted
   */
  showWindow(voi, inverted) {
    const texts = [];
    if (voi) {
      const numbers = { width: formatWindowValue(voi.width), level: formatWindowValue(voi.centre) };
      texts.push(t("W {width} L {level}", numbers));
    }
    if (inverted) texts.push(t("Inverted"));
    setText(this.#window, texts.join(" · "));
  }

  /** @param {string} length */
  speakLength(length) {
    setText(this.#spoken, length);
  }

  /** @param {"shown" | "loading" | "failed"} status Of the slice or frame that the reader wants. */
  showStatus(status) {
    if (status === "shown") {
      setText(this.#status, "");
    } else if (status === "loading") {
      setText(this.#status, t("Loading…"));
    } else if (capabilitiesOf(this.manifest).plays) {
      setText(this.#status, t("The clip stopped loading. Press Play to try again."));
    } else {
      setText(this.#status, t("This slice could not be loaded. Trying again…"));
    }
  }
}
