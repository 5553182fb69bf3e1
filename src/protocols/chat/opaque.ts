import { isBlank, isObject, type JsonObject } from "../json-shape.js";

const TEXT_TYPES = new Set<unknown>([undefined, null, "text", "input_text", "refusal"]);
const PART_KEYS = new Set(["type", "text", "refusal", "cache_control"]);
const MESSAGE_KEYS = new Set(["role", "content", "name", "id", "tool_call_id", "status", "cache_control"]);

/** Whether the message may show the model something that is in none of its text parts. */
export function isOpaque(message: JsonObject): boolean {
  if (holdsMore(message, MESSAGE_KEYS)) return true;
  const parts: unknown[] = Array.isArray(message.content) ? message.content : [];
  return parts.some((part) => isObject(part) && (!TEXT_TYPES.has(part.type) || holdsMore(part, PART_KEYS)));
}

/** Servers that render a chat template hand it fields that the protocol does not have. A flag cannot carry words. */
function holdsMore(object: JsonObject, known: ReadonlySet<string>): boolean {
  for (const key in object) {
    const value = object[key];
    if (!known.has(key) && (typeof value === "string" || typeof value === "object") && !isBlank(value)) return true;
  }
  return false;
}
