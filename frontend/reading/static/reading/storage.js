// What the browser remembers. Computers are shared, so the token is never stored: a reader's entries are filed under
// a 64-bit digest of their address, from which the much longer token cannot be recovered.

const FNV_OFFSET_BASIS = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;

/**
 * The FNV-1a hash of a text. `crypto.subtle` would do, but is missing on a hospital's plain-HTTP intranet.
 * @param {string} text
 */
function digest(text) {
  let hash = FNV_OFFSET_BASIS;
  for (const byte of new TextEncoder().encode(text)) {
    hash ^= BigInt(byte);
    hash = BigInt.asUintN(64, hash * FNV_PRIME);
  }
  return hash.toString(36);
}

/** JSON values in `localStorage`, under one prefix. No method throws where storage is full or switched off. */
class JsonStorage {
  /** @param {string} prefix */
  constructor(prefix) {
    this.prefix = prefix;
  }

  /**
   * @param {string} name
   * @returns {any} Null if nothing is stored under this name.
   */
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(`${this.prefix}.${name}`) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} name
   * @param {unknown} value
   * @returns {boolean} Whether it was stored.
   */
  set(name, value) {
    try {
      localStorage.setItem(`${this.prefix}.${name}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  /** @param {string} name */
  remove(name) {
    try {
      localStorage.removeItem(`${this.prefix}.${name}`);
    } catch {
      // Storage is switched off, so it holds nothing.
    }
  }
}

/** For everyone who uses this browser, such as the theme. */
export const browserStorage = new JsonStorage("firstread");
/** For the reader whose link is open. */
export const readerStorage = new JsonStorage(`firstread.${digest(location.pathname)}`);
