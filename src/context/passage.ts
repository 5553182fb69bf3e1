import { type Field, parseStructure, type Structure } from "../conversation/structure/index.js";
import type { TextPart, ToolCall, Turn } from "../conversation/types.js";
import { perObject } from "../lazy.js";
import type { Confidentiality, Integrity } from "../policy/facts.js";

export interface Label {
  readonly integrity: Integrity;
  readonly confidentiality: Confidentiality;
}

/** A stretch of the request with one label. The model's own words are in no passage: they vouch for nothing. */
export interface Passage extends Label {
  readonly text: string;
  readonly channel: "system" | "user" | "tool" | "retrieved";
  readonly turn: Turn;
  /** Of its turn in the conversation. */
  readonly position: number;
  readonly part: TextPart;
  /** Where it starts in `part`. */
  readonly offset: number;
  /** The call that it answers. */
  readonly call?: ToolCall;
}

/** Parsing cannot be paused, so these keep it from holding up other requests. */
const LIMITS = { length: 1024 * 1024, values: 50_000 };

/** The fields of a structured tool result, parsed when first needed. A larger one counts as free text. */
export const structureOf = perObject((passage: Passage): Structure | undefined =>
  passage.channel === "tool" ? parseStructure(passage.text, LIMITS) : undefined,
);

export const argumentFieldsOf = perObject((call: ToolCall): readonly Field[] | undefined =>
  call.format === "json" ? parseStructure(call.arguments, LIMITS)?.fields : undefined,
);

/** The name of the tool that returned a passage, else its channel. */
export function sourceOf(passage: Passage): string {
  return passage.call?.name ?? passage.channel;
}
