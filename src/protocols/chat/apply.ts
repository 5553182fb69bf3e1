import type { JsonPath } from "../../text/structure/types.js";
import type { JsonDocument } from "../json-document.js";
import { insertJson, insertValue, type JsonEdit, removeValue, setValue } from "../json-edits.js";
import { isBlank, type JsonObject, optionalArray } from "../json-shape.js";
import { type Edit, replacementsLast, type ToolChanges, toolChangesIn } from "../protocol.js";
import { chatObject } from "./shape.js";
import { roundMessages, textMessage } from "./transcript.js";
import type { ChatRaw } from "./types.js";

/** Each list of tools, the key that chooses among them, and what else a provider refuses without the list. */
const LISTS = [
  { list: "tools", choice: "tool_choice", dependent: ["parallel_tool_calls"] },
  { list: "functions", choice: "function_call", dependent: [] },
] as const;

export function apply(body: JsonDocument, edits: readonly Edit<ChatRaw>[]): Uint8Array {
  if (edits.length === 0) return body.bytes;
  const request = chatObject(body.value, []);
  const splices = [
    ...replacementsLast(edits).flatMap((edit) => splicesOf(edit, request)),
    ...changeTools(toolChangesIn(edits), request),
  ];
  return body.edit(splices);
}

function splicesOf(edit: Edit<ChatRaw>, request: JsonObject): JsonEdit[] {
  switch (edit.kind) {
    case "replace-text":
      return [setValue(edit.part.path, edit.text)];
    case "rename-key":
      return [{ kind: "rename", path: edit.path, name: edit.name }];
    case "insert-turn":
      return insertMessages(edit.after ? edit.after.index + 1 : 0, [textMessage(edit.role, edit.text)]);
    case "replace-turns":
      return edit.turns.flatMap(({ index }, position) => [
        ...insertMessages(index, position === 0 ? edit.messages : []),
        removeValue(["messages", index]),
      ]);
    case "append-round":
      return insertMessages(optionalArray(request, "messages", []).length, roundMessages(edit.reply, edit.results));
    // Each depends on the other, so `changeTools` takes them together.
    case "remove-tools":
    case "add-tools":
      return [];
  }
}

function insertMessages(index: number, messages: readonly string[]): JsonEdit[] {
  return messages.map((json) => insertJson(["messages", index], json));
}

function changeTools({ removed, added }: ToolChanges, request: JsonObject): JsonEdit[] {
  // Providers refuse `tools` beside `functions`.
  const target = isBlank(request.tools) && !isBlank(request.functions) ? "functions" : "tools";
  return LISTS.flatMap((keys) => {
    const own = {
      removed: removed.filter(({ path }) => path[0] === keys.list),
      added: keys.list === target ? added : [],
    };
    return own.removed.length + own.added.length === 0 ? [] : changeList(keys, own, request);
  });
}

function changeList(keys: (typeof LISTS)[number], change: ToolChanges, request: JsonObject): JsonEdit[] {
  const { list, choice, dependent } = keys;
  const { removed, added } = change;
  const { length } = optionalArray(request, list, []);
  const emptied = new Set(removed.map(({ path }) => path[1])).size === length;
  if (emptied && added.length === 0) return [list, choice, ...dependent].map((key) => removeValue([key]));

  const entries = added.map(({ name, description, parameters }) => {
    const definition = { name, description, parameters };
    return list === "functions" ? definition : { type: "function", function: definition };
  });
  const listEdits = emptied
    ? [setValue([list], entries)]
    : [...removed.map(({ path }) => removeValue(path)), ...append([list, length], entries)];
  // With only the gateway's tools left, a model that must call one could never answer.
  const mustCall = request[choice] === "required" || request[choice] === "any";
  return [...listEdits, ...(emptied && mustCall ? [removeValue([choice])] : choiceEdits(request, choice, change))];
}

function choiceEdits(request: JsonObject, choice: string, { removed, added }: ToolChanges): JsonEdit[] {
  const names = new Set<unknown>(removed.map(({ name }) => name));
  const isRemoved = (tool: unknown): boolean =>
    [["name"], ["function", "name"], ["custom", "name"]].some((path) => names.has(at(tool, path)));
  const path = [choice, "allowed_tools", "tools"];
  const allowed = at(request, path);
  if (!Array.isArray(allowed)) return isRemoved(request[choice]) ? [removeValue([choice])] : [];

  const entries = added.map(({ name }) => ({ type: "function", function: { name } }));
  if (!allowed.every(isRemoved)) {
    const removals = allowed.flatMap((tool, index) => (isRemoved(tool) ? [removeValue([...path, index])] : []));
    return [...removals, ...append([...path, allowed.length], entries)];
  }
  // With no choice at all, the model could call tools that the app had ruled out.
  if (entries.length === 0) return [setValue([choice], "none")];
  return [setValue([choice, "allowed_tools"], { mode: "auto", tools: entries })];
}

function append(path: JsonPath, values: readonly unknown[]): JsonEdit[] {
  return values.map((value) => insertValue(path, value));
}

function at(value: unknown, path: JsonPath): unknown {
  return path.reduce<unknown>((parent, step) => Reflect.get(Object(parent), step), value);
}
