import type { PasteKind } from "../policy/clients.js";
import type { Confidentiality, Integrity } from "../policy/facts.js";
import type { TextPart, ToolCall, Turn } from "../protocols/conversation.js";
import { TextCache } from "../text/cache.js";
import { parseStructure, type Structure } from "../text/structure/index.js";
import type { JsonPath } from "../text/structure/types.js";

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
  /** What kind of text a client or an app pasted here. */
  readonly pasted?: PasteKind;
  /** Retrieved text from the agent's own files or terminal. */
  readonly workspace?: boolean;
  /** It is in no message: it goes with a model's words that came back from an earlier conversation. */
  readonly inherited?: boolean;
  /** The call that it answers. */
  readonly call?: ToolCall;
}

/** Hiding parses a result on every request, so these keep it from holding up others. */
const LIMITS = { length: 1024 * 1024, values: 50_000 };

/** A tree takes far more than its text, so it is not kept by its passage. */
const STRUCTURES = new TextCache<{ readonly structure?: Structure }>(32 * 1024 * 1024);
const FIELD_BYTES = 300;

/** The fields of a structured tool result, parsed when first needed. A larger one counts as free text. */
export function structureOf({ channel, text }: Passage): Structure | undefined {
  if (channel !== "tool" || text.length > LIMITS.length) return undefined;
  const known = STRUCTURES.get(text, LIMITS);
  if (known) return known.structure;
  const structure = parseStructure(text, LIMITS);
  return STRUCTURES.set(text, LIMITS, { structure }, FIELD_BYTES * (structure?.fields.length ?? 0)).structure;
}

/** The name of the tool that returned a passage, else its channel. */
export function sourceOf(passage: Passage): string {
  return passage.call?.name ?? passage.channel;
}

/** Hidden text that stands in a call in place of a reference. It is always untrusted. */
export interface Expansion {
  /** Of the string that holds it, within the arguments. Empty for a custom tool's text. */
  readonly path: JsonPath;
  readonly text: string;
  readonly confidentiality: Confidentiality;
}

/** What the gate must know of text that the model has not read. */
export interface Hidden {
  /** The numbers and enum members that the quarantined model chose. They may steer the plan, but supply no target. */
  readonly answers: readonly string[];
  /** By the calls under judgement, whose arguments are already expanded. */
  readonly expansions: ReadonlyMap<ToolCall, readonly Expansion[]>;
  /** The hidden texts that may stand in an earlier call. */
  expandedIn?(call: ToolCall): readonly string[];
}
