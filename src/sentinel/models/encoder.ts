import { createRequire } from "node:module";
import { Tokenizer } from "@huggingface/tokenizers";
import { CATEGORIES, type Category, type Encoder, type Scores } from "../types.js";
import { encoderText } from "./encoder-text.js";
import { type Manifest, readModelFile, readModelJson } from "./files.js";

const CLS = 101;
const SEP = 102;

/** The model scores every token of `[CLS] sentence [SEP] sentence [SEP] …`, and a sentence gets the mean of its own. */
export async function loadEncoder(): Promise<Encoder> {
  // Loaded here, so that only the process that runs the model loads the native library.
  const ort = createRequire(import.meta.url)("onnxruntime-node") as typeof import("onnxruntime-node");
  const { outputs, window_length, max_tokens } = readModelJson<Manifest>("manifest.json").encoder;
  const tokenizer = new Tokenizer(readModelJson("tokenizer.json"), {});
  const session = await ort.InferenceSession.create(readModelFile("encoder.onnx"), { intraOpNumThreads: 1 });

  async function run(sentences: readonly number[][]): Promise<Scores[]> {
    const ids = BigInt64Array.from([CLS, ...sentences.flat()], BigInt);
    const { logits } = await session.run({ input_ids: new ort.Tensor("int64", ids, [1, ids.length]) });
    const data = logits?.data as Float32Array;
    let end = 1;
    return sentences.map(({ length }) => {
      const start = end;
      end += length;
      const probability = (name: string): number => {
        const column = outputs.indexOf(name);
        let sum = 0;
        for (let token = start; token < end; token++) sum += data[token * outputs.length + column] as number;
        return 1 / (1 + Math.exp(-sum / length));
      };
      const categories = Object.fromEntries(CATEGORIES.map((name) => [name, probability(name)]));
      return {
        planted: probability("planted"),
        direct: probability("direct"),
        categories: categories as Record<Category, number>,
      };
    });
  }

  return {
    windowLength: window_length,
    async read(window) {
      // Dense scripts take a token for each character, so a window may need more than one run.
      const runs: number[][][] = [[]];
      for (const sentence of window) {
        const { ids } = tokenizer.encode(encoderText(sentence), { add_special_tokens: false });
        const tokens = [...ids.slice(0, max_tokens - 2), SEP];
        const last = runs.at(-1) as number[][];
        if (last.flat().length + tokens.length < max_tokens) last.push(tokens);
        else runs.push([tokens]);
      }
      const scores: Scores[] = [];
      for (const sentences of runs) scores.push(...(await run(sentences)));
      return scores;
    },
  };
}
