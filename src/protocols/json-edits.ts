import assert from "node:assert/strict";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { JsonPath } from "../conversation/types.js";

/** Every path addresses the original text, whatever the other edits do. `json` is JSON text. */
export type JsonEdit =
  /** Replaces a value, or adds a key to an object. */
  | { readonly kind: "set"; readonly path: JsonPath; readonly json: string }
  /** Inserts before the element at `path`. An index equal to the array's length appends. */
  | { readonly kind: "insert"; readonly path: JsonPath; readonly json: string }
  /** Removes an element, or a key if it is there. */
  | { readonly kind: "remove"; readonly path: JsonPath };

type Step = JsonPath[number];

/** What happens to one value and below it. */
interface Plan {
  replacement?: string;
  removed?: boolean;
  readonly insertedBefore: string[];
  readonly members: Map<Step, Plan>;
}

export function setValue(path: JsonPath, value: unknown): JsonEdit {
  return { kind: "set", path, json: JSON.stringify(value) };
}

export function removeValue(path: JsonPath): JsonEdit {
  return { kind: "remove", path };
}

/** Writes an object whose values are already JSON text. */
export function objectJson(members: Iterable<readonly [string, string]>): string {
  return `{${Array.from(members, ([key, json]) => `${JSON.stringify(key)}:${json}`).join(",")}}`;
}

/**
 * Valid JSON text, read and edited without a round trip through values, which would round big integers.
 * It is parsed at most once, and only when needed.
 */
export class JsonSource {
  #tree: Node | undefined;

  constructor(readonly text: string) {}

  /** The text of the value at `path`, which must exist. */
  at(path: JsonPath): string {
    const node = findNodeAtLocation(this.#root(), [...path]);
    assert(node, "no JSON value at this path");
    return this.text.slice(node.offset, endOf(node));
  }

  /** The keys of the object at `path`, each with the text of its value. */
  membersAt(path: JsonPath): Map<string, string> {
    const node = findNodeAtLocation(this.#root(), [...path]);
    assert(node?.type === "object", "no JSON object at this path");
    const members = (node.children ?? []).map(memberOf);
    return new Map(members.map(({ step, value }) => [String(step), this.text.slice(value.offset, endOf(value))]));
  }

  /** The text after `edits`. All that they do not touch is kept, character for character. */
  edit(edits: readonly JsonEdit[]): string {
    if (edits.length === 0) return this.text;
    const root = this.#root();
    return this.text.slice(0, root.offset) + render(this.text, root, planOf(edits)) + this.text.slice(endOf(root));
  }

  #root(): Node {
    this.#tree ??= parseTree(this.text);
    assert(this.#tree, "the text is not JSON");
    return this.#tree;
  }
}

function planOf(edits: readonly JsonEdit[]): Plan {
  const root: Plan = { insertedBefore: [], members: new Map() };
  for (const edit of edits) {
    let plan = root;
    for (const step of edit.path) {
      const next = plan.members.get(step) ?? { insertedBefore: [], members: new Map() };
      plan.members.set(step, next);
      plan = next;
    }
    if (edit.kind === "insert") plan.insertedBefore.push(edit.json);
    else if (edit.kind === "set") plan.replacement = edit.json;
    else plan.removed = true;
  }
  return root;
}

function render(text: string, node: Node, plan: Plan | undefined): string {
  if (plan?.replacement !== undefined) return plan.replacement;
  if (!plan?.members.size) return text.slice(node.offset, endOf(node));
  assert(node.children, "an edit's path goes through a value that has no members");

  const pending = new Map(plan.members);
  const slots: string[] = [];
  const close = endOf(node) - 1;
  let start = node.offset + 1;
  for (const [position, child] of node.children.entries()) {
    const { step, value } = memberOf(child, position);
    const end = position === node.children.length - 1 ? close : text.indexOf(",", endOf(value));
    const own = pending.get(step);
    pending.delete(step);
    if (own?.insertedBefore.length) slots.push(own.insertedBefore.join(","));
    if (!own?.removed) {
      slots.push(text.slice(start, value.offset) + render(text, value, own) + text.slice(endOf(value), end));
    }
    start = end + 1;
  }
  for (const [step, own] of pending) {
    if (!own.removed) slots.push(newMember(node, step, own));
  }
  return `${text[node.offset]}${slots.join(",")}${text[close]}`;
}

function newMember(parent: Node, step: Step, plan: Plan): string {
  if (parent.type === "array") {
    assert(step === parent.children?.length && plan.insertedBefore.length > 0, "an edit's index is out of range");
    return plan.insertedBefore.join(",");
  }
  assert(plan.replacement !== undefined, "an edit's path goes through a missing key");
  return `${JSON.stringify(step)}:${plan.replacement}`;
}

function memberOf(child: Node, position: number): { step: Step; value: Node } {
  const [key, value] = child.type === "property" ? (child.children ?? []) : [];
  return key && value ? { step: String(key.value), value } : { step: position, value: child };
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
