import type { JsonPath } from "../../text/structure/types.js";
import type { ToolCall } from "../conversation.js";
import { JsonSource, objectJson } from "../json-edits.js";
import { checkArguments } from "../json-limits.js";
import { tryParseJson } from "../json-parse.js";
import { isObject, type JsonObject, optionalString } from "../json-shape.js";
import type { Reply, Usage } from "../protocol.js";
import { MAX_REPLY_DEPTH } from "../reply-body.js";
import { citesWeb } from "../web-search.js";
import { kindOf, wireObject } from "./shape.js";
import type { Block, BlockEventName, MessagesRaw } from "./types.js";

/** The fields that clients expect in deltas, each with the delta that carries it. */
const STREAMED_FIELDS = [
  { key: "text", delta: "text_delta" },
  { key: "thinking", delta: "thinking_delta" },
  { key: "signature", delta: "signature_delta" },
] as const;

export function readBlock(value: unknown, path: JsonPath, source: JsonSource): Block {
  const block = wireObject(value, path);
  const kind = kindOf(block, path);
  const members = source.membersAt(path);
  return { kind, members, call: kind === "call" ? readCall(block, path, members) : undefined };
}

export function readCall(block: JsonObject, path: JsonPath, members: ReadonlyMap<string, string>): ToolCall {
  return {
    id: optionalString(block, "id", path),
    name: optionalString(block, "name", path) || String(block.type ?? "unknown"),
    format: "json",
    arguments: argumentsOf(members),
  };
}

/** In a block of an unknown type, any field may be what the client acts on. */
export function argumentsOf(members: ReadonlyMap<string, string>): string {
  if (!takesInput(members)) return objectJson(members);
  const input = members.get("input") ?? "null";
  return input === "null" && stringAt(members, "type") === "tool_use" ? "{}" : input;
}

/** The inverse of `argumentsOf`. */
export function withArguments(block: Block, json: string): Block {
  const { members } = block;
  return {
    ...block,
    members: takesInput(members) ? new Map(members).set("input", json) : new JsonSource(json).membersAt([]),
  };
}

function takesInput(members: Block["members"]): boolean {
  return stringAt(members, "type") === "tool_use" || (members.has("input") && !members.has("arguments"));
}

export function textBlock(text: string): Block {
  const members = new Map(Object.entries({ type: '"text"', text: JSON.stringify(text) }));
  return { kind: "text", members };
}

/** The block as a message holds it. The provider takes only an object as input, and a stream can give anything. */
export function blockJson({ members }: Block): string {
  const input = members.get("input");
  return objectJson(input === undefined || isObjectJson(input) ? members : new Map(members).set("input", "{}"));
}

function isObjectJson(json: string): boolean {
  return isObject(tryParseJson(json, MAX_REPLY_DEPTH));
}

/** The events that stream a whole block. */
export function eventsOf({ kind, members }: Block, index: number): { name: BlockEventName; json: string }[] {
  const start = new Map(members);
  const deltas: string[] = [];
  for (const { key, delta } of kind === "text" || kind === "thinking" ? STREAMED_FIELDS : []) {
    const json = members.get(key);
    if (!json?.startsWith('"')) continue;
    start.set(key, '""');
    deltas.push(`{"type":"${delta}","${key}":${json}}`);
  }
  if (streamsInput(kind, members)) {
    start.set("input", "{}");
    deltas.push(JSON.stringify({ type: "input_json_delta", partial_json: members.get("input") }));
  }
  const event = (name: BlockEventName, rest: string) => ({ name, json: `{"type":"${name}","index":${index}${rest}}` });
  return [
    event("content_block_start", `,"content_block":${objectJson(start)}`),
    ...deltas.map((delta) => event("content_block_delta", `,"delta":${delta}`)),
    event("content_block_stop", ""),
  ];
}

/** SDKs join input deltas only for the types that they know. Broken input can travel in nothing but a delta. */
function streamsInput(kind: Block["kind"], members: Block["members"]): boolean {
  const input = members.get("input");
  if (input === undefined || input === "null") return false;
  return kind === "provider-call" || stringAt(members, "type") === "tool_use" || !isObjectJson(input);
}

export function replyOf<Raw extends MessagesRaw>(raw: Raw, usage: unknown): Reply<Raw> {
  const { blocks } = raw;
  const text = blocks.map(({ kind, members }) => (kind === "text" ? stringAt(members, "text") : "")).join("");
  const calls = blocks.flatMap(({ call }) => call ?? []);
  checkArguments(calls);
  const searchedWeb = citesWeb({ usage }) || blocks.some(showsWeb);
  return {
    choices: [{ index: 0, text, calls }],
    usage: readUsage(usage),
    unseenInput: searchedWeb || blocks.some(({ kind }) => kind === "provider-result"),
    searchedWeb,
    raw,
  };
}

function showsWeb({ kind, members }: Block): boolean {
  if (kind === "provider-result") return stringAt(members, "type").startsWith("web_");
  return citesWeb({ citations: JSON.parse(members.get("citations") ?? "null") });
}

export function stringAt(members: Block["members"], key: string): string {
  const json = members.get(key);
  return json?.startsWith('"') ? JSON.parse(json) : "";
}

function readUsage(usage: unknown): Usage | undefined {
  if (!isObject(usage) || Object.keys(usage).length === 0) return undefined;
  const count = (key: string): number => (typeof usage[key] === "number" ? usage[key] : 0);
  // Cached tokens are counted apart here, and within the input in the other protocols.
  const cached = count("cache_read_input_tokens") + count("cache_creation_input_tokens");
  return { inputTokens: count("input_tokens") + cached, outputTokens: count("output_tokens") };
}
