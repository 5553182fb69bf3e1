import type { JsonPath, ToolCall } from "../conversation/types.js";
import type { Confidentiality } from "../policy/facts.js";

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
