/** The set-up forms: controls that depend on others, lists, and never losing what was typed. */

const draft = /** @type {HTMLFormElement | null} */ (document.querySelector("form[data-draft]"));

function noteChange() {
  draft?.setAttribute("data-unsaved", "");
  const note = document.getElementById("unsaved");
  if (note && !note.textContent) note.textContent = "Not saved yet";
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function showDependants(control) {
  const value =
    control instanceof HTMLInputElement && control.type === "checkbox" && !control.checked ? "" : control.value;
  for (const dependant of document.querySelectorAll(`[data-when="${CSS.escape(control.name)}"]`)) {
    dependant.toggleAttribute("hidden", !dependant.getAttribute("data-is")?.split(" ").includes(value));
  }
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (draft?.contains(target)) noteChange();
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) showDependants(target);
});

/** An item carries its own name, so its place in the page is all that says where it stands in the list. */
document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("[data-move], [data-remove]") : null;
  const item = button?.closest(".item");
  if (!(button instanceof HTMLElement) || !item) return;
  if (button.dataset.move === "up") item.after(item.previousElementSibling ?? "");
  else if (button.dataset.move === "down") item.before(item.nextElementSibling ?? "");
  else {
    if (item.querySelector(".item") && !window.confirm(`${button.ariaLabel}, with all that is in it?`)) return;
    /** @type {HTMLElement | null | undefined} */ (
      item.closest(".list")?.querySelector(":scope > div > [data-add]")
    )?.focus();
    item.remove();
  }
  noteChange();
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (!(target instanceof Element) || !target.matches(".items")) return;
  /** @type {HTMLElement | null | undefined} */ (
    target.lastElementChild?.querySelector("input:not([type=hidden]), select")
  )?.focus();
  noteChange();
});

/**
 * A choice of sheet, column or folder has the server draw the fields that follow from it. A reply that knows nothing
 * of a later choice would take that choice back, so the server is asked again.
 */
for (const part of document.querySelectorAll("#matching, #table-menus")) {
  const choices = () => JSON.stringify([...new FormData(part.closest("form") ?? undefined)]);
  const rematch = () => part.dispatchEvent(new Event("rematch"));
  let choicesSent = "";

  part.addEventListener("htmx:beforeRequest", () => {
    choicesSent = choices();
  });
  part.addEventListener("change", ({ target }) => {
    if (target instanceof Element && target.matches("[data-rematch]")) rematch();
  });
  part.addEventListener("htmx:beforeSwap", (event) => {
    if (choices() === choicesSent) return;
    event.preventDefault();
    setTimeout(rematch);
  });
}

/** Going to another step saves this one first. */
document.getElementById("steps")?.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (
    !link ||
    !draft?.hasAttribute("data-unsaved") ||
    document.querySelector(".conflict") ||
    event.ctrlKey ||
    event.metaKey
  )
    return;
  event.preventDefault();
  draft.append(Object.assign(document.createElement("input"), { type: "hidden", name: "then", value: link.pathname }));
  draft.requestSubmit();
});

let leaving = false;
draft?.addEventListener("submit", () => {
  leaving = true;
});
document.querySelector("[data-discard]")?.addEventListener("click", () => {
  leaving = true;
});
window.addEventListener("beforeunload", (event) => {
  if (!leaving && draft?.hasAttribute("data-unsaved")) event.preventDefault();
});

document.querySelector(".form .errorlist")?.scrollIntoView({ block: "center" });
