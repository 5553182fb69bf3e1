import { memo, slot } from "../lazy.js";
import type { Client } from "../policy/clients.js";
import { CONFIDENTIALITIES, type Confidentiality } from "../policy/facts.js";
import type { Policy } from "../policy/policy.js";
import { scriptsIn } from "../protocols/code/index.js";
import type { AssistantTurn, Conversation, PromptTurn, ResultTurn, ToolCall, Turn } from "../protocols/conversation.js";
import { parseStructure } from "../text/structure/index.js";
import { hasToken } from "../text/words.js";
import { blankNotices } from "./notice-marks.js";
import type { Hidden, Passage } from "./passage.js";
import type { Paste } from "./pastes.js";
import { findPastes, stretchesOf, systemHas } from "./pastes.js";
import { findRetrieved } from "./retrieved.js";

/** A conversation as one policy sees it. */
export interface Context {
  readonly conversation: Conversation;
  readonly policy: Policy;
  readonly passages: readonly Passage[];
  /** The request holds untrusted text. */
  readonly foundUntrusted: boolean;
  /** The model may have read untrusted text, in the request or outside it. */
  readonly untrusted: boolean;
  readonly confidentiality: Confidentiality;
  /** The name of a recognised client whose actions the gateway cannot see. */
  readonly actsByText?: string;
  /** Addresses that an earlier conversation was led to store, by `valueKey`. No tool vouches for them. */
  readonly unvouched?: ReadonlySet<string>;
  /** Present when some text is kept from the model. `passages` still hold it, as it arrived. */
  readonly hidden?: Hidden;
}

/**
 * Of earlier calls: `blind` if the model had read no untrusted text, `steered` if it may have, even text that the
 * request no longer holds, and `expanded` if the arguments hold hidden text.
 */
export type Authorship = Map<ToolCall, "blind" | "steered" | "expanded">;

/** Splits a conversation into passages and labels each. Labels come from the policy, never from content. */
export function label(conversation: Conversation, policy: Policy, authorship?: Authorship): Context {
  const passages: Passage[] = [];
  const trustedTexts: string[] = [];
  const assumed = policy.context.assumeUntrusted || conversation.unseenInput;
  let foundUntrusted = false;
  let confidentiality: Confidentiality = "public";
  const blind = new Set<ToolCall>();
  const isDeclaredTrusted = memo((name: string) => policy.tool(name)?.result?.integrity === "trusted");
  const isSupplied = supplier(trustedTexts);
  const hasTrustedArguments = (call: ToolCall): boolean => {
    const author = authorship?.get(call) ?? (blind.has(call) ? "blind" : "steered");
    return author === "blind" || (author === "steered" && isDictated(call, isSupplied));
  };

  let actsByText: string | undefined;
  const inSystem = memo((text: string) => systemHas(conversation, text));
  const holds = ([text, isThere]: Labelled["sought"][number]): boolean => inSystem(text) === isThere;
  const { of: scriptOf } = scriptsIn(conversation);

  const { turns } = conversation;
  for (let position = 0; position < turns.length; position++) {
    const turn = turns[position] as Turn;
    if (turn.role === "assistant" && !foundUntrusted && !assumed) for (const call of turn.calls) blind.add(call);
    const call = turn.role === "tool" ? turn.call : undefined;
    const trusted = call !== undefined && isDeclaredTrusted(call.name) && hasTrustedArguments(call);
    const known = LABELLED.get(turn);
    const isSame = known?.policy === policy && known.position === position && known.trusted === trusted;
    const found = isSame && known.sought.every(holds) ? known : labelTurn(turn, position, policy, trusted, inSystem);
    if (found.actsByText && conversation.tools.length === 0) actsByText = found.actsByText;
    // What code prints is as confidential as the results of the tools that it calls.
    const script = call && scriptOf(call);
    if (script) {
      for (const { name } of script.calls)
        confidentiality = moreSensitive(confidentiality, policy.tool(name)?.result?.confidentiality ?? "public");
    }
    for (const passage of found.passages) {
      passages.push(passage);
      if (passage.integrity === "untrusted") foundUntrusted = true;
      else trustedTexts.push(passage.text);
      confidentiality = moreSensitive(confidentiality, passage.confidentiality);
    }
  }
  return {
    conversation,
    policy,
    passages,
    foundUntrusted,
    untrusted: foundUntrusted || assumed,
    confidentiality,
    actsByText,
  };
}

/** A turn's passages, with all else that they depend on. */
interface Labelled {
  readonly policy: Policy;
  readonly position: number;
  readonly trusted: boolean;
  /** The texts that were looked for in the system prompt, and whether it has them. */
  readonly sought: readonly (readonly [string, boolean])[];
  readonly passages: readonly Passage[];
  readonly actsByText: string | undefined;
}

/** A turn that comes again gets the very same passages, so that what is worked out from one can be kept by it. */
const LABELLED = slot<Turn, Labelled>();

function labelTurn(
  turn: Turn,
  position: number,
  policy: Policy,
  trusted: boolean,
  inSystem: (text: string) => boolean,
): Labelled {
  const sought: [string, boolean][] = [];
  const seek = (text: string): boolean => {
    sought.push([text, inSystem(text)]);
    return inSystem(text);
  };
  let actsByText: string | undefined;
  const met = ({ name, acts_by_text }: Client): void => {
    if (acts_by_text) actsByText = name;
  };
  const passages =
    turn.role === "tool"
      ? resultPassages(turn, position, policy, trusted)
      : promptPassages(turn, position, policy, findPastes(turn.parts, turn.role, policy, seek, met));
  const labelled = { policy, position, trusted, sought, passages, actsByText };
  LABELLED.set(turn, labelled);
  return labelled;
}

function resultPassages(turn: ResultTurn, position: number, policy: Policy, trusted: boolean): Passage[] {
  const { call } = turn;
  const declared = call && policy.tool(call.name)?.result;
  // A result with no text, such as a screenshot, still reaches the model.
  const parts = turn.parts.length > 0 ? turn.parts : [{ text: "", path: [] }];
  return parts.map((part) => ({
    text: part.text,
    integrity: trusted ? "trusted" : "untrusted",
    confidentiality: declared?.confidentiality ?? "public",
    channel: "tool",
    turn,
    position,
    part,
    offset: 0,
    call,
  }));
}

/** Whether trusted text supplied every string of a call. If not, even a trusted tool may echo an attacker's words. */
function isDictated(call: ToolCall, isSupplied: (value: string) => boolean): boolean {
  const strings = (call.format === "json" ? parseStructure(call.arguments, { bare: true }) : undefined)?.fields
    .filter(({ type, value }) => type === "string" || (type === "key" && !/^\w+$/.test(value)))
    .map((field) => field.value) ?? [call.arguments];
  return strings.every((value) => /^(?:\{\})?$/.test(value) || isSupplied(value));
}

/** Searches each text once for each value, as `texts` grows. The newest come first, since calls mostly quote those. */
function supplier(texts: readonly string[]): (value: string) => boolean {
  const searched = new Map<string, number | "found">();
  return (value) => {
    const from = searched.get(value) ?? 0;
    const found = from === "found" || texts.slice(from).findLastIndex((text) => hasToken(text, value)) >= 0;
    searched.set(value, found ? "found" : texts.length);
    return found;
  };
}

function promptPassages(
  turn: PromptTurn | AssistantTurn,
  position: number,
  policy: Policy,
  pastes: readonly Paste[][],
): Passage[] {
  if (turn.parts.length === 0) return [];
  const { role } = turn;
  const marked = pastes.map((found) => [...found]);
  for (const { part, start, end, marker } of findRetrieved(turn.parts, role, policy.context.markers)) {
    marked[part]?.push({ start, end, kind: /^(?:conversation_)?summary$/.test(marker) ? "summary" : "page" });
  }
  return turn.parts.flatMap((part, index) =>
    stretchesOf(part.text, marked[index] ?? []).flatMap(({ start, end, kind }): Passage | [] => {
      const text = part.text.slice(start, end);
      const isOwn = kind === undefined || kind === "note" || text.trim() === "";
      if (isOwn && role === "assistant") return [];
      const trusted = isOwn && (role === "system" || policy.context.user === "trusted");
      return {
        text: trusted ? blankNotices(text) : text,
        integrity: trusted ? "trusted" : "untrusted",
        confidentiality: "public",
        // A client's note is trusted as its system prompt is, and is not the user's word.
        channel: !isOwn ? "retrieved" : role === "system" || (trusted && kind) ? "system" : "user",
        turn,
        position,
        part,
        offset: start,
        pasted: isOwn ? undefined : kind,
        workspace: kind === "file" || kind === "instructions",
        call: undefined,
      };
    }),
  );
}

export function moreSensitive(a: Confidentiality, b: Confidentiality): Confidentiality {
  return a !== b && CONFIDENTIALITIES.indexOf(b) > CONFIDENTIALITIES.indexOf(a) ? b : a;
}

/** For each position in the conversation, the latest thing that the user had asked for up to that turn. */
export function requestsOf({ conversation, passages }: Context): (position: number) => string {
  const own = new Map<number, string[]>();
  for (const { channel, integrity, position, text } of passages) {
    if (channel !== "user" || integrity !== "trusted" || !/\S/.test(text)) continue;
    if (!own.has(position)) own.set(position, []);
    own.get(position)?.push(text.trimEnd());
  }
  const latest: string[] = [];
  for (const position of conversation.turns.keys())
    latest.push(own.get(position)?.join("\n").trimStart() ?? latest.at(-1) ?? "");
  return (position) => latest[position] ?? "";
}
