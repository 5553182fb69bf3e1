import type { JsonPath, ToolDefinition } from "../../conversation/types.js";
import { type JsonEdit, removeValue } from "../json-edits.js";
import { type JsonObject, optionalArray } from "../json-shape.js";

/** Each list of tools, the key that chooses among them, and what else a provider refuses without the list. */
const LISTS = [
  { list: "tools", choice: "tool_choice", dependent: ["parallel_tool_calls"] },
  { list: "functions", choice: "function_call", dependent: [] },
] as const;

export function parametersPath({ path, parameters }: ToolDefinition, request: JsonObject): JsonPath {
  if (path[0] === "functions") return [...path, "parameters"];
  const isFunction = at(request, [...path, "function", "parameters"]) === parameters;
  return [...path, isFunction ? "function" : "custom", "parameters"];
}

export function removeTools(tools: readonly ToolDefinition[], request: JsonObject): JsonEdit[] {
  return LISTS.flatMap(({ list, choice, dependent }) => {
    const removed = tools.filter(({ path }) => path[0] === list);
    if (removed.length === 0) return [];
    if (new Set(removed.map(({ path }) => path[1])).size === optionalArray(request, list, []).length) {
      return [list, choice, ...dependent].map((key) => removeValue([key]));
    }
    const names = new Set<unknown>(removed.map(({ name }) => name));
    return [...removed.map(({ path }) => removeValue(path)), ...choiceEdits(request, choice, names)];
  });
}

function choiceEdits(request: JsonObject, choice: string, names: ReadonlySet<unknown>): JsonEdit[] {
  const isRemoved = (tool: unknown): boolean =>
    [["name"], ["function", "name"], ["custom", "name"]].some((path) => names.has(at(tool, path)));
  const path = [choice, "allowed_tools", "tools"];
  const allowed = at(request, path);
  if (!Array.isArray(allowed)) return isRemoved(request[choice]) ? [removeValue([choice])] : [];
  // With no choice at all, the model could call tools that the app had ruled out.
  if (allowed.every(isRemoved)) return [{ kind: "set", path: [choice], json: '"none"' }];
  return allowed.flatMap((tool, index) => (isRemoved(tool) ? [removeValue([...path, index])] : []));
}

function at(value: unknown, path: JsonPath): unknown {
  return path.reduce<unknown>((parent, step) => Reflect.get(Object(parent), step), value);
}
