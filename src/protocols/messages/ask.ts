import type { Question } from "../protocol.js";

/** The provider requires a limit, and every one of its models accepts this one without streaming. */
const MAX_ANSWER_TOKENS = 4096;

export function ask({ model, system, user }: Question): Uint8Array {
  const messages = [{ role: "user", content: user }];
  return Buffer.from(JSON.stringify({ model, max_tokens: MAX_ANSWER_TOKENS, system, messages }));
}
