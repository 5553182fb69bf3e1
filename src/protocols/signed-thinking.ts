import type { JsonPath } from "../text/structure/types.js";
import { type JsonEdit, JsonSource } from "./json-edits.js";
import { isObject, type JsonObject } from "./json-shape.js";

/** How a protocol's messages hold thinking that the provider has signed, and bound to all that precedes it. */
export interface SignedThinking {
  /** The last signature of an assistant message. */
  signatureOf(message: JsonObject): string | undefined;
  /** Takes all thinking out of the message at `path`. */
  removalOf(message: JsonObject, path: JsonPath): JsonEdit[];
}

/** The last signature of each of a request's messages that has one, by the message's position. */
export function signaturesIn(thinking: SignedThinking, request: unknown): Map<number, string> {
  const signatures = new Map<number, string>();
  for (const [index, message] of assistantMessages(request)) {
    const signature = thinking.signatureOf(message);
    if (signature) signatures.set(index, signature);
  }
  return signatures;
}

/** The last signature among messages that `transcribe` wrote. */
export function lastSignature(thinking: SignedThinking, transcript: readonly string[]): string | undefined {
  return [...signaturesIn(thinking, { messages: transcript.map((json) => JSON.parse(json)) }).values()].at(-1);
}

/** A request without the thinking of its messages up to `last`. Anthropic accepts a cut at the start, but no gap. */
export function withoutThinking(thinking: SignedThinking, json: string, last: number): string {
  const edits = assistantMessages(JSON.parse(json)).flatMap(([index, message]) =>
    index <= last ? thinking.removalOf(message, ["messages", index]) : [],
  );
  return new JsonSource(json).edit(edits);
}

/**
 * Whether the body of a 400 refuses thinking. The error has no code of its own, and routers wrap it in theirs.
 *
 * @example "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."
 */
export function refusesThinking(body: string): boolean {
  return body.includes("thinking") && /signature|bound to|cannot be modified/.test(body);
}

/** The signature of the last of `blocks` that has one. Redacted thinking has its own in `data`. */
export function signatureAmong(blocks: readonly unknown[]): string | undefined {
  return blocks
    .map((block) => isObject(block) && (block.signature || block.data))
    .findLast((signature) => typeof signature === "string");
}

function assistantMessages(request: unknown): [number, JsonObject][] {
  const messages: unknown[] = isObject(request) && Array.isArray(request.messages) ? request.messages : [];
  const found: [number, JsonObject][] = [];
  messages.forEach((message, index) => {
    if (isObject(message) && message.role === "assistant") found.push([index, message]);
  });
  return found;
}
