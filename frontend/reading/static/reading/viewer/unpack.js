// A worker that turns a part into a plane, off the thread that paints. `studies/media/planes.py` describes the format.

/** @import { Level, Plane } from "./types" */

const HEADER_BYTES = 16;
const SMALLEST_LEVEL = 600;

self.onmessage = async ({ data: { id, bytes, width, height } }) => {
  try {
    const plane = await unpack(bytes, width, height);
    self.postMessage({ id, plane }, { transfer: plane.levels.map((level) => level.codes.buffer) });
  } catch (error) {
    self.postMessage({ id, error: String(error) });
  }
};

/**
 * @param {ArrayBuffer} bytes
 * @param {number} width 0 for a curve, which is one row of any length
 * @param {number} height
 * @returns {Promise<Plane>}
 */
async function unpack(bytes, width, height) {
  const chunks = await inflate(bytes);
  const count = (chunks.reduce((length, chunk) => length + chunk.length, 0) - HEADER_BYTES) / 2;
  if (width && count !== width * height) throw new Error("a part has the wrong size");
  const header = new Uint8Array(HEADER_BYTES);
  const codes = new Uint16Array(count);
  let top = 0;
  for (const [piece, at] of pieces(chunks, 0, HEADER_BYTES)) header.set(piece, at);
  for (const [low, at] of pieces(chunks, HEADER_BYTES, count)) codes.set(low, at);
  for (const [high, at] of pieces(chunks, HEADER_BYTES + count, count)) {
    top = Math.max(top, accumulate(high, codes, at));
  }
  const levels = [{ codes, width, height }];
  for (let level = levels[0]; Math.max(level.width, level.height) > SMALLEST_LEVEL; levels.push(level)) {
    level = halve(level);
  }
  const scale = new DataView(header.buffer);
  return { levels, top, slope: scale.getFloat64(0, true), intercept: scale.getFloat64(8, true) };
}

/**
 * The chunks stay apart: joining them costs a fifth more time, and the plane's size again in memory.
 * @param {ArrayBuffer} bytes
 */
async function inflate(bytes) {
  const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
  const reader = packed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  return chunks;
}

/**
 * What the chunks hold of a range of bytes, with each piece's place in that range.
 * @param {Uint8Array[]} chunks
 * @param {number} start
 * @param {number} length
 * @returns {Generator<[Uint8Array, number]>}
 */
function* pieces(chunks, start, length) {
  let at = -start;
  for (const chunk of chunks) {
    if (at < length && at + chunk.length > 0) yield [chunk.subarray(Math.max(0, -at), length - at), Math.max(0, at)];
    at += chunk.length;
  }
}

/**
 * From `start` on, turns the low bytes of the differences in `codes` into the codes themselves. Returns the highest.
 * @param {Uint8Array} high the differences' high bytes
 * @param {Uint16Array} codes
 * @param {number} start
 */
function accumulate(high, codes, start) {
  let top = 0;
  for (let at = 0, code = start && codes[start - 1]; at < high.length; at++) {
    const zigzag = codes[start + at] | (high[at] << 8);
    code = (code + ((zigzag >>> 1) ^ -(zigzag & 1))) & 0xffff;
    codes[start + at] = code;
    if (code > top) top = code;
  }
  return top;
}

/**
 * Averages, so that a thin line fades at a small size instead of vanishing.
 * @param {Level} level
 * @returns {Level}
 */
function halve({ codes, width, height }) {
  const across = Math.ceil(width / 2);
  const down = Math.ceil(height / 2);
  const half = new Uint16Array(across * down);
  for (let row = 0, at = 0; row < height; row += 2) {
    const upper = row * width;
    const lower = Math.min(row + 1, height - 1) * width;
    for (let left = 0; left < width; left += 2) {
      const right = left + 1 < width ? left + 1 : left;
      half[at++] = (codes[upper + left] + codes[upper + right] + codes[lower + left] + codes[lower + right] + 2) >> 2;
    }
  }
  return { codes: half, width: across, height: down };
}
