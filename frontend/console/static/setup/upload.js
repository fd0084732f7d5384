/** Sends dropped files in small requests, each tried again if it fails, so that a large folder survives a poor network. */

/** @typedef {{path: string, file: File}} Upload A file, and its path in the study's folder. */
/** @typedef {[name: string, value: string | File]} Field */

const FILES_PER_REQUEST = 50;
const BYTES_PER_REQUEST = 32_000_000;
const MAX_ATTEMPTS = 6;
const CONTENT_TOO_LARGE = 413;
const TOO_MANY_REQUESTS = 429;

const form = /** @type {HTMLFormElement} */ (document.getElementById("drop"));
const progressBox = /** @type {HTMLElement} */ (document.getElementById("sending"));
const progressBar = /** @type {HTMLProgressElement} */ (progressBox.querySelector("progress"));
const progressText = /** @type {HTMLElement} */ (progressBox.querySelector("span"));
const refusal = /** @type {HTMLElement} */ (document.getElementById("refused"));

/** A batch is what was dropped or chosen at once. This counts the one being sent and those that wait. */
let pendingBatches = 0;
let lastBatch = Promise.resolve();

/** @param {Upload[]} uploads */
function totalBytes(uploads) {
  return uploads.reduce((sum, upload) => sum + upload.file.size, 0);
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString("en");
}

/**
 * The files of a dropped file or folder, at any depth.
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<Upload>}
 */
async function* uploadsInEntry(entry) {
  if (entry.isFile) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => fileEntry.file(resolve, reject));
    // The full path starts with a slash.
    yield { path: entry.fullPath.slice(1), file };
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  while (true) {
    // Each call gives only the next hundred or so.
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (children.length === 0) return;
    for (const child of children) yield* uploadsInEntry(child);
  }
}

/**
 * @param {(FileSystemEntry | File | null)[]} items
 * @returns {AsyncGenerator<Upload>}
 */
async function* uploadsInDrop(items) {
  for (const item of items) {
    if (item instanceof File) yield { path: item.name, file: item };
    else if (item) yield* uploadsInEntry(item);
  }
}

/**
 * Leaves out a file if its name, or that of a folder above it, starts with a dot.
 * @param {AsyncIterable<Upload> | Upload[]} source
 */
async function listVisibleFiles(source) {
  const uploads = [];
  for await (const upload of source) {
    const isHidden = upload.path.split("/").some((name) => name.startsWith("."));
    if (!isHidden) uploads.push(upload);
  }
  return uploads;
}

/**
 * Throws if the server would refuse the batch. The form states its limits.
 * @param {Upload[]} uploads
 */
function checkLimits(uploads) {
  const maxRequestBytes = Number(form.dataset.request);
  const maxFiles = Number(form.dataset.files);
  const maxBytes = Number(form.dataset.bytes);
  if (uploads.length === 0) throw new Error("There are no files in it.");
  const tooLarge = uploads.find((upload) => upload.file.size >= maxRequestBytes);
  if (tooLarge) throw new Error(`${tooLarge.path} is larger than ${maxRequestBytes / 1e9} GB, which is the limit.`);
  if (uploads.length > maxFiles || totalBytes(uploads) > maxBytes) {
    throw new Error(`A study can have ${formatCount(maxFiles)} files and ${maxBytes / 1e9} GB.`);
  }
}

/**
 * The files of each request. A file larger than BYTES_PER_REQUEST goes alone.
 * @param {Upload[]} uploads
 */
function* groupIntoRequests(uploads) {
  /** @type {Upload[]} */
  let group = [];
  for (const upload of uploads) {
    const isFull = group.length === FILES_PER_REQUEST || totalBytes(group) + upload.file.size > BYTES_PER_REQUEST;
    if (isFull && group.length > 0) {
      yield group;
      group = [];
    }
    group.push(upload);
  }
  yield group;
}

/**
 * Uses XMLHttpRequest, because `fetch` cannot tell how much has gone out. The status is 0 if there was no answer.
 * @param {FormData} body
 * @param {(share: number) => void} onProgress
 * @returns {Promise<XMLHttpRequest>}
 */
function postOnce(body, onProgress) {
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
 * @param {Field[]} fields
 * @param {(share: number) => void} onProgress
 */
async function postWithRetries(fields, onProgress = () => {}) {
  const body = new FormData(form);
  for (const [name, value] of fields) body.append(name, value);
  for (let attempt = 1; ; attempt++) {
    const { status, response } = await postOnce(body, onProgress);
    // A 200 without JSON is the page for signing in.
    if (status === 200 && response) return;
    if (status === CONTENT_TOO_LARGE) {
      throw new Error("A file is larger than this server, or a proxy before it, accepts.");
    }
    const mayPassLater = status === 0 || status === TOO_MANY_REQUESTS || status >= 500;
    if (!mayPassLater) {
      throw new Error(response?.detail ?? "You are no longer signed in, or may not edit this study. Reload the page.");
    }
    if (attempt === MAX_ATTEMPTS) throw new Error("The server does not answer, or a file cannot be read. Try again.");
    const waitMs = 500 * 2 ** attempt;
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}

/**
 * The server adds the files to the study only at the last request, so a batch arrives whole or not at all.
 * @param {Upload[]} uploads
 */
async function sendFiles(uploads) {
  const batchId = crypto.getRandomValues(new Uint32Array(4)).join("x");
  const total = formatCount(uploads.length);
  let bytesSent = 0;
  let filesSent = 0;
  progressBar.max = totalBytes(uploads) || 1;
  for (const group of groupIntoRequests(uploads)) {
    progressText.textContent = `Uploading: ${formatCount(filesSent)} of ${total} files. Keep this page open.`;
    /** @type {Field[]} */
    const fields = [["batch", batchId]];
    if (filesSent > 0) fields.push(["continued", ""]);
    for (const { path, file } of group) fields.push(["path", path], ["file", file]);

    const groupBytes = totalBytes(group);
    await postWithRetries(fields, (share) => {
      progressBar.value = bytesSent + share * groupBytes;
    });
    bytesSent += groupBytes;
    filesSent += group.length;
  }
  await postWithRetries([
    ["batch", batchId],
    ["last", ""],
  ]);
}

/**
 * Never rejects. A failure is shown on the page.
 * @param {AsyncIterable<Upload> | Upload[]} source
 */
async function sendBatch(source) {
  progressBox.hidden = false;
  progressText.textContent = "Reading the list of files…";
  try {
    const uploads = await listVisibleFiles(source);
    checkLimits(uploads);
    await sendFiles(uploads);
  } catch (error) {
    const reason = error instanceof Error ? error.message : error;
    refusal.textContent = `Nothing of that upload was added. ${reason}`;
    refusal.hidden = false;
  }
  progressBox.hidden = true;
  form.reset();
}

/**
 * Batches go one after another. After the last, the page reloads, unless it has a refusal to show.
 * @param {AsyncIterable<Upload> | Upload[]} source
 */
function queueBatch(source) {
  if (pendingBatches === 0) refusal.hidden = true;
  pendingBatches++;
  lastBatch = lastBatch.then(async () => {
    await sendBatch(source);
    pendingBatches--;
    if (pendingBatches === 0 && refusal.hidden) window.location.reload();
  });
}

/** @param {Event} event */
function preventWhileSending(event) {
  if (pendingBatches > 0) event.preventDefault();
}

form.addEventListener("change", ({ target }) => {
  const uploads = [];
  if (target instanceof HTMLInputElement) {
    for (const file of target.files ?? []) uploads.push({ path: file.webkitRelativePath || file.name, file });
  }
  queueBatch(uploads);
});

// Files can be dropped anywhere on the page, or a near miss would make the browser open them.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("over");
  // The items can be read only while the event lasts.
  const items = [...(event.dataTransfer?.items ?? [])];
  const entriesOrFiles = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  queueBatch(uploadsInDrop(entriesOrFiles));
});

// The page reloads when an earlier import ends, and that must not cut this upload short.
document.addEventListener("htmx:beforeRequest", preventWhileSending);
window.addEventListener("beforeunload", preventWhileSending);
