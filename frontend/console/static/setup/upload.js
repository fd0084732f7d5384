/** Sends dropped files in small requests, each tried again if it fails, so that a large folder survives a poor network. */

/** @typedef {{path: string, file: File}} Dropped */

const FILES_A_REQUEST = 50;
const BYTES_A_REQUEST = 32_000_000;
const ATTEMPTS = 6;

const form = /** @type {HTMLFormElement} */ (document.getElementById("drop"));
const sending = /** @type {HTMLElement} */ (document.getElementById("sending"));
const refused = /** @type {HTMLElement} */ (document.getElementById("refused"));
const bar = /** @type {HTMLProgressElement} */ (sending.querySelector("progress"));
const status = /** @type {HTMLElement} */ (sending.querySelector("span"));
/** Drops that are being sent, or wait for their turn. */
let busy = 0;
let turn = Promise.resolve();

/** @param {Dropped[]} files */
const bytesOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

/**
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<Dropped>}
 */
async function* filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    yield { path: entry.fullPath.slice(1), file };
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // Each call gives only the next hundred or so.
  for (;;) {
    const entries = await new Promise((...settle) => reader.readEntries(...settle));
    if (!entries.length) return;
    for (const inner of entries) yield* filesIn(inner);
  }
}

/** @param {Dropped[]} files */
function* requestsFor(files) {
  /** @type {Dropped[]} */
  let group = [];
  for (const one of files) {
    if (group.length === FILES_A_REQUEST || (group.length && bytesOf([...group, one]) > BYTES_A_REQUEST)) {
      yield group;
      group = [];
    }
    group.push(one);
  }
  yield group;
}

/**
 * `fetch` cannot tell how much has gone out.
 * @param {FormData} body
 * @param {(share: number) => void} onProgress
 * @returns {Promise<XMLHttpRequest>}
 */
function post(body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => resolve(request);
    request.responseType = "json";
    request.open("POST", form.action);
    request.send(body);
  });
}

/**
 * @param {[string, string | File][]} fields
 * @param {(share: number) => void} onProgress
 */
async function send(fields, onProgress = () => {}) {
  const body = new FormData(form);
  for (const [name, value] of fields) body.append(name, value);
  for (let attempt = 1; ; attempt++) {
    const { status, response } = await post(body, onProgress);
    if (status === 200 && response) return;
    if (status === 413) throw new Error("A file is larger than this server, or a proxy before it, accepts.");
    if (status && status < 500 && status !== 429) {
      throw new Error(response?.detail ?? "You are no longer signed in, or may not edit this study. Reload the page.");
    }
    if (attempt === ATTEMPTS) throw new Error("The server does not answer, or a file cannot be read. Try again.");
    await new Promise((resolve) => setTimeout(resolve, 500 * 2 ** attempt));
  }
}

/** @param {Dropped[]} files */
function refuseTooMuch(files) {
  const limits = form.dataset;
  const large = files.find(({ file }) => file.size >= Number(limits.request));
  if (!files.length) throw new Error("There are no files in it.");
  if (large) throw new Error(`${large.path} is larger than ${Number(limits.request) / 1e9} GB, which is the limit.`);
  if (files.length > Number(limits.files) || bytesOf(files) > Number(limits.bytes)) {
    throw new Error(
      `A study can have ${Number(limits.files).toLocaleString("en")} files and ${Number(limits.bytes) / 1e9} GB.`,
    );
  }
}

/** @param {AsyncIterable<Dropped> | Dropped[]} source */
function upload(source) {
  if (!busy++) refused.hidden = true;
  turn = turn.then(async () => {
    await sendBatch(source);
    if (!--busy && refused.hidden) window.location.reload();
  });
}

/** @param {AsyncIterable<Dropped> | Dropped[]} source */
async function sendBatch(source) {
  [sending.hidden, status.textContent] = [false, "Reading the list of files…"];
  try {
    const files = [];
    for await (const one of source) if (!/(^|\/)\./.test(one.path)) files.push(one);
    refuseTooMuch(files);
    const batch = crypto.getRandomValues(new Uint32Array(4)).join("x");
    let [sent, count] = [0, 0];
    bar.max = bytesOf(files) || 1;
    for (const group of requestsFor(files)) {
      status.textContent = `Uploading: ${count.toLocaleString("en")} of ${files.length.toLocaleString("en")} files. Keep this page open.`;
      /** @type {[string, string | File][]} */
      const fields = [["batch", batch]];
      if (count) fields.push(["continued", ""]);
      for (const { path, file } of group) fields.push(["path", path], ["file", file]);
      await send(fields, (share) => {
        bar.value = sent + share * bytesOf(group);
      });
      [sent, count] = [sent + bytesOf(group), count + group.length];
    }
    await send([
      ["batch", batch],
      ["last", ""],
    ]);
  } catch (error) {
    refused.textContent = `Nothing of that upload was added. ${error instanceof Error ? error.message : error}`;
    refused.hidden = false;
  }
  sending.hidden = true;
  form.reset();
}

form.addEventListener("change", ({ target }) => {
  const files = target instanceof HTMLInputElement ? [...(target.files ?? [])] : [];
  upload(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
});

// Anywhere on the page, or a near miss would make the browser open the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("over");
  // The items can be read only while the event lasts.
  const items = [...(event.dataTransfer?.items ?? [])].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  upload(
    (async function* () {
      for (const item of items) {
        if (item instanceof File) yield { path: item.name, file: item };
        else if (item) yield* filesIn(item);
      }
    })(),
  );
});

// The page reloads when an earlier import ends, and that must not cut this upload short.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (busy) event.preventDefault();
});
window.addEventListener("beforeunload", (event) => {
  if (busy) event.preventDefault();
});
