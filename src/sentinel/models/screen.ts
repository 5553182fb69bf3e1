import type { Screen } from "../types.js";
import { dense, type Layer } from "./dense.js";
import { BUCKETS, hashFeatures } from "./features.js";
import { readModelFile, readModelJson } from "./files.js";

interface ScreenLayers {
  /** Of one step of the 8-bit table. */
  readonly scale: number;
  readonly hidden: Layer;
  /** Its bias has the candidate thresholds taken off. */
  readonly output: Layer;
}

const MAX_FEATURES = 1024;

/** Each feature has a short vector. Their sum and their maximum go through one small hidden layer. */
export function loadScreen(): Screen {
  const file = readModelFile("screen.bin");
  const table = new DataView(file.buffer, file.byteOffset, file.length);
  const layers = readModelJson<ScreenLayers>("screen.json");
  const width = file.length / BUCKETS;
  const buckets = new Int32Array(MAX_FEATURES);
  const pooled = new Float64Array(2 * width);
  const hidden = dense(layers.hidden, 0);
  const output = dense(layers.output, Number.NEGATIVE_INFINITY);

  return {
    score({ text }) {
      const count = hashFeatures(text, buckets);
      if (count === 0) return { attack: Number.NEGATIVE_INFINITY, code: Number.NEGATIVE_INFINITY };
      const sumScale = layers.scale / Math.sqrt(count);
      for (let column = 0; column < width; column += 4) poolFour(table, buckets, count, column, pooled);
      for (let column = 0; column < width; column++) {
        pooled[column] = (pooled[column] as number) * sumScale;
        pooled[width + column] = (pooled[width + column] as number) * layers.scale;
      }
      const scores = output(hidden(pooled));
      return { attack: scores[0] as number, code: scores[1] as number };
    },
  };
}

/** Writes the sums and the maxima of four columns, which one load fetches, to the two halves of `pooled`. */
function poolFour(table: DataView, buckets: Int32Array, count: number, column: number, pooled: Float64Array): void {
  const width = pooled.length >> 1;
  let sumA = 0;
  let sumB = 0;
  let sumC = 0;
  let sumD = 0;
  let maxA = -128;
  let maxB = -128;
  let maxC = -128;
  let maxD = -128;
  for (let index = 0; index < count; index++) {
    const four = table.getInt32(Math.imul(buckets[index] as number, width) + column, true);
    const a = (four << 24) >> 24;
    const b = (four << 16) >> 24;
    const c = (four << 8) >> 24;
    const d = four >> 24;
    sumA += a;
    sumB += b;
    sumC += c;
    sumD += d;
    maxA = greater(maxA, a);
    maxB = greater(maxB, b);
    maxC = greater(maxC, c);
    maxD = greater(maxD, d);
  }
  pooled[column] = sumA;
  pooled[column + 1] = sumB;
  pooled[column + 2] = sumC;
  pooled[column + 3] = sumD;
  pooled[width + column] = maxA;
  pooled[width + column + 1] = maxB;
  pooled[width + column + 2] = maxC;
  pooled[width + column + 3] = maxD;
}

/** With no branch to mispredict. */
function greater(a: number, b: number): number {
  const lead = (a - b) | 0;
  return (a - (lead & (lead >> 31))) | 0;
}
