/** One case in the readers' own viewer, as first seen or with one of its explanations. */

import { Stage } from "../reading/viewer/index.js";

/** @import { Explanation, View } from "../reading/viewer/types" */

const element = document.getElementById("stage");

if (element) {
  /** @type {{views: View[], explanations: Explanation[]}} */
  const { views, explanations } = JSON.parse(document.getElementById("case")?.textContent ?? "");
  // The page has links and fields of its own, so the keys work only on the image.
  const stage = new Stage(element, { keysEnabled: () => false });

  /** @param {Explanation} [explanation] */
  const show = async (explanation) => {
    const beside = explanation?.medium && ["image", "clip"].includes(explanation.kind) ? [explanation.medium] : [];
    try {
      if (views.some((view) => !view.manifest)) throw new Error("not prepared");
      await stage.show([...views, ...beside], { explanations: explanation ? [explanation] : [], sameCase: true });
      element.dataset.shown = explanation?.kind ?? "plain";
    } catch {
      document.getElementById("unshown")?.removeAttribute("hidden");
    }
  };
  // A choice may have been made while this module was still loading.
  const showChosen = () => {
    const chosen = document.querySelector("#layers :checked")?.getAttribute("value");
    show(chosen ? explanations[Number(chosen)] : undefined);
  };
  document.getElementById("layers")?.addEventListener("change", showChosen);
  showChosen();
}
