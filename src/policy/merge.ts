import { isObject } from "../protocols/json-shape.js";
import { wildcard } from "../text/wildcard.js";
import type { PolicyFile, RuleEntry } from "./schema.js";

/** Lays a file over what it inherits. */
export function mergeFiles(inherited: PolicyFile, own: PolicyFile): PolicyFile {
  // Both sides have one schema, and `combine` keeps the shape of every value.
  const combined = combine(inherited, own) as PolicyFile;
  const { scan, categories } = { ...inherited.sentinel, ...own.sentinel };
  return {
    ...combined,
    // These lists are choices: if they were added up, nothing inherited could be turned off.
    sentinel: { ...combined.sentinel, scan, categories },
    prompt: own.prompt ?? inherited.prompt,
    tools: [...(own.tools ?? []), ...(inherited.tools ?? [])],
    rules: mergeRules(inherited.rules ?? [], own.rules ?? []),
    tests: own.tests,
  };
}

/** `files` go from the base to the policy itself. The last that names a type decides, and within it `allow` wins. */
export function hostedToolFilter(files: readonly PolicyFile[]): (type: string) => boolean {
  const lists = files.map(({ hosted_tools: own }) => ({
    allows: wildcard(own?.allow ?? []),
    refuses: wildcard(own?.refuse ?? []),
  }));
  return (type) => lists.findLast(({ allows, refuses }) => allows(type) || refuses(type))?.allows(type) ?? true;
}

/** Lists are added, maps are combined key by key, and any other value replaces the inherited one. */
function combine(inherited: unknown, own: unknown): unknown {
  if (Array.isArray(inherited) && Array.isArray(own)) return [...new Set([...inherited, ...own])];
  if (!isObject(inherited) || !isObject(own)) return own;
  const entries = new Map(Object.entries(inherited));
  for (const [key, value] of Object.entries(own)) entries.set(key, combine(entries.get(key), value));
  return Object.fromEntries(entries);
}

/** A Map keeps a replaced key in its first place. An entry without `when` or `tools` adjusts the rule that it names. */
function mergeRules(inherited: readonly RuleEntry[], own: readonly RuleEntry[]): RuleEntry[] {
  const rules = new Map(inherited.map((rule) => [rule.id, rule]));
  for (const rule of own) {
    const before = rules.get(rule.id);
    const adjusts = before && before.action !== "off" && rule.when === undefined && rule.tools === undefined;
    // These two belong to one action.
    const reset = rule.action && rule.action !== before?.action && { lifted_by: undefined, overrides: undefined };
    rules.set(rule.id, adjusts ? { ...before, ...reset, ...rule } : rule);
  }
  return [...rules.values()];
}
