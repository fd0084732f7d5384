// The open link's page. The browser's key, which is no link, lets a participant back in here and nobody else.
import { preferences } from "./device.js";
import { byId } from "./dom.js";

const randomKey = () => crypto.getRandomValues(new Uint32Array(5)).join("-");

const value = preferences.get("key") ?? randomKey();
preferences.set("key", value);
Object.assign(byId("browser-key"), { value });
byId("start").removeAttribute("disabled");
