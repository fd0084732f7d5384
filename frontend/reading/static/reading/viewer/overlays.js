// The explanations that lie over a stage's views: placing them, switching them, and logging how long each was seen.

import { capabilitiesOf } from "./capabilities.js";
import { LAYER_KINDS, Layer } from "./layer.js";
import { letGo } from "./store.js";

/** @import { Explanation, View } from "./types" */
/** @import { Stills } from "./stills.js" */
/** @import { Stage } from "./stage.js" */

export class Overlays {
  /** @type {Layer[]} The array is replaced and never changed in place. That is how the toolbar notices a change. */
  layers = [];
  opacity = 0.5;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /**
   * Keeps the layers of these explanations as the reader left them, and removes the others.
   * Returns the explanations that still need a layer.
   * @param {Explanation[]} explanations
   * @param {View[]} views
   */
  keepOnly(explanations, views) {
    const wanted = explanations.filter((explanation) => LAYER_KINDS.includes(explanation.kind));
    const keptLayers = wanted.map((explanation) => this.#layerOf(explanation));
    this.remove(this.layers.filter((layer) => !keptLayers.includes(layer)));
    for (const explanation of wanted) {
      const view = views[explanation.view ?? 0];
      if (!fitsView(explanation, view)) throw new Error("an explanation does not fit its view");
    }
    return wanted.filter((explanation) => !this.#layerOf(explanation));
  }

  /**
   * Each screen brings its own copy of an explanation, so they are compared by content.
   * @param {Explanation} explanation
   */
  #layerOf(explanation) {
    const content = JSON.stringify(explanation);
    return this.layers.find((layer) => JSON.stringify(layer.explanation) === content);
  }

  /**
   * @param {Explanation} explanation
   * @param {Stills} [medium]
   */
  add(explanation, medium) {
    const layer = new Layer(explanation, medium, this.stage.now);
    const pane = this.stage.panes[layer.viewIndex];
    if (medium) medium.onChange = () => pane.requestPaint();
    layer.startAt(pane.medium.index);
    pane.layers.push(layer);
    pane.undrawn = true;
    this.layers = [...this.layers, layer];
    this.#updatePanesOf([layer]);
  }

  /** @param {Layer[]} layers */
  remove(layers) {
    if (layers.length === 0) return;
    this.flush(layers);
    for (const { medium } of layers) {
      if (medium) letGo(medium);
    }
    this.layers = this.layers.filter((layer) => !layers.includes(layer));
    this.#updatePanesOf(layers);
  }

  /** Switches the layers off if any of them is on, and else on. */
  toggle(layers = this.layers) {
    const on = !layers.some((layer) => layer.on);
    const eventType = on ? "overlay_on" : "overlay_off";
    for (const layer of layers) {
      layer.on = on;
      this.#record(eventType, layer);
    }
    this.#updatePanesOf(layers);
  }

  /** @param {number} opacity */
  setOpacity(opacity) {
    this.opacity = opacity;
    for (const pane of this.stage.panes) pane.requestPaint();
  }

  /** Reports how long each layer has been on screen since the last call. */
  flush(layers = this.layers) {
    for (const layer of layers) {
      const ms = layer.timeShown.takeMs();
      if (ms > 0) this.#record("overlay_viewed", layer, { ms });
    }
  }

  /** @param {Layer[]} changedLayers Those that were added, removed or switched. */
  #updatePanesOf(changedLayers) {
    for (const pane of this.stage.panes) {
      const affected = pane.layers.some((layer) => changedLayers.includes(layer));
      if (!affected) continue;
      pane.layers = pane.layers.filter((layer) => this.layers.includes(layer));
      pane.transport?.updateTicks();
      pane.requestPaint();
    }
  }

  /**
   * @param {string} type
   * @param {Layer} layer
   */
  #record(type, layer, details = {}) {
    const { kind, label = "" } = layer.explanation;
    this.stage.report({ type, kind, label, view: layer.viewIndex, ...details });
  }
}

/**
 * Boxes fit any view. A map must have stills: one for all slices of the view, or one for each.
 * @param {Explanation} explanation
 * @param {View | undefined} view
 */
function fitsView(explanation, view) {
  if (!view?.manifest.count) return false;
  if (!explanation.medium) return true;
  const { manifest } = explanation.medium;
  if (!capabilitiesOf(manifest).hasStills) return false;
  return manifest.count === 1 || manifest.count === view.manifest.count;
}
