import { GatewayError } from "../errors.js";
import type { JsonPath } from "../text/structure/types.js";
import type { TextPart } from "./conversation.js";
import { quoteBriefly } from "./json-parse.js";

export type JsonObject = Readonly<Record<string, unknown>>;

/** Undefined when the text is not JSON. Unlike `parseJson`, it checks no limit and lets a key repeat. */
export function jsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isJson(text: string): boolean {
  return jsonOrUndefined(text) !== undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Clients and providers write null for a field that they leave out. */
export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

/** Absent, or a string, array or object with nothing in it. */
export function isBlank(value: unknown): boolean {
  if (isAbsent(value) || value === "") return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}

export function shapeError(path: JsonPath, problem: string): GatewayError {
  return new GatewayError("invalid_request", `${placeOf(path)} ${problem}.`);
}

export function optionalString(parent: JsonObject, key: string, parentPath: JsonPath): string | undefined {
  const value = parent[key] ?? undefined;
  if (value === undefined || typeof value === "string") return value;
  throw shapeError([...parentPath, key], "must be a string");
}

/** Of a request. Some servers read "true" or 1 as true, and would stream a reply that we expect whole. */
export function optionalFlag(request: JsonObject, key: string): boolean {
  const value = request[key] ?? false;
  if (typeof value === "boolean") return value;
  throw shapeError([key], "must be true or false");
}

export function optionalPart(parent: JsonObject, key: string, parentPath: JsonPath): TextPart | undefined {
  const text = optionalString(parent, key, parentPath);
  return text === undefined ? undefined : { text, path: [...parentPath, key] };
}

export function optionalArray(parent: JsonObject, key: string, parentPath: JsonPath): readonly unknown[] {
  const value = parent[key] ?? [];
  if (Array.isArray(value)) return value;
  throw shapeError([...parentPath, key], "must be an array");
}

/**
 * Reads an object of the protocol itself, never a map whose keys a user chose. Go's JSON decoder matches keys
 * without regard to case, so it would take "Content" for the `content` that we did not see.
 */
export function protocolObject(value: unknown, path: JsonPath, knownKeys: ReadonlySet<string>): JsonObject {
  if (!isObject(value)) throw shapeError(path, "must be an object");
  for (const key in value) {
    if (knownKeys.has(key)) continue;
    // SDKs merge with Object.assign, where this key would smuggle in inherited fields.
    if (key === "__proto__") throw shapeError(path, 'must not have the key "__proto__"');
    // Upper case first, since Go also folds the long s and the Kelvin sign.
    const folded = key.toUpperCase().toLowerCase();
    if (folded === key) continue;
    if (Object.hasOwn(value, folded)) {
      const both = `${quoteBriefly(folded)} and ${quoteBriefly(key)}`;
      throw new GatewayError("duplicate_key", `${placeOf(path)} has both ${both}, which some servers read as one key.`);
    }
    if (knownKeys.has(folded)) throw shapeError(path, `has the key ${quoteBriefly(key)}: write "${folded}"`);
  }
  return value;
}

/** @example formatPath(["messages", 0, "role"]) // "messages[0].role" */
export function formatPath(path: JsonPath): string {
  return path.map((step, depth) => (typeof step === "number" ? `[${step}]` : depth > 0 ? `.${step}` : step)).join("");
}

function placeOf(path: JsonPath): string {
  return formatPath(path) || "The body";
}
