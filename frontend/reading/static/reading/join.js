// The open link's page. The browser keeps a random key, which lets a participant back in from here, and nobody else.
import { byId } from "./dom.js";
import { browserStorage } from "./storage.js";

function randomKey() {
  return crypto.getRandomValues(new Uint32Array(5)).join("-");
}

const browserKey = browserStorage.get("key") ?? randomKey();
browserStorage.set("key", browserKey);

const keyInput = /** @type {HTMLInputElement} */ (byId("browser-key"));
keyInput.value = browserKey;
byId("start").removeAttribute("disabled");
