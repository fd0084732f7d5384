// The reading room: shows the step that the server names, and sends what the reader confirms.
/** @import {Answer, Happening, Step} from "./types.js" */
import { currentStep, persist, sendEvents } from "./api.js";
import { own } from "./device.js";
import { connectDialogs, covered, noteAnswered } from "./dialogs.js";
import { byId } from "./dom.js";
import { notePace, notify, showProgress } from "./header.js";
import { t } from "./i18n.js";
import { connectInput } from "./input.js";
import { deliver, unsent } from "./outbox.js";
import { contactLine, pageScreen, screenSuffices, smallScreen } from "./pages.js";
import { Turn } from "./turn.js";
import { release } from "./viewer/index.js";
import { Workstation } from "./workstation.js";

const WAIT_POLL_MS = 60_000;
const room = byId("room");
/** @type {Step | undefined} */
let step;
/** @type {Turn | undefined} Only on a step that takes an answer. */
let turn;
let tooSmall = false;
let poll = 0;
let screenReported = false;

const sending = () => turn?.state === "sending";

const workstation = new Workstation(
  (event) => (event.type === "media_failure" ? report(event) : turn?.clock.log(event)),
  () => turn?.clock.seen ?? 0,
);

/** Sent at once and without waiting, for what may never be followed by an answer. @param {Happening[]} events */
function report(...events) {
  if (!step || !events.length) return;
  const stamped = events.map((event) => ({ at_ms: turn?.clock.place ?? 0, ...event }));
  sendEvents(step.index, stamped, { keepalive: true }).catch(() => turn?.clock.events.push(...stamped));
}

/** Once a page load, and not before consent, when the server would keep nothing. */
function reportScreen() {
  if (screenReported || !step?.index) return;
  screenReported = true;
  report({
    type: "open",
    width: innerWidth,
    height: innerHeight,
    screen_width: screen.width,
    screen_height: screen.height,
    pixel_ratio: devicePixelRatio,
    touch: navigator.maxTouchPoints > 0,
    theme: document.documentElement.dataset.theme,
  });
}

/** @param {Step} next */
function show(next) {
  workstation.finish();
  turn?.enter("over");
  clearTimeout(poll);
  // A correction may have replaced a file that was fetched ahead, under the same address.
  if (next.version !== step?.version) release();
  step = next;
  tooSmall = step.kind !== "end" && !screenSuffices(step.study);
  turn = tooSmall || step.kind === "end" || step.kind === "wait" ? undefined : new Turn(step, submit, mayDecide);
  Object.assign(room.dataset, { index: step.index, kind: step.kind, key: step.key, state: turn ? "loading" : "idle" });
  showProgress(step);
  reportScreen();

  if (turn && step.case) {
    workstation.lay(step, turn.clock, paint, turn.form.node, turn.footer);
    if (!workstation.node.isConnected) room.replaceChildren(workstation.node);
  } else {
    workstation.clear();
    room.replaceChildren(tooSmall ? smallScreen(step.study) : pageScreen(step, turn?.form.node, turn?.footer));
  }
  room.querySelector("h1")?.focus({ preventScroll: true });

  if (step.kind === "wait") refreshAt(step.opens_at);
  if (step.kind === "end") for (const name of ["draft", "pace"]) own.set(name, null);
  if (turn) paint();
  else workstation.lookAhead(step);
}

/** No answer is possible, and no time counts, until the step's media are on screen. */
async function paint() {
  const mine = turn;
  if (!mine || sending()) return;
  const first = mine.state === "loading";
  try {
    await workstation.paint();
  } catch (error) {
    if (mine !== turn || sending()) return;
    mine.enter("loading");
    report({ type: "media_failure", reason: String(error).slice(0, 200) });
    workstation.showFailure(contactLine(mine.step.study), retry);
    return;
  }
  if (mine !== turn || !first) return;
  noteAway();
  mine.enter("ready");
  workstation.watch();
  workstation.lookAhead(mine.step);
}

/** The media may have been refused because the reader went on elsewhere. */
async function retry() {
  const failed = turn;
  await refresh();
  if (turn === failed) paint();
}

/** No decision is taken on a clip that was not shown. */
function mayDecide() {
  const unseen = step?.kind === "read" && workstation.unseenClip();
  if (!unseen) return true;
  notify(unseen.plays ? t("Play the clip to its end before you decide.") : t("Play the clip before you decide."));
  return false;
}

/** @param {Answer} answer */
async function submit(answer) {
  const mine = /** @type {Turn} */ (turn);
  workstation.finish();
  const { step: next, code, errors } = await deliver(answer);
  if (mine !== turn) return;
  if (!next || code === "early") {
    if (next && (next.index !== answer.index || next.kind !== mine.step.kind)) return show(next);
    mine.enter("ready");
    workstation.watch();
    mine.form.reject(Object.keys(errors ?? {}));
    notify(next ? t("That was too soon. Please confirm again.") : t("Your answer was not accepted. Please check it."));
    return;
  }
  own.set("draft", null);
  if (!code) notePace(mine.step, next, answer.visible_ms);
  if (!code) noteAnswered(mine.step);
  show(next);
  explain(code);
}

/** @param {string | undefined} code Why an answer was not stored. */
function explain(code) {
  if (code === "answered") notify(t("That step was already answered in another window, and the first answer stands."));
  if (code === "unplayed") notify(t("Play the clip to its end before you decide."));
}

/** The reader may have gone on in another window or on another device, or a wait may be over. */
async function refresh() {
  const before = step;
  const current = await currentStep().catch(() => null);
  if (!step || step !== before || sending()) return;
  const same = current?.index === step.index && current.kind === step.kind && current.key === step.key;
  if (current && !(same && current.opens_at === step.opens_at)) show(current);
  else if (step.kind === "wait") refreshAt(step.opens_at);
}

/** @param {string | null} moment This device's clock may be wrong, so the server is asked every minute too. */
function refreshAt(moment) {
  clearTimeout(poll);
  const left = Date.parse(moment ?? "") - Date.now();
  poll = setTimeout(refresh, left > -WAIT_POLL_MS ? Math.min(Math.max(left, 2000), WAIT_POLL_MS) : WAIT_POLL_MS);
}

function noteAway() {
  const away = document.hidden || covered();
  turn?.clock.setAway(away);
  if (away) workstation.stage.pause();
}

document.addEventListener("visibilitychange", () => {
  noteAway();
  turn?.clock.log({ type: document.hidden ? "hidden" : "visible" });
  if (document.hidden) turn?.saveDraft();
  else refresh();
});
addEventListener("pagehide", () => {
  if (!turn || sending()) return;
  turn.saveDraft();
  workstation.finish();
  report(...turn.clock.events.splice(0));
});
// Back and Forward may bring the page out of the browser's memory, showing a step that is long past.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("resize", () => step && tooSmall && screenSuffices(step.study) && show(step));
addEventListener("online", () => turn?.state === "loading" && retry());

connectInput(() => turn);
connectDialogs({
  step: () => step,
  show,
  shortcuts: () => workstation.stage.shortcuts,
  log: (event) => turn?.clock.log(event),
  onCover() {
    noteAway();
    // Otherwise the focus returns to the header's button, and Enter would open the dialog again.
    if (!covered()) room.querySelector("h1")?.focus({ preventScroll: true });
  },
});

const waiting = unsent();
const delivered = waiting ? await deliver(waiting) : {};
const first = delivered.step ?? (await persist(currentStep, () => notify(t("No connection. Trying again…"), true)));
notify("");
show(first);
explain(delivered.code);
