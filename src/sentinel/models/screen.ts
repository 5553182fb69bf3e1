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
  const table = new Int8Array(file.buffer, file.byteOffset, file.length);
  const layers = readModelJson<ScreenLayers>("screen.json");
  const width = table.length / BUCKETS;
  const buckets = new Int32Array(MAX_FEATURES);
  const pooled = new Float64Array(2 * width);
  const hidden = dense(layers.hidden, 0);
  const output = dense(layers.output, Number.NEGATIVE_INFINITY);

  return {
    score({ text }) {
      const count = hashFeatures(text, buckets);
      if (count === 0) return { attack: Number.NEGATIVE_INFINITY, code: Number.NEGATIVE_INFINITY };
      const sumScale = layers.scale / Math.sqrt(count);
      for (let column = 0; column < width; column++) {
        let sum = 0;
        let max = -128;
        for (let index = 0; index < count; index++) {
          const value = table[(buckets[index] as number) * width + column] as number;
          sum += value;
          // The greater of the two, with no branch to mispredict.
          max -= (max - value) & ((max - value) >> 31);
        }
        pooled[column] = sum * sumScale;
        pooled[width + column] = max * layers.scale;
      }
      const scores = output(hidden(pooled));
      return { attack: scores[0] as number, code: scores[1] as number };
    },
  };
}
