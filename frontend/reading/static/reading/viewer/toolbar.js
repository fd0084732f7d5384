// The controls above the views. They act on the active view.

import { el } from "../dom.js";
import { t } from "../i18n.js";
import { button, menu, slider } from "./controls.js";
import { rounded } from "./pane.js";

/** @import { Command } from "./commands.js" */
/** @import { Layer } from "./layer.js" */
/** @import { Pane } from "./pane.js" */
/** @import { Stage } from "./stage.js" */

// A phone has room for one row. Its other tools are under "More tools".
const ALWAYS_SHOWN = ["zoomOut", "zoomIn", "fit"];

/**
 * @param {Stage} stage
 * @param {Command[]} commands
 */
export function createToolbar(stage, commands) {
  const buttons = commands.flatMap((command) => {
    const { icon, label, keys } = command;
    const run = () => stage.active && command.run(stage.active, keys[0]);
    return icon ? [{ command, control: button(icon, label, run, keys[0]) }] : [];
  });
  const windows = createWindowControls(stage);
  const layers = createLayerControls(stage);
  const controls = buttons.map(({ control }) => control);
  /** @param {HTMLElement[]} members */
  const group = (...members) => el("div", { class: "viewer-group" }, ...members);
  for (const { command, control } of buttons) {
    control.classList.toggle("viewer-extra", !ALWAYS_SHOWN.includes(command.icon ?? ""));
  }
  windows.preset.classList.add("viewer-extra");
  const more = button("more", t("More tools"), () => {
    more.ariaExpanded = String(more.ariaExpanded !== "true");
  });
  more.classList.add("viewer-more");
  more.ariaExpanded = "false";

  return {
    element: el(
      "div",
      { class: "viewer-toolbar", role: "group", "aria-label": t("Viewer tools") },
      more,
      group(...controls.slice(0, 4)),
      group(...controls.slice(4, 8)),
      group(windows.preset, ...controls.slice(8)),
      windows.sliders,
      layers.element,
    ),
    /** @param {Pane} pane */
    update(pane) {
      for (const { command, control } of buttons) {
        const [hidden, pressed] = [command.applies?.(pane) === false, command.pressed?.(pane).toString() ?? null];
        if (control.hidden !== hidden) control.hidden = hidden;
        if (control.ariaPressed !== pressed) control.ariaPressed = pressed;
      }
      windows.update(pane);
      layers.update();
    },
  };
}

/**
 * Presets, and two sliders for those who cannot drag on the image.
 * @param {Stage} stage
 */
function createWindowControls(stage) {
  /** @type {Pane | undefined} */
  let listed;
  const preset = menu(t("Window preset"), () => listed?.setWindow(listed.presets[preset.selectedIndex].voi));

  // The level runs over the whole range of values; the width, by ratios, from a thousandth of it to fourfold.
  /** @param {Pane} pane */
  const whole = ({ manifest }) => manifest.windows[manifest.windows.length - 1];
  const level = slider(
    t("Level"),
    (value) => listed?.setWindow({ ...listed.voi, centre: whole(listed).centre + (value / 400) * whole(listed).width }),
    -200,
    200,
  );
  const width = slider(
    t("Width"),
    (value) => listed?.setWindow({ ...listed.voi, width: whole(listed).width * 2 ** (value / 20) }),
    -200,
    40,
  );
  const sliders = el(
    "div",
    { class: "viewer-sliders", hidden: true },
    el("label", {}, t("Width"), width),
    el("label", {}, t("Level"), level),
  );

  return {
    preset,
    sliders,
    /** @param {Pane} pane */
    update(pane) {
      if (listed !== pane) {
        listed = pane;
        const options = pane.presets.map(({ label }) => el("option", {}, label));
        preset.replaceChildren(...options, el("option", { disabled: true }, t("Custom window")));
      }
      const { voi } = pane;
      preset.selectedIndex = pane.preset < 0 ? pane.presets.length : pane.preset;
      sliders.hidden = stage.toolOf(pane) !== "window";
      if (sliders.hidden) return;
      level.value = String(((voi.centre - whole(pane).centre) / whole(pane).width) * 400);
      width.value = String(Math.log2(voi.width / whole(pane).width) * 20);
      level.ariaValueText = rounded(voi.centre);
      width.ariaValueText = rounded(voi.width);
    },
  };
}

/**
 * A switch for each explanation on the images, and their opacity.
 * @param {Stage} stage
 */
function createLayerControls(stage) {
  /** @type {Record<string, string>} */
  const names = { heatmap: t("Heat map"), mask: t("Mask"), overlay: t("Overlay"), boxes: t("Boxes") };
  /** @param {Layer} layer */
  const nameOf = ({ explanation }) => explanation.label || names[explanation.kind];
  // It carries over to later cases, where 0 would hide explanations that the reader never knew of.
  const opacity = slider(t("Opacity"), (value) => stage.overlays.setOpacity(value / 100), 10);
  opacity.step = "5";
  opacity.title = t("Opacity");
  opacity.value = String(stage.overlays.opacity * 100);
  opacity.addEventListener("change", () => stage.report({ type: "overlay_opacity", opacity: stage.overlays.opacity }));
  const switches = el("div", { class: "viewer-switches" });
  const box = el("div", { class: "viewer-layers" }, switches, opacity);
  /** @type {Layer[]} */
  let listed = [];
  /** @type {{layers: Layer[], control: HTMLElement}[]} */
  let groups = [];

  return {
    element: box,
    update() {
      if (listed !== stage.overlays.layers) {
        listed = stage.overlays.layers;
        // One explanation across several views has one switch.
        groups = [...new Set(listed.map(nameOf))].map((name) => {
          const layers = listed.filter((layer) => nameOf(layer) === name);
          const control = button("layer", name, () => stage.overlays.toggle(layers), "X");
          control.append(el("span", {}, name));
          return { layers, control };
        });
        switches.replaceChildren(...groups.map(({ control }) => control));
      }
      for (const { layers, control } of groups) control.ariaPressed = String(layers.some((layer) => layer.on));
    },
  };
}
