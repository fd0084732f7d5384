// Consecutive questions on the same scale stand as rows under one set of column headings.
/** @import {Field} from "./field.js" */
import { el } from "../dom.js";

/**
 * @param {Field} first
 * @param {Field} second
 */
function shareScale(first, second) {
  const scaleId = first.control.matrixRow?.scaleId;
  return scaleId !== undefined && scaleId === second.control.matrixRow?.scaleId;
}

/** @param {Field[]} rows */
function matrixNode(rows) {
  const headings = rows[0].control.matrixRow?.headings ?? [];
  const headingCells = headings.map((heading) => el("span", {}, heading));
  const headingRow = el("div", { class: "headings", "aria-hidden": "true" }, el("div", {}, ...headingCells));
  const matrix = el("div", { class: "matrix" }, headingRow, ...rows.map((row) => row.node));
  matrix.style.setProperty("--columns", String(headings.length));
  return matrix;
}

/**
 * The nodes of a page's questions: a matrix for each run on one scale, and each other question by itself.
 * @param {Field[]} fields
 */
export function groupIntoMatrices(fields) {
  /** @type {Field[][]} */
  const runs = [];
  for (const field of fields) {
    const lastRun = runs.at(-1);
    if (lastRun && shareScale(lastRun[0], field)) {
      lastRun.push(field);
    } else {
      runs.push([field]);
    }
  }
  return runs.map((run) => {
    if (run.length === 1) return run[0].node;
    return matrixNode(run);
  });
}
