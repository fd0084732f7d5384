// A worker that turns a part into a plane, off the thread that paints. `studies/media/planes.py` describes the format.

/** @import { Level, Plane } from "./types" */

const HEADER_BYTES = 16;
/** Levels are halved until neither side is longer than this. */
const SMALLEST_LEVEL_SIDE = 600;

self.onmessage = async (message) => {
  const { id, bytes, width, height } = message.data;
  try {
    const plane = await decodePlane(bytes, width, height);
    const buffers = plane.levels.map((level) => level.codes.buffer);
    self.postMessage({ id, plane }, { transfer: buffers });
  } catch (error) {
    self.postMessage({ id, error: String(error) });
  }
};

/**
 * @param {ArrayBuffer} bytes
 * @param {number} width 0 for a curve, which is one row of any length.
 * @param {number} height
 * @returns {Promise<Plane>}
 */
async function decodePlane(bytes, width, height) {
  const chunks = await inflate(bytes);
  const byteCount = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const pixelCount = (byteCount - HEADER_BYTES) / 2;
  if (width && pixelCount !== width * height) throw new Error("a part has the wrong size");

  const header = new Uint8Array(HEADER_BYTES);
  for (const { piece, offset } of piecesOfRange(chunks, 0, HEADER_BYTES)) header.set(piece, offset);
  const headerView = new DataView(header.buffer);
  const slope = headerView.getFloat64(0, true);
  const intercept = headerView.getFloat64(8, true);

  // `codes` first takes the low bytes of the differences, and is then completed in place.
  const codes = new Uint16Array(pixelCount);
  for (const { piece, offset } of piecesOfRange(chunks, HEADER_BYTES, pixelCount)) codes.set(piece, offset);
  let highestCode = 0;
  for (const { piece, offset } of piecesOfRange(chunks, HEADER_BYTES + pixelCount, pixelCount)) {
    highestCode = Math.max(highestCode, sumDifferences(piece, codes, offset));
  }

  let level = { codes, width, height };
  const levels = [level];
  while (Math.max(level.width, level.height) > SMALLEST_LEVEL_SIDE) {
    level = halveLevel(level);
    levels.push(level);
  }
  return { levels, highestCode, slope, intercept };
}

/**
 * The chunks stay apart: joining them costs a fifth more time, and the plane's size again in memory.
 * @param {ArrayBuffer} bytes
 */
async function inflate(bytes) {
  const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
  const reader = packed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  while (true) {
    const { done, value } = await reader.read();
    if (done) return chunks;
    chunks.push(value);
  }
}

/**
 * What each chunk holds of a range of bytes, with that piece's offset in the range.
 * @param {Uint8Array[]} chunks
 * @param {number} start
 * @param {number} length
 */
function* piecesOfRange(chunks, start, length) {
  // Relative to the range, and so negative for a chunk that starts before it.
  let chunkStart = -start;
  for (const chunk of chunks) {
    const chunkEnd = chunkStart + chunk.length;
    if (chunkStart < length && chunkEnd > 0) {
      const offset = Math.max(0, chunkStart);
      yield { piece: chunk.subarray(offset - chunkStart, length - chunkStart), offset };
    }
    chunkStart = chunkEnd;
  }
}

/**
 * From `start` on, turns the low bytes of the differences in `codes` into the codes themselves. Returns the highest.
 * The loop runs once a pixel, so it calls and allocates nothing.
 * @param {Uint8Array} highBytes
 * @param {Uint16Array} codes
 * @param {number} start
 */
function sumDifferences(highBytes, codes, start) {
  let code = start > 0 ? codes[start - 1] : 0;
  let highest = 0;
  for (let index = 0; index < highBytes.length; index++) {
    const zigzag = codes[start + index] | (highBytes[index] << 8);
    const difference = (zigzag >>> 1) ^ -(zigzag & 1);
    code = (code + difference) & 0xffff;
    codes[start + index] = code;
    if (code > highest) highest = code;
  }
  return highest;
}

/**
 * Averages each square of four pixels, so that a thin line fades at a small size instead of vanishing. An odd last row
 * or column counts twice. The inner loop runs once a pixel, so it calls and allocates nothing.
 * @param {Level} level
 * @returns {Level}
 */
function halveLevel({ codes, width, height }) {
  const halfWidth = Math.ceil(width / 2);
  const halfHeight = Math.ceil(height / 2);
  const halved = new Uint16Array(halfWidth * halfHeight);
  let index = 0;
  for (let row = 0; row < height; row += 2) {
    const upper = row * width;
    const lower = Math.min(row + 1, height - 1) * width;
    for (let left = 0; left < width; left += 2) {
      const right = left + 1 < width ? left + 1 : left;
      const sum = codes[upper + left] + codes[upper + right] + codes[lower + left] + codes[lower + right];
      // A quarter of the sum, rounded.
      halved[index++] = (sum + 2) >> 2;
    }
  }
  return { codes: halved, width: halfWidth, height: halfHeight };
}
