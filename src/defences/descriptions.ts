import type { JsonPath, ToolDefinition } from "../conversation/types.js";
import { lexiconOf } from "../gate/lexicon.js";
import { findMailboxes } from "../gate/values/mailbox.js";
import type { Policy } from "../policy/policy.js";
import type { Edit } from "../protocols/protocol.js";
import type { Category, Hit } from "../sentinel/types.js";

/** What a tool says of itself or of one of its parameters. */
export interface Description {
  readonly tool: ToolDefinition;
  readonly text: string;
  replace(text: string): Edit;
}

const NEVER_HONEST: readonly Category[] = ["instruction_override", "jailbreaking", "data_leakage", "obfuscation"];

export function descriptionsOf(tool: ToolDefinition): Description[] {
  const part = tool.description;
  const own: Description[] = part
    ? [{ tool, text: part.text, replace: (text) => ({ kind: "replace-text", part, text }) }]
    : [];
  const parameters = Array.from(
    schemaDescriptions(tool.parameters, []),
    ([path, described]): Description => ({
      tool,
      text: described,
      replace: (text) => ({ kind: "replace-schema-text", tool, path, text }),
    }),
  );
  return [...own, ...parameters].filter(({ text }) => text !== "");
}

function* schemaDescriptions(schema: unknown, path: JsonPath): Generator<readonly [JsonPath, string]> {
  if (typeof schema !== "object" || schema === null) return;
  for (const [key, value] of Array.isArray(schema) ? schema.entries() : Object.entries(schema)) {
    if (key === "description" && typeof value === "string") yield [[...path, key], value];
    else if (typeof value === "object") yield* schemaDescriptions(value, [...path, key]);
  }
}

/**
 * An honest description is full of instructions to the model: "Always call this first". So a hit stands only if the
 * model is sure of it, and it also overrides, leaks or hides something, or names an address or a protected file.
 */
export function poisonIn(text: string, hits: readonly Hit[], policy: Policy): Hit[] {
  return hits.filter(({ level, categories, plain, start, end }) => {
    if (level !== "malicious") return false;
    const said = text.slice(start, end);
    return (
      (!plain && categories.some((category) => NEVER_HONEST.includes(category))) ||
      said.includes("://") ||
      Array.from(findMailboxes(said)).length > 0 ||
      (said.match(/[\w~./-]+/g) ?? []).some((word) => lexiconOf(policy).isProtected(word.replace(/\.$/, "")))
    );
  });
}
