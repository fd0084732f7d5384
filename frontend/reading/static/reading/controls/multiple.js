// Any number of options. The value is a list.
/** @import {CreateControl} from "./contract" */
import { t } from "../i18n.js";
import { optionsControl, rowLayout } from "../questions/options.js";

/** @type {CreateControl} */
export function multipleControl(question, { keys, besideCase }) {
  const layout = rowLayout(question.options, besideCase);
  const control = optionsControl(question, { inputType: "checkbox", layout, keys });
  return { ...control, defaultHelp: t("Pick all that apply.") };
}
