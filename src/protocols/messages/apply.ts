import assert from "node:assert/strict";
import type { ToolDefinition, Turn } from "../../conversation/types.js";
import type { JsonDocument } from "../json-document.js";
import { type JsonEdit, JsonSource, removeValue, setValue } from "../json-edits.js";
import { isAbsent, isObject, type JsonObject, optionalArray } from "../json-shape.js";
import type { Edit, Reply } from "../protocol.js";
import { blockJson, stringAt } from "./blocks.js";
import { kindOf, textBlockJson, wireObject } from "./shape.js";
import type { MessagesRaw } from "./types.js";

type MessagesEdit = Edit<MessagesRaw>;

export function apply(body: JsonDocument, edits: readonly MessagesEdit[]): Uint8Array {
  if (edits.length === 0) return body.bytes;
  const request = wireObject(body.value, []);
  const messages = optionalArray(request, "messages", []).filter(isObject);
  const splices = edits.flatMap((edit): JsonEdit[] => {
    switch (edit.kind) {
      case "replace-text":
        return [setValue(edit.part.path, edit.text)];
      case "replace-schema-text":
        return [setValue([...edit.tool.path, "input_schema", ...edit.path], edit.text)];
      case "insert-turn":
        return edit.role === "user" ? insertUserText(edit.text, edit.after, messages) : [];
      case "remove-tools":
        return removeTools(edit.tools, request);
      default:
        return roundOf(edit.reply, edit.results).map((json) => insertMessage(messages.length, json));
    }
  });
  return Buffer.from(new JsonSource(body.text).edit([...splices, ...insertSystemText(edits, request)]));
}

function insertMessage(position: number, json: string): JsonEdit {
  return { kind: "insert", path: ["messages", position], json };
}

/** All system insertions at once, since a string prompt is one value that another edit may replace too. */
function insertSystemText(edits: readonly MessagesEdit[], { system }: JsonObject): JsonEdit[] {
  const inserts = edits.flatMap((edit) => (edit.kind === "insert-turn" && edit.role === "system" ? [edit] : []));
  if (Array.isArray(system)) {
    return inserts.map(({ text, after }) => {
      return { kind: "insert", path: ["system", after ? system.length : 0], json: textBlockJson(text) };
    });
  }
  if (inserts.length === 0) return [];
  let own = typeof system === "string" ? system : "";
  for (const edit of edits) if (edit.kind === "replace-text" && edit.part.path[0] === "system") own = edit.text;
  const texts = [...inserts.filter(({ after }) => !after), { text: own }, ...inserts.filter(({ after }) => after)];
  return [setValue(["system"], texts.flatMap(({ text }) => text || []).join("\n\n"))];
}

function insertUserText(text: string, after: Turn | undefined, messages: readonly JsonObject[]): JsonEdit[] {
  const message = JSON.stringify({ role: "user", content: text });
  if (!after || after.parts[0]?.path[0] === "system") return [insertMessage(0, message)];
  let { index } = after;
  // Nothing may come between a call and its result, or between results, so the text waits for the last of them.
  while (blocksOf(messages[index + 1]).some(({ type }) => type === "tool_result")) index++;
  const { role, content } = messages[index] ?? {};
  if (role === "user" && Array.isArray(content)) {
    return [{ kind: "insert", path: ["messages", index, "content", content.length], json: textBlockJson(text) }];
  }
  // The provider resumes a paused turn only if no message follows it.
  const last = blocksOf(messages[index]).at(-1);
  return last && kindOf(last, []) === "provider-call" ? [] : [insertMessage(index + 1, message)];
}

function blocksOf(message: JsonObject | undefined): JsonObject[] {
  return Array.isArray(message?.content) ? message.content.filter(isObject) : [];
}

function removeTools(removed: readonly ToolDefinition[], request: JsonObject): JsonEdit[] {
  if (removed.length === 0) return [];
  const tools = optionalArray(request, "tools", []).filter(isObject);
  const gone = new Set(removed.map(({ path }) => Number(path[1])));
  if (gone.size === tools.length) return [removeValue(["tools"]), removeValue(["tool_choice"])];
  const edits = [...removed.map(({ path }) => removeValue(path)), ...moveCacheMarkers(tools, gone)];
  const choice = request.tool_choice;
  if (isObject(choice) && removed.some(({ name }) => name === choice.name)) {
    edits.push(setValue(["tool_choice", "type"], "auto"), removeValue(["tool_choice", "name"]));
  }
  return edits;
}

/** A marker caches all that comes before it, so it goes to the nearest earlier tool that stays, or else the first. */
function moveCacheMarkers(tools: readonly JsonObject[], gone: ReadonlySet<number>): JsonEdit[] {
  // The provider refuses a marker on a deferred tool.
  const canHold = (tool: JsonObject, position: number): boolean => !gone.has(position) && !tool.defer_loading;
  const edits: JsonEdit[] = [];
  let heir = tools.findIndex(canHold);
  for (const [position, tool] of tools.entries()) {
    if (canHold(tool, position)) heir = position;
    if (!gone.has(position) || isAbsent(tool.cache_control) || heir === -1) continue;
    if (isAbsent(tools[heir]?.cache_control))
      edits.push(setValue(["tools", heir, "cache_control"], tool.cache_control));
  }
  return edits;
}

function roundOf({ raw }: Reply<MessagesRaw>, results: readonly string[]): string[] {
  const calls = raw.blocks.flatMap(({ call }) => call ?? []);
  assert(calls.length === results.length, "a round needs one result for each call");
  // The provider writes blank text blocks, but refuses them in a request.
  const blocks = raw.blocks.filter(({ kind, members }) => kind !== "text" || stringAt(members, "text").trim() !== "");
  const content = calls.map(({ id }, position) => ({
    type: "tool_result",
    tool_use_id: id,
    content: results[position],
  }));
  return [
    `{"role":"assistant","content":[${blocks.map(blockJson).join(",")}]}`,
    JSON.stringify({ role: "user", content }),
  ];
}
