import type { JsonPath } from "../../text/structure/types.js";
import type { ToolCall } from "../conversation.js";
import type { Written } from "../json-document.js";
import { objectJson } from "../json-edits.js";
import { isAbsent, isBlank, type JsonObject, optionalArray, optionalString, shapeError } from "../json-shape.js";
import { chatObject, optionalChatObject } from "./shape.js";

/** `legacy` is the `function_call` field. The others are entries of `tool_calls`. */
export type CallForm = "function" | "custom" | "legacy" | "unknown";

/** A call as one message or delta has it: whole in the first case, any part of it in the second. */
export interface Fragment {
  /** Absent when the fragment does not tell. */
  readonly form?: CallForm;
  readonly path: JsonPath;
  readonly index?: number;
  readonly id?: string;
  readonly type?: string;
  readonly name: string;
  readonly arguments: string;
  /** Fields of the entry and of its payload that mean nothing to us but must survive, as JSON text. */
  opaque(): { entry: Map<string, string>; payload: Map<string, string> };
}

export function argumentsKey(form: CallForm | undefined): string {
  return form === "custom" ? "input" : "arguments";
}

/** Reads every form of call in the message or delta at `path`. */
export function readFragments(message: JsonObject, path: JsonPath, source: Written): Fragment[] {
  const fragments = optionalArray(message, "tool_calls", path).map((entry, position) =>
    readEntry(entry, [...path, "tool_calls", position], source),
  );
  const legacy = optionalChatObject(message, "function_call", path);
  if (!legacy) return fragments;
  const legacyPath = [...path, "function_call"];
  fragments.push({
    form: "legacy",
    path: legacyPath,
    name: optionalString(legacy, "name", legacyPath) ?? "",
    arguments: readArguments(legacy, legacyPath, "arguments", source),
    opaque: () => ({ entry: new Map(), payload: otherMembers(legacy, legacyPath, ["name", "arguments"], source) }),
  });
  return fragments;
}

export function toToolCall(whole: Pick<Fragment, "form" | "id" | "name" | "arguments">): ToolCall {
  const { id, name } = whole;
  if (whole.form === "custom") return { id, name, format: "text", arguments: whole.arguments };
  return { id, name, format: "json", arguments: whole.arguments.trim() === "" ? "{}" : whole.arguments };
}

function readEntry(value: unknown, path: JsonPath, source: Written): Fragment {
  const entry = chatObject(value, path);
  const index = typeof entry.index === "number" ? entry.index : undefined;
  const id = optionalString(entry, "id", path) || undefined;
  const type = optionalString(entry, "type", path) || undefined;
  const others = () => otherMembers(entry, path, ["index", "id", "type", "function", "custom"], source);
  const form = formOf(entry, type, path);

  if (form === undefined && type !== undefined) {
    const members = others();
    const payload = isBlank(entry[type]) ? undefined : chatObject(entry[type], [...path, type]);
    return {
      form: "unknown",
      path,
      index,
      id,
      type,
      name: (payload && optionalString(payload, "name", [...path, type])) || type,
      arguments: (members.size === 1 && members.get(type)) || objectJson(members),
      opaque: () => ({ entry: members, payload: new Map() }),
    };
  }

  const payloadPath = [...path, form ?? "function"];
  const payload = optionalChatObject(entry, form ?? "function", path) ?? {};
  const key = argumentsKey(form);
  return {
    form,
    path,
    index,
    id,
    type,
    name: optionalString(payload, "name", payloadPath) ?? "",
    arguments: readArguments(payload, payloadPath, key, source),
    opaque: () => ({ entry: others(), payload: otherMembers(payload, payloadPath, ["name", key], source) }),
  };
}

function formOf(entry: JsonObject, type: string | undefined, path: JsonPath): "function" | "custom" | undefined {
  const isFunction = type === "function" || !isBlank(entry.function);
  const isCustom = type === "custom" || !isBlank(entry.custom);
  if (isFunction && isCustom) throw shapeError(path, "is both a function call and a custom call");
  if (isFunction) return "function";
  return isCustom ? "custom" : undefined;
}

function readArguments(payload: JsonObject, path: JsonPath, key: string, source: Written): string {
  const value = payload[key] ?? "";
  // Some servers send an object. Its own text keeps the big integers that parsing has rounded.
  return typeof value === "string" ? value : source.at([...path, key]);
}

function otherMembers(
  object: JsonObject,
  path: JsonPath,
  known: readonly string[],
  source: Written,
): Map<string, string> {
  const isOther = (key: string): boolean => !known.includes(key) && !isAbsent(object[key]);
  if (!Object.keys(object).some(isOther)) return new Map();
  return new Map([...source.membersAt(path)].filter(([key]) => isOther(key)));
}
