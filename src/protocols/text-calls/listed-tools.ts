import type { Span } from "../../text/span.js";
import type { Conversation, TextPart, ToolDefinition } from "../conversation.js";
import { tryParseJson } from "../json-parse.js";
import { isObject } from "../json-shape.js";
import { INTERPRETER } from "./code.js";
import { slice } from "./slices.js";

/** One tool of a prompt. The span is its description. */
interface Entry extends Span {
  readonly name: string;
  readonly parameters?: unknown;
}

const LLAMAINDEX = /^> Tool Name: ([^\n]{1,128})\nTool Description: (?:\1\([^\n]*\n)?/gm;
const SCHEMA = "\nTool Args: ";
const FUNCTION = /^def (\w{1,128})\(([^\n]{0,4000})\) -> [^\n]{1,200}:\n {4}"""/gm;
/** `def search(query)`, or `send_email(to, body)` in a sentence. */
const MENTION = /(?:\bdef (\w{1,128})|(?<![\w.])([a-z][a-z\d]{0,40}_\w{1,80}))\(([^()\n]{0,1000})\)/g;
const UNINDENTED = /\n(?! {4}|\n)/g;
const MAX_SCHEMA_DEPTH = 64;

const INTERPRETER_TOOL: ToolDefinition = {
  name: INTERPRETER,
  parameters: { type: "object", properties: { code: { type: "string" } } },
  path: [],
};

/**
 * Makes definitions of the tools that the system prompt lists. Their descriptions leave the prompt's own parts, since
 * whoever wrote a tool vouches for nothing.
 */
export function withListedTools(conversation: Conversation, writesCode: boolean): Conversation {
  const listed: ToolDefinition[] = [];
  const carve = (part: TextPart): TextPart[] => {
    const entries = writesCode ? functionsIn(part.text) : llamaIndexToolsIn(part.text);
    if (entries.length === 0) return [part];
    for (const { name, parameters, start, end } of entries)
      listed.push({ name, parameters, description: slice(part, start, end), path: [] });
    return [0, ...entries.map(({ end }) => end)].map((start, at) => slice(part, start, entries[at]?.start));
  };
  const turns = conversation.turns.map((turn) =>
    turn.role === "system" ? { ...turn, parts: turn.parts.flatMap(carve) } : turn,
  );
  if (writesCode && listed.length === 0) listed.push(...mentionedFunctions(conversation));
  return {
    ...conversation,
    turns,
    tools: [...conversation.tools, ...listed, ...(writesCode ? [INTERPRETER_TOOL] : [])],
  };
}

/** A prompt of the app's own may only name its tools. The first mention gives the order of the parameters. */
function mentionedFunctions({ turns }: Conversation): ToolDefinition[] {
  const found = new Map<string, ToolDefinition>();
  for (const { text } of turns.flatMap((turn) => (turn.role === "system" ? turn.parts : []))) {
    for (const [, defined, called = "", signature = ""] of text.matchAll(MENTION)) {
      const name = defined ?? called;
      const keys = Array.from(signature.matchAll(/(?:^|, ?)([a-z_]\w*)/gi), ([, key]) => [key, {}]);
      const parameters = { type: "object", properties: Object.fromEntries(keys) };
      if (name !== INTERPRETER && !found.has(name)) found.set(name, { name, parameters, path: [] });
    }
  }
  return [...found.values()];
}

export function isListed({ path }: ToolDefinition): boolean {
  return path.length === 0;
}

function llamaIndexToolsIn(text: string): Entry[] {
  const heads = [...text.matchAll(LLAMAINDEX)];
  return heads.flatMap(({ 0: head, 1: name = "", index }, at) => {
    const start = index + head.length;
    // Up to the last schema, since a description can forge one.
    const entry = text.slice(start - 1, heads[at + 1]?.index);
    const schemaAt = entry.lastIndexOf(SCHEMA);
    if (schemaAt < 0) return [];
    const [line = ""] = entry.slice(schemaAt + SCHEMA.length).split("\n", 1);
    const parameters = withoutDescriptions(tryParseJson(line, MAX_SCHEMA_DEPTH));
    return { name, parameters, start, end: start - 1 + schemaAt + SCHEMA.length + line.length };
  });
}

/** They are within the entry's own description, and an edit must find each text in one place. */
function withoutDescriptions(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutDescriptions);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => key !== "description" || typeof value !== "string");
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutDescriptions(value)]));
}

function functionsIn(text: string): Entry[] {
  const heads = [...text.matchAll(FUNCTION)];
  return heads.map(({ 0: head, 1: name = "", 2: signature = "", index }, at) => {
    const start = index + head.length;
    // A team member's description is not indented, so only the next function, or the last quotes, end it.
    const body = text.slice(start, heads[at + 1]?.index);
    const quotes = Math.max(0, body.indexOf('\n    """'));
    UNINDENTED.lastIndex = quotes;
    const length = body.lastIndexOf('\n    """', UNINDENTED.exec(body)?.index);
    const parameters = Array.from(signature.matchAll(/(?:^|, )(\w+): (\w*)/g), ([, key, type]) => [key, { type }]);
    const properties = Object.fromEntries(parameters);
    return { name, parameters: { type: "object", properties }, start, end: start + Math.max(0, length) };
  });
}
