// The explanations that lie over a stage's views: placing them, switching them, and logging how long each was seen.

import { LAYER_KINDS, Layer } from "./layer.js";
import { letGo } from "./store.js";

/** @import { Explanation, View } from "./types" */
/** @import { Stills } from "./stills.js" */
/** @import { Stage } from "./stage.js" */

export class Overlays {
  /** @type {Layer[]} Replaced, never changed in place: that is how the toolbar notices. */
  layers = [];
  opacity = 0.5;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /**
   * Keeps those that are there already as the reader left them, removes the others, and returns the missing.
   * @param {Explanation[]} explanations
   * @param {View[]} views
   */
  keep(explanations, views) {
    const wanted = explanations.filter(({ kind }) => LAYER_KINDS.includes(kind));
    /** @param {Explanation} explanation */
    const layerOf = (explanation) =>
      this.layers.find((layer) => JSON.stringify(layer.explanation) === JSON.stringify(explanation));
    this.remove(this.layers.filter((layer) => !wanted.some((each) => layerOf(each) === layer)));
    for (const { view = 0, medium } of wanted) {
      const count = views[view]?.manifest.count;
      if (!count || (medium && (medium.manifest.kind === "clip" || ![1, count].includes(medium.manifest.count)))) {
        throw new Error("an explanation does not fit its view");
      }
    }
    return wanted.filter((explanation) => !layerOf(explanation));
  }

  /**
   * @param {Explanation} explanation
   * @param {Stills} [medium]
   */
  add(explanation, medium) {
    const layer = new Layer(explanation, medium, this.stage.now);
    const pane = this.stage.panes[layer.view];
    if (medium) medium.onChange = () => pane.invalidate();
    layer.start(pane.medium.index);
    pane.layers.push(layer);
    pane.behind = true;
    this.layers = [...this.layers, layer];
    this.#redraw([layer]);
  }

  /** @param {Layer[]} layers */
  remove(layers) {
    if (!layers.length) return;
    this.flush(layers);
    for (const { medium } of layers) if (medium) letGo(medium);
    this.layers = this.layers.filter((layer) => !layers.includes(layer));
    this.#redraw(layers);
  }

  toggle(layers = this.layers) {
    const on = !layers.some((layer) => layer.on);
    for (const layer of layers) {
      layer.on = on;
      this.#note(on ? "overlay_on" : "overlay_off", layer);
    }
    this.#redraw(layers);
  }

  /** @param {number} opacity */
  setOpacity(opacity) {
    this.opacity = opacity;
    for (const pane of this.stage.panes) pane.invalidate();
  }

  flush(layers = this.layers) {
    for (const layer of layers) {
      const ms = layer.watch.take();
      if (ms) this.#note("overlay_viewed", layer, { ms });
    }
  }

  /** @param {Layer[]} changed */
  #redraw(changed) {
    for (const pane of this.stage.panes) {
      if (!pane.layers.some((layer) => changed.includes(layer))) continue;
      pane.layers = pane.layers.filter((layer) => this.layers.includes(layer));
      pane.transport?.mark();
      pane.invalidate();
    }
  }

  /**
   * @param {string} type
   * @param {Layer} layer
   */
  #note(type, { explanation: { kind, label = "" }, view }, details = {}) {
    this.stage.report({ type, kind, label, view, ...details });
  }
}
