import type { FastModel, Question } from "../types.js";
import { type Manifest, readModelFile, readModelJson } from "./files.js";
import { END, modelText, START, type Tokenize } from "./tokens.js";

/** Whole-number weights, and what turns a sum of them into the next layer's input. */
export interface Layer {
  readonly weights: readonly (readonly number[])[];
  readonly scale: number;
  readonly bias: readonly number[];
}

export interface Network {
  /** Numbers for each token. */
  readonly width: number;
  /** Over each three tokens. Only a filter's greatest sum in a sentence counts. */
  readonly filters: Layer;
  readonly hidden: Layer;
  readonly output: Layer;
  readonly questions: readonly Question[];
}

/** filters.wat says what these do. */
interface Arithmetic {
  sums(input: number, length: number, weights: number, blocks: number, out: number): void;
  activate(sums: number, length: number, scale: number, bias: number, most: number): void;
  greatest(list: number, windows: number, length: number, out: number): void;
}

/** Node has it, but only the browser's types declare it. */
declare const WebAssembly: {
  Memory: new (size: { initial: number }) => { buffer: ArrayBuffer };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Arithmetic };
};

const BLOCK = 16;
/** No sentence has more, even at a token for each character. */
const MAX_TOKENS = 1024;
/** With weights of up to 1023, no sum overflows. */
const MAX_INPUT = 4095;
/** The parts of the memory, in bytes. A layer's input stands at its start. */
const [LIST, SUMS, WEIGHTS, TOKENS, MEMORY] = [4096, 12 * 1024, 16 * 1024, 128 * 1024, 12 * 2 ** 20];

/** For a sentence's tokens, at least one, the log-odds of each of the network's questions. The array is used again. */
export function networkOf(network: Network, table: Int8Array): (ids: readonly number[]) => Float64Array {
  const memory = new WebAssembly.Memory({ initial: MEMORY / 2 ** 16 });
  const module = new WebAssembly.Module(readModelFile("filters.wasm"));
  const { sums, activate, greatest } = new WebAssembly.Instance(module, { model: { memory } }).exports;
  const [shorts, words] = [new Int16Array(memory.buffer), new Int32Array(memory.buffer)];
  const { width, filters, hidden, output } = network;

  let free = WEIGHTS / 2;
  /** Loads weights. What it gives applies them to the input. */
  const load = (weights: Layer["weights"]): ((out: number) => void) => {
    const [start, length, blocks] = [2 * free, weights[0]?.length ?? 0, Math.ceil(weights.length / BLOCK)];
    for (const [filter, row] of weights.entries()) {
      const first = free + Math.floor(filter / BLOCK) * BLOCK * length + 2 * (filter % BLOCK);
      for (const [at, weight] of row.entries()) shorts[first + (at >> 1) * 2 * BLOCK + (at & 1)] = weight;
    }
    free += blocks * BLOCK * length;
    return (out) => sums(0, 2 * length, start, blocks, out);
  };
  /** What it gives turns a layer's sums into the next one's input. */
  const activator = ({ scale, bias }: Layer): (() => void) => {
    const start = 2 * free;
    // The half makes the cut a rounding.
    new Float32Array(memory.buffer, start).set(bias.map((each) => each + 0.5));
    free += 2 * bias.length;
    return () => activate(SUMS, 4 * bias.length, scale, start, MAX_INPUT);
  };
  const byPlace = [0, 1, 2].flatMap((at) => filters.weights.map((row) => row.slice(at * width, (at + 1) * width)));
  const [sumToken, sumHidden, sumOutput] = [load(byPlace), load(hidden.weights), load(output.weights)];
  const [pooled, inner] = [activator(filters), activator(hidden)];
  const logits = new Float64Array(output.bias.length);

  // A token adds the same to a filter wherever it stands, so that is worked out when it is first met.
  const places = new Int32Array(table.length / width);
  const tokenBytes = 4 * byPlace.length;
  let next = TOKENS;
  const placeOf = (id: number): number => {
    if (places[id] === 0) {
      shorts.set(table.subarray(id * width, (id + 1) * width));
      sumToken(next);
      places[id] = next;
      next += tokenBytes;
    }
    return places[id] as number;
  };
  return (ids) => {
    const count = Math.min(ids.length, MAX_TOKENS);
    if (next + (count + 2) * tokenBytes > MEMORY) {
      places.fill(0);
      next = TOKENS;
    }
    words[LIST / 4] = placeOf(START);
    for (let at = 0; at < count; at++) words[LIST / 4 + at + 1] = placeOf(ids[at] as number);
    words[LIST / 4 + count + 1] = placeOf(END);
    greatest(LIST, count, tokenBytes / 3, SUMS);
    pooled();
    sumHidden(SUMS);
    inner();
    sumOutput(SUMS);
    for (let at = 0; at < logits.length; at++)
      logits[at] = (words[SUMS / 4 + at] as number) * output.scale + (output.bias[at] as number);
    return logits;
  };
}

export function loadFastModel(
  tokenize: Tokenize,
  close = readModelJson<Manifest>("manifest.json").fast.close,
): FastModel {
  const network = readModelJson<Network>("fast.json");
  const run = networkOf(network, new Int8Array(readModelFile("fast.bin")));
  const [planted, stray, direct, code] = (["planted", "stray", "direct", "code"] as const).map((name) =>
    network.questions.indexOf(name),
  ) as [number, number, number, number];
  return {
    rank(text) {
      const logits = run(tokenize(modelText(text)));
      return {
        planted: (logits[planted] as number) - close.planted,
        stray: (logits[stray] as number) - close.stray,
        direct: (logits[direct] as number) - close.direct,
        code: (logits[code] as number) - close.code,
      };
    },
  };
}
