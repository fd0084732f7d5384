// The bar under a series or clip: where the reader is in it, and the means to move.

import { el, say } from "../dom.js";
import { t } from "../i18n.js";
import { decimalSign, formatNumber } from "../numbers.js";
import { Clip } from "./clip.js";
import { button, dress, menu, slider } from "./controls.js";

/** @import { Pane } from "./pane.js" */

const SPEEDS = [0.25, 0.5, 1, 1.5, 2];

/** @param {number} seconds */
function clock(seconds) {
  const whole = String(Math.floor(seconds % 60)).padStart(2, "0");
  return `${Math.floor(seconds / 60)}:${whole}${decimalSign}${Math.floor(seconds * 10) % 10}`;
}

/** @param {Pane} pane */
export function createTransport(pane) {
  const { medium } = pane;
  const { count, fps, seconds = 0 } = medium.view.manifest;
  const clip = medium instanceof Clip ? medium : undefined;
  const limited = Boolean(clip?.view.max_plays);
  const moving = Boolean(clip || fps);

  const play = button("play", t("Play"), () => pane.togglePlay(), "K");
  const back = button("back", moving ? t("Previous frame") : t("Previous slice"), () => pane.step(-1), ",");
  const forward = button("forward", moving ? t("Next frame") : t("Next slice"), () => pane.step(1), ".");
  const position = slider(moving ? t("Frame") : t("Slice"), (value) => pane.go(value - 1), 1, count);
  position.disabled = limited;
  const speed = menu(t("Speed"), () => pane.setSpeed(Number(speed.value)));
  speed.append(...SPEEDS.map((value) => el("option", { value }, `${formatNumber(value)}×`)));
  speed.value = String(medium.speed);
  const time = el("span", { class: "viewer-time" });
  const plays = el("span", { class: "viewer-plays", role: "status" });

  const marks = el("div", { class: "viewer-marks" });
  const track = el("div", { class: "viewer-track" }, position, marks);
  /** @type {Set<number>} */
  let marked = new Set();

  const steps = [back, track, forward];
  const controls = limited ? [play, track, time, plays] : moving ? [play, ...steps, time, speed] : steps;
  return {
    element: el("div", { class: "viewer-transport" }, ...controls),
    /** Ticks under the slider, or an explanation could lie unnoticed a hundred slices away. */
    mark() {
      marked = new Set(pane.layers.flatMap((layer) => (layer.on ? layer.markedSlices : [])));
      const ticks = [...marked].map((slice) => {
        const tick = el("span");
        tick.style.left = `${(slice / (count - 1)) * 100}%`;
        return tick;
      });
      marks.replaceChildren(...ticks);
    },
    update() {
      position.value = String(medium.index + 1);
      const numbers = { n: medium.index + 1, total: count };
      position.ariaValueText = marked.has(medium.index)
        ? t("{n} of {total}, marked by the AI", numbers)
        : t("{n} of {total}", numbers);
      if (medium.playing) dress(play, "pause", t("Pause"), "K");
      else if (clip && medium.index === count - 1) dress(play, "replay", t("Replay"), "K");
      else dress(play, "play", t("Play"), "K");
      if (clip) say(time, `${clock(clip.video.ended ? seconds : clip.seconds)} / ${clock(seconds)}`);
      if (clip?.plays) {
        say(plays, t("Plays left: {n}", { n: clip.plays.left }));
        play.ariaDisabled = String(!clip.playable);
      }
    },
  };
}
