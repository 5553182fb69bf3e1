import type { ASTNode } from "@marcbachmann/cel-js";
import { RE2JS } from "re2js";
import { messageOf } from "../../errors.js";
import { chooseFrom } from "../problem.js";
import { LINEAR_MATCHES } from "./environment.js";
import { celType, type FieldType, fieldNames, RECORDS } from "./types.js";

function isNode(value: unknown): value is ASTNode {
  return typeof value === "object" && value !== null && "op" in value;
}

/** A node and all below it, macros' arguments included. */
export function descendants(node: ASTNode): ASTNode[] {
  const operands: unknown[] = [node.args];
  return [node, ...operands.flat(2).filter(isNode).flatMap(descendants)];
}

/** Mistakes in a type-checked node that would make a rule match never or always. */
export function lint(node: ASTNode): string[] {
  switch (node.op) {
    case "==":
    case "!=":
    case "in":
      return [...strayValues(node.args[0], node.args[1]), ...strayValues(node.args[1], node.args[0])];
    case "rcall":
      return node.args[0] === LINEAR_MATCHES ? node.args[2].flatMap(literals).flatMap(badPattern) : [];
    // The type checker does not look inside has().
    case ".":
    case ".?":
      return unknownField(node.args[0], node.args[1]);
    default:
      return [];
  }
}

export function unknownField(owner: ASTNode, field: string): string[] {
  const known = fieldNames(typeOf(owner));
  if (known.length === 0 || known.includes(field)) return [];
  return [`${sourceOf(owner)} has no field "${field}".${chooseFrom(field, known)}`];
}

function sourceOf(node: ASTNode): string {
  return node.input.slice(node.start, node.end).replace(/\s+/g, " ");
}

export function typeOf(node: ASTNode): string | undefined {
  const checked = (node as { checkedType?: { name: string } }).checkedType;
  const declared = checked?.name ?? declaredType(node);
  return declared && celType(declared);
}

/** The declaration of the fact that a node reads, or whose values it lists. */
function declaredType(node: ASTNode): FieldType | undefined {
  if (node.op === ".") return RECORDS.get(typeOf(node.args[0]) ?? "")?.get(node.args[1]);
  const mapped = node.op === "rcall" && node.args[0] === "map" ? node.args[2].at(-1) : undefined;
  return mapped && declaredType(mapped);
}

function literals(node: ASTNode): string[] {
  if (node.op === "list") return node.args.flatMap(literals);
  return node.op === "value" && typeof node.args === "string" ? [node.args] : [];
}

function strayValues(fact: ASTNode, other: ASTNode): string[] {
  const type = declaredType(fact);
  if (typeof type !== "object") return [];
  const values = Object.keys(type);
  return literals(other)
    .filter((value) => !values.includes(value))
    .map((value) => `${sourceOf(fact)} is never ${JSON.stringify(value)}.${chooseFrom(value, values)}`);
}

function badPattern(pattern: string): string[] {
  try {
    RE2JS.compile(pattern);
    return [];
  } catch (error) {
    return [`${messageOf(error)}. matches() takes RE2 syntax, which has no lookaround or backreferences.`];
  }
}
