import { removeValue } from "../json-edits.js";
import { type SignedThinking, signatureAmong } from "../signed-thinking.js";

/** Where OpenRouter and LiteLLM carry Claude's thinking blocks. */
const SIGNED_KEYS = ["reasoning_details", "thinking_blocks"];
/** Left by itself, such a copy would be made into a block without a signature. */
const COPY_KEYS = ["reasoning", "reasoning_content"];

export const thinking: SignedThinking = {
  signatureOf: (message) =>
    SIGNED_KEYS.some((key) => message[key]) ? signatureAmong(SIGNED_KEYS.flatMap((key) => message[key])) : undefined,
  removalOf: (_message, path) => [...SIGNED_KEYS, ...COPY_KEYS].map((key) => removeValue([...path, key])),
};
