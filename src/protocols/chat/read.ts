import type { JsonPath } from "../../text/structure/types.js";
import {
  type Conversation,
  forcedToolOf,
  type ResultTurn,
  type TextPart,
  type ToolCall,
  type ToolDefinition,
  type Turn,
} from "../conversation.js";
import type { JsonDocument } from "../json-document.js";
import {
  isAbsent,
  isBlank,
  isObject,
  type JsonObject,
  optionalArray,
  optionalFlag,
  optionalPart,
  optionalString,
  shapeError,
} from "../json-shape.js";
import { TurnList } from "../turn-list.js";
import { citesSources, webToolsIn } from "../web-search.js";
import { type Fragment, readFragments, toToolCall } from "./fragments.js";
import { chatObject, optionalChatObject, readContent } from "./shape.js";

const TEXT_TYPES = new Set<unknown>([undefined, null, "text", "input_text", "refusal"]);
const PART_KEYS = new Set(["type", "text", "refusal", "cache_control"]);
const MESSAGE_KEYS = new Set(["role", "content", "name", "id", "tool_call_id", "status", "cache_control"]);

export function read(body: JsonDocument): Conversation {
  const request = chatObject(body.value, []);
  if (!Array.isArray(request.messages)) throw shapeError(["messages"], "must be an array");
  const stream = optionalFlag(request, "stream");
  const format = optionalChatObject(request, "response_format", [])?.type;
  const list = new TurnList();
  request.messages.forEach((value, index) => {
    list.add(body.pieceAt("messages", index), () => list.turns.push(readTurn(value, index, body, list)));
  });
  const { tools, hosted } = readTools(request);
  hosted.push(...webToolsIn(request));
  if (!isBlank(request.data_sources)) hosted.push("data_sources");
  return {
    model: optionalString(request, "model", []) ?? "",
    stream,
    turns: list.turns,
    tools,
    hostedTools: hosted,
    forcedTool: forcedToolOf(request),
    structuredOutput: format === "json_schema" || format === "json_object",
    unseenInput: hosted.length > 0 || !isBlank(request.documents) || list.unseen,
  };
}

function readTurn(value: unknown, index: number, body: JsonDocument, list: TurnList): Turn {
  const path = ["messages", index];
  const message = chatObject(value, path);
  const { parts, unreadable } = readContent(message, path);
  // Assistant turns carry reasoning parts, which are the model's own.
  list.unseen ||= message.role === "assistant" ? citesSources(message) : unreadable;
  switch (message.role) {
    case "system":
    case "developer":
      return { role: "system", index, parts };
    case "user":
      return { role: "user", index, parts, opaque: isOpaque(message) || undefined };
    case "assistant":
      return {
        role: "assistant",
        index,
        // Under structured output, a notice comes as a refusal.
        parts: parts.length > 0 ? parts : [optionalPart(message, "refusal", path) ?? []].flat(),
        calls: recordCalls(readFragments(message, path, body), index, list),
      };
    case "tool":
      return result(message, index, parts, list.answer(idKey(optionalString(message, "tool_call_id", path))));
    case "function":
      return result(message, index, parts, list.answer(legacyKey(optionalString(message, "name", path))));
    default:
      throw shapeError([...path, "role"], "must be system, developer, user, assistant, tool or function");
  }
}

function result(message: JsonObject, index: number, parts: TextPart[], call: ToolCall | undefined): ResultTurn {
  // The model reads the name too, and only its own call's name is known not to be a third party's text.
  const misnamed = !isBlank(message.name) && message.name !== call?.name;
  return { role: "tool", index, parts, call, opaque: misnamed || isOpaque(message) || undefined };
}

function idKey(id = ""): string {
  return `id:${id}`;
}

function legacyKey(name = ""): string {
  return `name:${name}`;
}

function recordCalls(fragments: readonly Fragment[], turn: number, list: TurnList): ToolCall[] {
  return fragments
    .filter((fragment) => fragment.name !== "" || fragment.arguments !== "")
    .map((fragment) => {
      const call = toToolCall(fragment);
      list.record(fragment.form === "legacy" ? legacyKey(call.name) : idKey(call.id), call, turn);
      return call;
    });
}

/** A tool with neither a function nor a custom definition is one that the provider runs itself. */
function readTools(request: JsonObject): { tools: ToolDefinition[]; hosted: string[] } {
  const tools: ToolDefinition[] = [];
  const hosted: string[] = [];
  for (const [position, value] of optionalArray(request, "tools", []).entries()) {
    const path = ["tools", position];
    const tool = chatObject(value, path);
    const keys = ["function", "custom"].filter((key) => !isAbsent(tool[key]));
    for (const key of keys) tools.push(readDefinition(tool[key], [...path, key], path));
    // Gemini names such a tool by its only key.
    if (keys.length === 0) hosted.push(optionalString(tool, "type", path) ?? Object.keys(tool)[0] ?? "unknown");
  }
  for (const [position, value] of optionalArray(request, "functions", []).entries()) {
    const path = ["functions", position];
    tools.push(readDefinition(value, path, path));
  }
  return { tools, hosted };
}

function readDefinition(value: unknown, path: JsonPath, toolPath: JsonPath): ToolDefinition {
  const definition = chatObject(value, path);
  if (typeof definition.name !== "string") throw shapeError([...path, "name"], "must be a string");
  const description = optionalPart(definition, "description", path);
  const wire = { value: definition, path };
  return { name: definition.name, description, parameters: definition.parameters, path: toolPath, wire };
}

/** Whether the message may show the model something that is in none of its text parts. */
function isOpaque(message: JsonObject): boolean {
  if (holdsMore(message, MESSAGE_KEYS)) return true;
  const parts: unknown[] = Array.isArray(message.content) ? message.content : [];
  return parts.some((part) => isObject(part) && (!TEXT_TYPES.has(part.type) || holdsMore(part, PART_KEYS)));
}

/**
 * Whether an unknown field holds text or an object. Servers that render a chat template may show such fields to the
 * model.
 */
function holdsMore(object: JsonObject, known: ReadonlySet<string>): boolean {
  for (const key in object) {
    const value = object[key];
    if (!known.has(key) && (typeof value === "string" || typeof value === "object") && !isBlank(value)) return true;
  }
  return false;
}
