// How the views share the stage.

/** @import { Pane } from "./pane.js" */

const TRANSPORT_HEIGHT = 40;

/**
 * The number of columns that leaves the images largest. In a tie, more columns win.
 * @param {Pane[]} panes
 * @param {number} width The stage's, in CSS pixels.
 * @param {number} height
 */
export function bestColumnCount(panes, width, height) {
  let best = 1;
  let largestArea = 0;
  for (let columns = 1; columns <= panes.length; columns++) {
    const rows = Math.ceil(panes.length / columns);
    let area = 0;
    for (const pane of panes) area += fittedArea(pane, width / columns, height / rows);
    if (area >= largestArea) {
      best = columns;
      largestArea = area;
    }
  }
  return best;
}

/**
 * The area of a pane's image once it is fitted into a cell of the grid.
 * @param {Pane} pane
 * @param {number} cellWidth
 * @param {number} cellHeight
 */
function fittedArea(pane, cellWidth, cellHeight) {
  const { width, height, aspect = 1 } = pane.manifest;
  const widthOverHeight = width / (height * aspect);
  let freeHeight = cellHeight;
  if (pane.transport) freeHeight = Math.max(0, cellHeight - TRANSPORT_HEIGHT);
  const fittedWidth = Math.min(cellWidth, freeHeight * widthOverHeight);
  return fittedWidth ** 2 / widthOverHeight;
}
