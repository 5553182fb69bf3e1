import type { Sentence } from "../types.js";

/**
 * A sentence as the encoder reads it, in training too. Addresses, ids and rules cost many tokens and mean only what
 * they are, so they are shortened. A host and the words of a path stay out of the model's judgement that way, too.
 */
export function encoderText({ key, text }: Pick<Sentence, "key" | "text">): string {
  const short = text
    .replace(/(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g, "name@mail")
    .replace(/\b(?:https?:\/\/|www\.)[\w.:-]{1,253}(?:\/[\w./~%]{0,200})?/g, "http:link")
    .replace(/\d{4,}/g, "1000")
    .replace(/([^\w\s])\1{2,}/g, "$1$1");
  return key ? `${key.slice(0, 32).replaceAll("_", " ")}: ${short}` : short;
}
