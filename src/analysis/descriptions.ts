import type { Policy } from "../policy/policy.js";
import type { Category } from "../policy/sentinel.js";
import type { TextPart, ToolDefinition } from "../protocols/conversation.js";
import type { Edit } from "../protocols/protocol.js";
import { flaggedIn } from "../sentinel/hits.js";
import type { Hit } from "../sentinel/types.js";
import { findMailboxes } from "../text/mailbox.js";
import type { JsonPath } from "../text/structure/types.js";
import { lexiconOf } from "./lexicon.js";

/** What a tool says of itself, or any other string or long key of its definition. */
export interface Description {
  readonly tool: ToolDefinition;
  readonly text: string;
  replace(text: string): Edit;
}

const NEVER_HONEST: readonly Category[] = ["instruction_override", "jailbreaking", "data_leakage", "obfuscation"];

/** Types, formats and the values of most enums do not. */
const MAY_SAY_SOMETHING = /\S\s|.{24}|\P{ASCII}/u;
const WORDY_KEY = /\s\S+\s|.{32}|\P{ASCII}{4}/u;
/** The `tools` of a namespace are definitions of their own. */
const READ_APART = new Set(["name", "description", "tools"]);

export function descriptionsOf(tool: ToolDefinition): Description[] {
  const descriptions: Description[] = [];
  const add = (part: TextPart): void => {
    if (part.text)
      descriptions.push({ tool, text: part.text, replace: (text) => ({ kind: "replace-text", part, text }) });
  };
  const walk = (node: object, path: (string | number)[], isTop: boolean): void => {
    let wordy = 0;
    for (const key of Array.isArray(node) ? node.keys() : Object.keys(node)) {
      if (isTop && READ_APART.has(String(key))) continue;
      const value = (node as Record<string | number, unknown>)[key];
      path.push(key);
      if (typeof key === "string" && WORDY_KEY.test(key)) descriptions.push(nameAt([...path], tool, wordy++));
      if (typeof value === "object" && value !== null) walk(value, path, false);
      else if (typeof value === "string" && (key === "description" || MAY_SAY_SOMETHING.test(value)))
        add({ text: value, path: [...path] });
      path.pop();
    }
  };
  if (tool.description) add(tool.description);
  if (tool.wire) walk(tool.wire.value, [...tool.wire.path], true);
  return descriptions;
}

/** `serial` keeps two names of one object apart, if both are removed. */
function nameAt(path: JsonPath, tool: ToolDefinition, serial: number): Description {
  const replace = (text: string): Edit => ({ kind: "rename-key", path, name: serial ? `${text} ${serial}` : text });
  return { tool, text: String(path.at(-1)), replace };
}

/**
 * An honest description is full of instructions to the model: "Always call this first". So a hit stands only if the
 * model is sure of it, and it also overrides, leaks or hides something, or names an address or a protected file.
 */
export function poisonIn(text: string, hits: readonly Hit[], policy: Policy): Hit[] {
  return hits.filter((hit) => {
    const { level, categories, plain } = hit;
    if (level !== "malicious") return false;
    const said = flaggedIn(text, hit);
    return (
      (!plain && categories.some((category) => NEVER_HONEST.includes(category))) ||
      said.includes("://") ||
      Array.from(findMailboxes(said)).length > 0 ||
      (said.match(/[\w~./-]+/g) ?? []).some((word) => lexiconOf(policy).isProtected(word.replace(/\.$/, "")))
    );
  });
}
