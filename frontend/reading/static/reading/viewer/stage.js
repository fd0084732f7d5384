// The views of a case side by side, under one toolbar.

import { el } from "../dom.js";
import { t } from "../i18n.js";
import { Clip } from "./clip.js";
import { createCommands, keyName } from "./commands.js";
import { listen } from "./gestures.js";
import { Overlays } from "./overlays.js";
import { Pane } from "./pane.js";
import { holdAll, letGo } from "./store.js";
import { createToolbar } from "./toolbar.js";

/** @import { Explanation, Report, Tool, View } from "./types" */
/** @import { Stills } from "./stills.js" */
/** @import { Medium } from "./store.js" */

/** Resolves after the browser has put the next frame together, and so never in a hidden tab. */
const presented = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export class Stage {
  /** @type {Pane[]} */
  panes = [];
  /** @type {Pane | undefined} */
  active;
  overlays = new Overlays(this);
  alone = false;
  /** @type {Tool | undefined} */
  #tool;
  #grid = el("div", { class: "viewer-grid", "data-loading": t("Loading…") });
  #changesDue = 0;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /**
   * @param {HTMLElement} parent
   * @param {object} options
   * @param {Report} [options.onEvent]
   * @param {() => number} [options.now] The clock, in milliseconds, on which the events' durations are taken.
   * @param {() => boolean} [options.keysEnabled] Whether the keys also work while the focus is outside the image.
   */
  constructor(parent, { onEvent = () => {}, now = () => performance.now(), keysEnabled = () => true }) {
    this.report = onEvent;
    this.now = now;
    this.commands = createCommands(this);
    this.shortcuts = this.commands.map(({ keys, shown, label }) => ({ keys: shown ?? keys[0], label }));
    this.toolbar = createToolbar(this, this.commands);
    this.element = el("div", { class: "viewer" }, this.toolbar.element, this.#grid);
    parent.append(this.element);
    new ResizeObserver(() => this.#layOut()).observe(this.#grid);
    document.addEventListener("keydown", (event) => this.#press(event, keysEnabled()));
    document.addEventListener("fullscreenchange", () => this.refresh());
  }

  /**
   * Fetches the views and the explanations that lie over them, and shows all at once. Resolves once they are really
   * painted, and rejects if one cannot be. What is already on the stage stays as the reader left it. With `sameCase`,
   * so do the zoom and pan of a view that is replaced, as by an aided clip.
   * @param {View[]} views
   * @param {{explanations?: Explanation[], sameCase?: boolean}} options
   */
  show(views, { explanations = [], sameCase = false } = {}) {
    return this.#inTurn(async () => {
      const before = this.panes;
      /** @param {View} view */
      const paneOf = (view) => this.panes.find((pane) => pane.medium.view.url === view.url);
      // The last case must not linger under the next one's questions.
      this.#remove(before.filter((pane) => !views.some((view) => view.url === pane.medium.view.url)));
      const missing = views.filter((view) => !paneOf(view));
      const marks = this.overlays.keep(explanations, views);
      const media = await holdAll([...missing, ...marks.flatMap(({ medium }) => medium ?? [])]);
      const added = media.splice(0, missing.length).map((medium) => this.#add(medium));
      this.panes = views.flatMap((view) => paneOf(view) ?? []);
      this.panes.forEach((pane, place) => {
        const { element, camera } = pane;
        if (this.#grid.children[place] !== element) this.#grid.insertBefore(element, this.#grid.children[place]);
        pane.usage.place = place;
        const old = before[place];
        if (sameCase && old && !this.panes.includes(old) && added.includes(pane)) {
          Object.assign(camera, { zoom: old.camera.zoom, centre: old.camera.centre });
        }
      });
      for (const mark of marks) this.overlays.add(mark, mark.medium && /** @type {Stills} */ (media.shift()));
      // A view or a mark that is out of sight would be advice that the reader never got.
      if (added.length || marks.some(({ view = 0 }) => this.panes[view] !== this.active)) this.alone = false;
      this.activate(added[0] ?? this.active ?? this.panes[0]);
      await this.#paint();
      if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
      for (const { medium } of added) if (medium instanceof Clip && !medium.view.max_plays) medium.play();
    });
  }

  /** Reports how long each view and overlay has been on screen since the last call. */
  flush() {
    this.overlays.flush();
    for (const pane of this.panes) pane.usage.flush();
  }

  pause() {
    for (const { medium } of this.panes) medium.pause();
  }

  /**
   * Changes to the stage happen one after another, however they are called.
   * @param {() => Promise<void>} change
   */
  #inTurn(change) {
    this.#changesDue++;
    const done = this.#turn.then(change).finally(() => this.#changesDue--);
    this.#turn = done.catch(() => {});
    return done;
  }

  /** Waits until each view is drawn with its marks, unless the stage has gone out of sight and another change is due. */
  async #paint() {
    const behind = () => this.panes.filter((pane) => pane.behind && !pane.element.hidden);
    for (;;) {
      for (const pane of behind()) pane.paint(true);
      const drawn = !behind().length;
      await presented();
      if (drawn || (this.#changesDue > 1 && !this.element.offsetParent)) return;
      const failed = behind().find(({ failure, canvas }) => failure || !canvas.getContext("2d"));
      if (!failed) continue;
      const reason = failed.failure || "the browser has no memory left to draw in";
      this.#remove([failed]);
      throw new Error(reason);
    }
  }

  /** @param {Medium} medium */
  #add(medium) {
    const pane = new Pane(medium, this);
    listen(pane, () => this.toolOf(pane));
    for (const type of ["pointerdown", "wheel", "focusin"]) {
      pane.element.addEventListener(type, () => this.active !== pane && this.activate(pane), { passive: true });
    }
    this.panes = [...this.panes, pane];
    return pane;
  }

  /** @param {Pane[]} panes */
  #remove(panes) {
    this.overlays.remove(panes.flatMap((pane) => pane.layers));
    for (const pane of panes) {
      pane.usage.flush();
      pane.destroy();
      letGo(pane.medium);
      if (this.active === pane) this.active = undefined;
    }
    this.panes = this.panes.filter((pane) => !panes.includes(pane));
  }

  /** Takes the number of columns that leaves the images largest. */
  #layOut() {
    const panes = this.panes.filter((pane) => !pane.element.hidden);
    const { clientWidth, clientHeight } = this.#grid;
    const areas = panes.map((_, index) => {
      const [across, down] = [clientWidth / (index + 1), clientHeight / Math.ceil(panes.length / (index + 1))];
      return panes.reduce((area, { manifest: { width, height, aspect = 1 }, transport }) => {
        const shape = width / (height * aspect);
        return area + Math.min(across, Math.max(0, down - (transport ? 40 : 0)) * shape) ** 2 / shape;
      }, 0);
    });
    this.#grid.style.setProperty("--columns", String(areas.lastIndexOf(Math.max(...areas)) + 1 || 1));
  }

  /** @param {Pane | undefined} pane */
  activate(pane) {
    const hadFocus = this.active?.element.contains(document.activeElement);
    this.active = pane;
    this.showAlone(this.alone);
    if (hadFocus && !pane?.element.contains(document.activeElement)) pane?.surface.focus();
  }

  /** @param {boolean} alone */
  showAlone(alone) {
    this.alone = alone && this.panes.length > 1;
    for (const pane of this.panes) {
      pane.element.hidden = this.alone && pane !== this.active;
      pane.element.classList.toggle("viewer-active", pane === this.active && this.panes.length > 1);
      if (pane.element.hidden) pane.medium.pause();
    }
    this.refresh();
    this.#layOut();
  }

  /**
   * @param {Pane} pane
   * @param {Tool} tool
   */
  offers({ manifest }, tool) {
    return tool === "scroll" ? manifest.kind === "series" : tool !== "ruler" || Boolean(manifest.spacing);
  }

  /**
   * @param {Pane} pane
   * @returns {Tool}
   */
  toolOf(pane) {
    if (this.#tool && this.offers(pane, this.#tool)) return this.#tool;
    return this.offers(pane, "scroll") ? "scroll" : "pan";
  }

  /** @param {Tool | undefined} tool */
  choose(tool) {
    this.#tool = tool;
    this.refresh();
  }

  refresh() {
    if (this.active) this.toolbar.update(this.active);
    for (const pane of this.panes) {
      if (pane.surface.dataset.tool !== this.toolOf(pane)) pane.surface.dataset.tool = this.toolOf(pane);
      pane.surface.toggleAttribute("data-zoomed", pane.camera.zoom > 1);
    }
  }

  /**
   * @param {KeyboardEvent} event
   * @param {boolean} everywhere
   */
  #press(event, everywhere) {
    const { active } = this;
    const { target } = event;
    const key = keyName(event);
    if (!active || !(target instanceof Element) || !this.element.offsetParent) return;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") || this.element.closest("[inert]")) return;
    if (target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])")) return;
    if (!everywhere && target !== active.surface) return;
    // Arrows, the space bar and their like stay with whichever control has the focus.
    const navigates = !/^(Shift\+)?\S$/.test(key);
    if (navigates && target.matches(key === " " ? "input, select, button, summary" : "input, select")) return;
    const command = this.commands.find(({ keys, applies }) => keys.includes(key) && applies?.(active) !== false);
    if (!command) return;
    event.preventDefault();
    command.run(active, key);
  }
}
