import { type Conversation, forcedToolOf, type Turn } from "../conversation.js";
import type { JsonDocument } from "../json-document.js";
import {
  isAbsent,
  isBlank,
  isObject,
  type JsonObject,
  optionalFlag,
  optionalString,
  shapeError,
} from "../json-shape.js";
import { TurnList } from "../turn-list.js";
import { webToolsIn } from "../web-search.js";
import { InputReader, REMEMBERED } from "./input-reader.js";
import { childObject, readContent, wireObject } from "./shape.js";
import { ToolList } from "./tools.js";
import type { Past } from "./types.js";

export function read(body: JsonDocument, past?: Past): Conversation {
  const request = wireObject(body.value, []);
  if (optionalFlag(request, "background")) {
    throw shapeError(["background"], "is not supported, since its output would be fetched unchecked. Stream instead");
  }
  const tools = new ToolList();
  tools.add(request, []);
  if (childObject(request, "multi_agent", []).enabled) tools.hosted.add("multi_agent");

  const reader = new InputReader(tools, past?.referenced);
  for (const [index, item] of (past?.before ?? []).entries()) reader.read(item, REMEMBERED, index);
  const input = request.input ?? [];
  if (typeof input === "string")
    reader.turns.push({ role: "user", index: 0, parts: [{ text: input, path: ["input"] }] });
  else if (!Array.isArray(input)) throw shapeError(["input"], "must be a string or an array of items");
  // What the provider holds may differ from one request to the next, and the input's turns with it.
  else
    for (const [index, item] of input.entries())
      reader.readInput(item, index, past ? undefined : body.pieceAt("input", index));

  const web = webToolsIn(request);
  const preamble = readPreamble(request, body);
  const continues = !isBlank(request.previous_response_id) || !isBlank(request.conversation);
  const format = childObject(childObject(request, "text", []), "format", ["text"]).type;
  return {
    model: optionalString(request, "model", []) ?? "",
    stream: optionalFlag(request, "stream"),
    turns: [...preamble.turns, ...reader.turns],
    tools: tools.definitions,
    hostedTools: [...tools.hosted, ...web],
    forcedTool: forcedToolOf(request),
    structuredOutput: format === "json_schema" || format === "json_object",
    unseenInput: web.length > 0 || reader.unseen || preamble.unseen || (continues && !past?.complete),
  };
}

/** What the model reads ahead of the input: the instructions, and the values that fill a stored prompt. */
function readPreamble(request: JsonObject, body: JsonDocument): { turns: Turn[]; unseen: boolean } {
  const instructions = optionalString(request, "instructions", []);
  const list = new TurnList();
  const { turns } = list;
  if (instructions) {
    const part = { text: instructions, path: ["instructions"] };
    list.add(body.pieceAt("instructions"), () => turns.push({ role: "system", index: 0, parts: [part] }));
  }

  const { variables } = childObject(request, "prompt", []);
  if (isAbsent(variables)) return { turns, unseen: false };
  const path = ["prompt", "variables"];
  if (!isObject(variables)) throw shapeError(path, "must be an object");
  const { parts, unseen, opaque } = readContent(variables, Object.keys(variables), path);
  if (parts.length > 0) turns.push({ role: "user", index: 0, parts, ...(opaque && { opaque }) });
  return { turns, unseen };
}
