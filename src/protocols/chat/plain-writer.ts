import assert from "node:assert/strict";
import type { Conversation, JsonPath } from "../../conversation/types.js";
import type { GatewayError } from "../../errors.js";
import { type JsonEdit, removeValue, setValue } from "../json-edits.js";
import type { JsonObject } from "../json-shape.js";
import { errorBody } from "../openai-error.js";
import type { Ending, Output, Reply, Writer } from "../protocol.js";
import { CALL_KEYS, PARAGRAPH_BREAK } from "./shape.js";
import type { ChatPiece, ChatRaw } from "./types.js";

/** Writes an unstreamed reply: the upstream's own bytes, unless a choice is refused or there were several rounds. */
export class PlainWriter implements Writer<ChatPiece, ChatRaw> {
  readonly #rounds: string[] = [];

  constructor(
    private readonly conversation: Conversation,
    private readonly output: Output,
  ) {}

  async pass(piece: ChatPiece): Promise<void> {
    if (piece.kind === "round-end") this.#rounds.push(piece.text);
  }

  async keepAlive(): Promise<void> {}

  async finish({ raw }: Reply<ChatRaw>, { notices }: Ending): Promise<void> {
    assert(raw.kind === "plain", "an unstreamed request was decoded as a stream");
    const { structuredOutput } = this.conversation;
    // A streaming client has seen the earlier rounds' text, so this one gets it too, unless it would spoil JSON.
    const earlier = structuredOutput ? "" : paragraphs(this.#rounds.slice(0, -1));
    const edits: JsonEdit[] = [];
    for (const [index, message] of raw.messages.entries()) {
      if (!message) continue;
      const path = ["choices", index];
      const notice = notices.get(index);
      edits.push(...surround(message, [...path, "message", "content"], earlier, notice ?? ""));
      if (notice === undefined) continue;
      edits.push(...CALL_KEYS.map((key) => removeValue([...path, "message", key])));
      edits.push(removeValue([...path, "delta"]), setValue([...path, "finish_reason"], "stop"));
      if (structuredOutput) edits.push(setValue([...path, "message", "refusal"], notice));
    }
    this.output.end(edits.length === 0 ? raw.document.bytes : raw.source.edit(edits));
  }

  async relayError(piece: ChatPiece): Promise<void> {
    assert(piece.kind === "error", "only an error can be relayed");
    this.output.end(piece.json);
  }

  fail(error: GatewayError): void {
    this.output.end(JSON.stringify(errorBody(error)));
  }
}

function surround({ content }: JsonObject, path: JsonPath, before: string, after: string): JsonEdit[] {
  if (before === "" && after === "") return [];
  if (!Array.isArray(content)) return [setValue(path, paragraphs([before, String(content ?? ""), after]))];
  const insert = (position: number, text: string): JsonEdit[] =>
    text === "" ? [] : [{ kind: "insert", path: [...path, position], json: JSON.stringify({ type: "text", text }) }];
  return [...insert(0, before), ...insert(content.length, after)];
}

function paragraphs(texts: readonly string[]): string {
  return texts.filter((text) => text !== "").join(PARAGRAPH_BREAK);
}
