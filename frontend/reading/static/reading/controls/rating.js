// A number on a slider, which can also be typed. The slider shows no thumb until it is touched, to suggest no answer.
/** @import {CreateControl} from "./contract" */
import { el } from "../dom.js";
import { t } from "../i18n.js";
import { formatNumber } from "../numbers.js";
import { endLabels } from "../questions/options.js";
import { questionText } from "../wording.js";
import { NumberBox } from "./number.js";

/**
 * Whole numbers, or a hundred steps on a short range such as 0 to 1.
 * @param {number} range
 */
function sliderStep(range) {
  if (range >= 10) return 1;
  return range / 100;
}

/** @type {CreateControl} */
export function ratingControl(question) {
  const min = question.min ?? 0;
  const max = question.max ?? 100;
  const numberBox = new NumberBox({ ...question, min, max }, "%");
  const step = sliderStep(max - min);
  const slider = el("input", { type: "range", min, max, step, "aria-label": questionText(question) });

  function copyBoxToSlider() {
    const number = numberBox.value();
    const isUnanswered = number === undefined || Number.isNaN(number);
    slider.classList.toggle("untouched", isUnanswered);
    if (isUnanswered) {
      slider.setAttribute("aria-valuetext", t("Not answered"));
    } else {
      slider.setAttribute("aria-valuetext", String(number));
      slider.value = String(number);
    }
  }

  function copySliderToBox() {
    numberBox.textBox.value = formatNumber(slider.valueAsNumber);
    numberBox.textBox.dispatchEvent(new Event("input", { bubbles: true }));
  }

  slider.addEventListener("input", copySliderToBox);
  // A click on the very middle moves nothing, so it fires no input event.
  slider.addEventListener("click", copySliderToBox);
  numberBox.textBox.addEventListener("input", copyBoxToSlider);
  copyBoxToSlider();

  const ends = endLabels(question.low || formatNumber(min), question.high || formatNumber(max));
  numberBox.node.classList.add("rating");
  numberBox.node.prepend(el("div", {}, slider, ends));
  return numberBox;
}
