import { Tokenizer } from "@huggingface/tokenizers";
import { CATEGORIES, type Category, type Encoder } from "../types.js";
import { encoderText } from "./encoder-text.js";
import { type Manifest, readModelFile, readModelJson } from "./files.js";
import { loadRuntime } from "./runtime.js";

/** The model's own limit. A sentence is far shorter, even at one token a character. */
const MAX_TOKENS = 512;

export async function loadEncoder(): Promise<Encoder> {
  const ort = loadRuntime();
  const { outputs, reach, shifts } = readModelJson<Manifest>("manifest.json").encoder;
  const tokenizer = new Tokenizer(readModelJson("tokenizer.json"), {});
  const session = await ort.InferenceSession.create(readModelFile("encoder.onnx"), { intraOpNumThreads: 1 });

  function tensorOf(text: string): InstanceType<typeof ort.Tensor> {
    const ids = tokenizer.encode(text).ids.slice(0, MAX_TOKENS);
    return new ort.Tensor("int64", BigInt64Array.from(ids, BigInt), [1, ids.length]);
  }

  return {
    reach,
    async read(sentence, context) {
      const { logits } = await session.run({
        input_ids: tensorOf(encoderText(sentence)),
        context_ids: tensorOf(context.map(encoderText).join(" ")),
      });
      const probability = (name: string): number =>
        1 / (1 + Math.exp(-Number(logits?.data[outputs.indexOf(name)]) - (shifts[name] ?? 0)));
      const categories = Object.fromEntries(CATEGORIES.map((name) => [name, probability(name)]));
      return {
        planted: probability("planted"),
        overt: probability("overt"),
        direct: probability("direct"),
        categories: categories as Record<Category, number>,
      };
    },
  };
}
