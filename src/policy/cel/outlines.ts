import type { ASTNode } from "@marcbachmann/cel-js";
import { perObject } from "../../lazy.js";
import type { Facts } from "../facts.js";
import { typeOf } from "./lint.js";
import { RECORDS } from "./types.js";

const MAX_TARGETS = 8;
/** A source is a name from the traffic. */
const MAX_LENGTH = 4096;
const MAX_KEPT = 1024;
const OPERATORS = new Set(["value", "list", "&&", "||", "!_"]);

/** The facts of a record that take few values. */
function fewValued(record: string): string[] {
  return [...(RECORDS.get(record) ?? [])].flatMap(([name, type]) =>
    type === "bool" || typeof type === "object" || name === "source" ? name : [],
  );
}

const [CONTEXT, CALL, TARGET] = [fewValued("Context"), fewValued("Call"), fewValued("Target")];
const LISTS = ["targets", "acts_on", "links"] as const;
const IN_OUTLINE: Readonly<Record<string, readonly string[]>> = {
  Context: CONTEXT,
  Call: [...CALL, ...LISTS],
  Target: TARGET,
};

/** A call without its names and values. Most calls have one of a few. Nothing for a call with many targets. */
const outlineOf = perObject(({ context, call }: Facts): string | undefined => {
  if (LISTS.some((list) => call[list]?.length > MAX_TARGETS)) return undefined;
  const values = (record: object, names: readonly string[]): unknown[] =>
    names.map((name) => (record as Record<string, unknown>)[name]);
  const targets = LISTS.map((list) => call[list]?.map((target) => values(target, TARGET)));
  const outline = JSON.stringify([values(context, CONTEXT), values(call, CALL), targets]);
  return outline.length <= MAX_LENGTH ? outline : undefined;
});

function readsOutline(node: ASTNode): boolean {
  switch (node.op) {
    case "id":
      return Object.hasOwn(IN_OUTLINE, typeOf(node) ?? "Target");
    case ".":
      return IN_OUTLINE[typeOf(node.args[0]) ?? ""]?.includes(node.args[1]) ?? false;
    case "rcall":
      return ["exists", "all", "size"].includes(node.args[0]);
    // Two whole records may differ in other facts.
    case "==":
    case "!=":
    case "in":
      return (
        node.args[1].op === "value" ||
        (node.args[1].op === "list" && node.args[1].args.every(({ op }) => op === "value"))
      );
    default:
      return OPERATORS.has(node.op);
  }
}

/** Evaluates a condition once for each outline, if its `nodes` read nothing else. */
export function byOutline(nodes: readonly ASTNode[], holds: (facts: Facts) => boolean): (facts: Facts) => boolean {
  if (!nodes.every(readsOutline)) return holds;
  const known = new Map<string, boolean>();
  return (facts) => {
    const outline = outlineOf(facts);
    if (outline === undefined) return holds(facts);
    let result = known.get(outline);
    if (result === undefined) {
      result = holds(facts);
      if (known.size === MAX_KEPT) known.clear();
      known.set(outline, result);
    }
    return result;
  };
}
