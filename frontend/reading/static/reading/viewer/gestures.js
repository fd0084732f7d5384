// Mouse, pen and touch, as on a workstation: the chosen tool on the left button or one finger, the window on the
// right button, pan on the middle, the wheel through slices, two fingers to zoom and pan.

/** @import { Point, Tool } from "./types" */
/** @import { Pane } from "./pane.js" */

const WINDOW_PIXELS = 300; // to move the level by one width
const WHEEL_NOTCH = 40; // trackpads send many small steps, and a mouse one of 50 or more
const CLICK_PIXELS = 4;

/** @param {Point[]} points */
const middle = ([a, b]) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
/** @param {Point[]} points */
const distance = ([a, b]) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * @param {Pane} pane
 * @param {() => Tool} chosenTool
 */
export function listen(pane, chosenTool) {
  const { surface, camera, manifest } = pane;
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Tool} */
  let tool = "pan";
  let start = { x: 0, y: 0 };
  let scrolled = 0;
  /** A click has set the ruler's start, and the next will set its end. */
  let measuring = false;
  /** On a phone, one finger scrolls the page until the picture is zoomed in. */
  let scrollsPage = false;

  /** @param {MouseEvent} event */
  function locate({ clientX, clientY }) {
    const { left, top, width, height } = surface.getBoundingClientRect();
    return { x: ((clientX - left) * pane.canvas.width) / width, y: ((clientY - top) * pane.canvas.height) / height };
  }

  /** @param {number} slices any fraction is kept for the next time */
  function scroll(slices) {
    scrolled += slices;
    const whole = Math.trunc(scrolled);
    scrolled -= whole;
    if (whole) pane.step(whole);
  }

  /** @param {Point} point */
  function measureTo(point) {
    if (pane.ruler) pane.ruler.to = camera.toImage(point);
    pane.invalidate("ruler");
  }

  surface.addEventListener("pointerdown", (event) => {
    const point = locate(event);
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, point);
    tool = pointers.size > 1 || event.button === 1 ? "pan" : event.button === 2 ? "window" : chosenTool();
    start = point;
    scrollsPage = event.pointerType === "touch" && getComputedStyle(surface).touchAction !== "none";
    if (tool !== "ruler") return;
    if (!(measuring && pane.ruler?.slice === pane.medium.index)) {
      measuring = false;
      pane.ruler = { from: camera.toImage(point), to: camera.toImage(point), slice: pane.medium.index };
    }
    measureTo(point);
  });

  surface.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    measuring &&= chosenTool() === "ruler";
    if (!last) return measuring && measureTo(locate(event));
    const point = locate(event);
    const before = [...pointers.values()];
    pointers.set(event.pointerId, point);
    const [x, y] = [point.x - last.x, point.y - last.y];
    if (pointers.size > 1) {
      const after = [...pointers.values()];
      camera.pan(middle(after).x - middle(before).x, middle(after).y - middle(before).y);
      camera.magnify(distance(after) / distance(before) || 1, middle(after));
      pane.invalidate("zoom");
    } else if (tool === "pan") {
      if (scrollsPage) return;
      camera.pan(x, y);
      pane.invalidate("pan");
    } else if (tool === "window") {
      const pixels = WINDOW_PIXELS * devicePixelRatio;
      pane.nudgeWindow(x / pixels, (manifest.inverted ? -y : y) / pixels); // down always darkens
    } else if (tool === "scroll") {
      scroll(y / Math.min(24 * devicePixelRatio, pane.canvas.height / manifest.count));
    } else {
      measureTo(point);
    }
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    surface.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId) || tool !== "ruler") return;
      measuring = !measuring && distance([start, locate(event)]) < CLICK_PIXELS * devicePixelRatio;
    });
  }

  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? WHEEL_NOTCH : 1);
      const notches = Math.max(-1, Math.min(1, pixels / WHEEL_NOTCH));
      if (manifest.count > 1 && !event.ctrlKey && !event.metaKey) return scroll(notches);
      camera.magnify(1.2 ** -notches, locate(event));
      pane.invalidate("zoom");
    },
    { passive: false },
  );

  // With the zoom buttons, this reaches any part of the image without dragging.
  surface.addEventListener("dblclick", (event) => {
    if (chosenTool() === "ruler") return;
    const point = locate(event);
    camera.pan(pane.canvas.width / 2 - point.x, pane.canvas.height / 2 - point.y);
    camera.magnify(2);
    pane.invalidate("zoom");
  });
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
}
