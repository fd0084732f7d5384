/** The set-up forms: controls that depend on others, lists, and never losing what was typed. */

const draftForm = /** @type {HTMLFormElement | null} */ (document.querySelector("form[data-draft]"));

function markUnsaved() {
  draftForm?.setAttribute("data-unsaved", "");
  const note = document.getElementById("unsaved");
  if (note && !note.textContent) note.textContent = "Not saved yet";
}

function hasUnsavedChanges() {
  return Boolean(draftForm?.hasAttribute("data-unsaved"));
}

/** @param {Element | null | undefined} element */
function focusOn(element) {
  if (element instanceof HTMLElement) element.focus();
}

/**
 * An element with `data-when="flow" data-is="a b"` is shown only while the control named "flow" has the value a or b.
 * @param {HTMLInputElement | HTMLSelectElement} control
 */
function showDependants(control) {
  let value = control.value;
  if (control.matches("input[type=checkbox]:not(:checked)")) value = "";
  for (const dependant of document.querySelectorAll(`[data-when="${CSS.escape(control.name)}"]`)) {
    const shownFor = dependant.getAttribute("data-is")?.split(" ") ?? [];
    dependant.toggleAttribute("hidden", !shownFor.includes(value));
  }
}

/** @param {Event} event */
function onInput({ target }) {
  if (!(target instanceof Element)) return;
  if (draftForm?.contains(target)) markUnsaved();
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) showDependants(target);
}

/**
 * An item of a list carries its own field names, so only its place in the page says where it stands in the list.
 * @param {MouseEvent} event
 */
function moveOrRemoveItem({ target }) {
  if (!(target instanceof Element)) return;
  const button = target.closest("[data-move], [data-remove]");
  const item = button?.closest(".item");
  if (!(button instanceof HTMLElement) || !item) return;

  // It is the neighbour that moves, so that the button keeps the focus.
  if (button.dataset.move === "up") {
    if (item.previousElementSibling) item.after(item.previousElementSibling);
  } else if (button.dataset.move === "down") {
    if (item.nextElementSibling) item.before(item.nextElementSibling);
  } else {
    const holdsItems = item.querySelector(".item");
    if (holdsItems && !window.confirm(`${button.ariaLabel}, with all that is in it?`)) return;
    const addButton = item.closest(".list")?.querySelector(":scope > div > [data-add]");
    focusOn(addButton);
    item.remove();
  }
  markUnsaved();
}

/** @param {Event} event */
function focusAddedItem({ target }) {
  if (!(target instanceof Element) || !target.matches(".items")) return;
  const firstField = target.lastElementChild?.querySelector("input:not([type=hidden]), select");
  focusOn(firstField);
  markUnsaved();
}

/**
 * After a choice of sheet, column or folder, the server draws the fields that follow from it. A reply that knows
 * nothing of a later choice would take that choice back, so it is dropped and the server is asked again.
 * @param {Element} part
 */
function redrawAfterChoices(part) {
  let choicesSent = "";

  function currentChoices() {
    const fields = new FormData(part.closest("form") ?? undefined);
    return JSON.stringify([...fields]);
  }

  function askServer() {
    part.dispatchEvent(new Event("rematch"));
  }

  part.addEventListener("change", ({ target }) => {
    if (target instanceof Element && target.matches("[data-rematch]")) askServer();
  });
  part.addEventListener("htmx:beforeRequest", () => {
    choicesSent = currentChoices();
  });
  part.addEventListener("htmx:beforeSwap", (event) => {
    if (currentChoices() === choicesSent) return;
    event.preventDefault();
    setTimeout(askServer);
  });
}

/**
 * A link to another page of the set-up saves this one first.
 * @param {MouseEvent} event
 */
function saveBeforeFollowingLink(event) {
  if (!draftForm || !hasUnsavedChanges() || !(event.target instanceof Element)) return;
  const link = event.target.closest("a");
  const opensNewTab = event.ctrlKey || event.metaKey;
  const hasConflict = document.querySelector(".conflict");
  if (!link || opensNewTab || hasConflict) return;

  event.preventDefault();
  const nextPage = document.createElement("input");
  nextPage.type = "hidden";
  nextPage.name = "then";
  nextPage.value = link.pathname;
  draftForm.append(nextPage);
  draftForm.requestSubmit();
}

function warnBeforeLosingChanges() {
  let leavingOnPurpose = false;
  const allowLeaving = () => {
    leavingOnPurpose = true;
  };
  draftForm?.addEventListener("submit", allowLeaving);
  document.querySelector("[data-discard]")?.addEventListener("click", allowLeaving);
  window.addEventListener("beforeunload", (event) => {
    if (hasUnsavedChanges() && !leavingOnPurpose) event.preventDefault();
  });
}

document.addEventListener("input", onInput);
document.addEventListener("click", moveOrRemoveItem);
document.addEventListener("htmx:afterSwap", focusAddedItem);
for (const part of document.querySelectorAll("#matching, #table-menus")) redrawAfterChoices(part);
document.getElementById("steps")?.addEventListener("click", saveBeforeFollowingLink);
warnBeforeLosingChanges();
document.querySelector(".form .errorlist")?.scrollIntoView({ block: "center" });
