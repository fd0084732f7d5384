// Everything that a key or a toolbar button does, in one list, so that the two and the help cannot disagree.
// Digits, Enter, Tab, ? and the top row of letters belong to the reading room.

import { t } from "../i18n.js";

/** @import { Tool } from "./types" */
/** @import { ICONS } from "./controls.js" */
/** @import { Pane } from "./pane.js" */
/** @import { Stage } from "./stage.js" */

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} keys as `keyName` spells them
 * @property {string} [shown] the keys as the help lists them, if not just the first
 * @property {keyof ICONS} [icon] gives it a button
 * @property {(pane: Pane, key: string) => void} run
 * @property {(pane: Pane) => boolean} [applies]
 * @property {(pane: Pane) => boolean} [pressed]
 */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SHIFTED_ARROWS = Object.keys(ARROWS).map((key) => `Shift+${key}`);
const ZOOM_STEP = Math.SQRT2;
const PAN_PIXELS = 48;

/** @param {KeyboardEvent} event */
export function keyName({ key = "", shiftKey }) {
  const name = key.length === 1 ? key.toUpperCase() : key;
  return shiftKey && /^([A-Z]|Arrow.*)$/.test(name) ? `Shift+${name}` : name;
}

/**
 * @param {Pane} pane
 * @param {number} factor
 */
function zoom(pane, factor) {
  pane.camera.magnify(factor);
  pane.invalidate("zoom");
}

/**
 * The arrows move the ruler's end by two screen pixels, and with Shift the whole ruler by eight.
 * @param {Pane} pane
 * @param {string} key
 */
function moveRuler(pane, key) {
  const { camera, canvas, medium } = pane;
  const whole = key.startsWith("Shift+");
  const [x, y] = ARROWS[key.replace("Shift+", "")].map((step) => step * (whole ? 8 : 2) * devicePixelRatio);
  const centre = camera.toImage({ x: canvas.width / 2, y: canvas.height / 2 });
  if (pane.ruler?.slice !== medium.index) pane.ruler = { from: centre, to: { ...centre }, slice: medium.index };
  for (const end of whole ? [pane.ruler.from, pane.ruler.to] : [pane.ruler.to]) {
    end.x += x / camera.placement.across;
    end.y += y / camera.placement.down;
  }
  pane.invalidate("ruler");
}

/**
 * Where two commands share a key, the first that applies has it.
 * @param {Stage} stage
 * @returns {Command[]}
 */
export function createCommands(stage) {
  /** @param {Pane} pane */
  const hasSlices = (pane) => pane.manifest.count > 1;
  const severalViews = () => stage.panes.length > 1;
  /**
   * @param {Tool} name
   * @param {string} label
   * @param {string} key
   * @returns {Command}
   */
  const tool = (name, label, key) => ({
    label,
    keys: [key],
    icon: name,
    run: (pane) => stage.choose(stage.toolOf(pane) === name ? undefined : name),
    applies: (pane) => stage.offers(pane, name),
    pressed: (pane) => stage.toolOf(pane) === name,
  });

  return [
    tool("scroll", t("Drag through slices"), "D"),
    tool("pan", t("Pan"), "H"),
    tool("window", t("Window and level"), "J"),
    tool("ruler", t("Measure"), "M"),
    { label: t("Zoom out"), keys: ["-", "_"], icon: "zoomOut", run: (pane) => zoom(pane, 1 / ZOOM_STEP) },
    { label: t("Zoom in"), keys: ["+", "="], icon: "zoomIn", run: (pane) => zoom(pane, ZOOM_STEP) },
    {
      label: t("Fit"),
      keys: ["F"],
      icon: "fit",
      run(pane) {
        pane.camera.fit();
        pane.invalidate();
      },
    },
    { label: t("Actual size"), keys: ["A"], icon: "actual", run: (pane) => zoom(pane, 1 / pane.camera.scale) },
    {
      label: t("Invert"),
      keys: ["N"],
      icon: "invert",
      pressed: (pane) => pane.inverted,
      run(pane) {
        pane.inverted = !pane.inverted;
        pane.invalidate("invert");
      },
    },
    { label: t("Reset the view"), keys: ["Z"], icon: "reset", run: (pane) => pane.reset() },
    {
      label: t("Show this view alone"),
      keys: ["G"],
      icon: "alone",
      applies: severalViews,
      pressed: () => stage.alone,
      run: () => stage.showAlone(!stage.alone),
    },
    {
      // The whole page, so that advice can never arrive out of sight.
      label: t("Full screen"),
      keys: ["S"],
      icon: "fullScreen",
      applies: () => document.fullscreenEnabled,
      pressed: () => Boolean(document.fullscreenElement),
      run: () =>
        document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
    },
    {
      label: t("Next view"),
      keys: ["V"],
      applies: severalViews,
      run: (pane) => stage.activate(stage.panes[(stage.panes.indexOf(pane) + 1) % stage.panes.length]),
    },
    {
      label: t("Next window preset"),
      keys: ["L"],
      run: (pane) => pane.setWindow(pane.presets[(pane.preset + 1) % pane.presets.length].voi),
    },
    {
      label: t("Brighter, darker"),
      keys: ["B", "Shift+B"],
      shown: `B, ${t("Shift")}+B`,
      run: (pane, key) => pane.nudgeWindow(0, (key === "B") === !pane.manifest.inverted ? -0.05 : 0.05),
    },
    {
      label: t("More contrast, less contrast"),
      keys: ["C", "Shift+C"],
      shown: `C, ${t("Shift")}+C`,
      run: (pane, key) => pane.nudgeWindow(key === "C" ? -0.1 : 0.1, 0),
    },
    {
      label: t("Show or hide the AI's marks"),
      keys: ["X"],
      applies: () => stage.overlays.layers.length > 0,
      run: () => stage.overlays.toggle(),
    },
    {
      label: t("Play or pause"),
      keys: ["K", " "],
      applies: ({ manifest }) => manifest.kind === "clip" || Boolean(manifest.fps),
      run: (pane) => pane.togglePlay(),
    },
    {
      label: t("While measuring: move the ruler's end, or with Shift all of it"),
      keys: [...Object.keys(ARROWS), ...SHIFTED_ARROWS],
      shown: "← ↑ ↓ →",
      applies: (pane) => stage.toolOf(pane) === "ruler",
      run: moveRuler,
    },
    {
      label: t("Previous, next slice or frame"),
      keys: [",", ".", ...Object.keys(ARROWS)],
      shown: "↑ ↓ , .",
      applies: hasSlices,
      run: (pane, key) => pane.step([",", "ArrowUp", "ArrowLeft"].includes(key) ? -1 : 1),
    },
    {
      label: t("Ten back, ten on, first, last"),
      keys: ["PageUp", "PageDown", "Home", "End"],
      shown: t("PgUp PgDn Home End"),
      applies: hasSlices,
      run: (pane, key) => pane.step({ PageUp: -10, PageDown: 10, Home: -Infinity }[key] ?? Infinity),
    },
    {
      label: t("Move the image"),
      keys: [...SHIFTED_ARROWS, ...Object.keys(ARROWS)],
      shown: `${t("Shift")} + ← ↑ ↓ →`,
      run(pane, key) {
        const [x, y] = ARROWS[key.replace("Shift+", "")].map((step) => -step * PAN_PIXELS * devicePixelRatio);
        pane.camera.pan(x, y);
        pane.invalidate("pan");
      },
    },
  ];
}
