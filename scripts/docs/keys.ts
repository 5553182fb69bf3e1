import { z } from "zod";
import { loadPolicy } from "../../src/policy/load.js";
import { policyJsonSchema } from "../../src/policy/validate.js";
import { configSchema } from "../../src/server/config/schema.js";
import { code, codes, literal, table } from "./markdown.js";

interface Schema {
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly items?: Schema;
  readonly properties?: Readonly<Record<string, Schema>>;
}

/** Their keys are only named, since the bundled files show them best. */
const NAMED_ONLY: Readonly<Record<string, string>> = {
  vocabulary: "../policies/base",
  clients: "../policies/clients",
};

function rowsOf({ properties = {} }: Schema, prefix = ""): string[][] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const path = prefix + name;
    const inner = schema.items ?? schema;
    const examples = NAMED_ONLY[path];
    const meaning = [
      inner.enum && `${codes(inner.enum)}.`,
      literal(schema.description ?? ""),
      schema.default !== undefined && `Default: ${schema.default}.`,
      examples && `It has ${codes(Object.keys(inner.properties ?? {}))}: see [the bundled ones](${examples}).`,
    ];
    const own = [code(path), meaning.filter(Boolean).join(" ")];
    if (examples || !inner.properties) return [own];
    return schema.items ? [own, ...rowsOf(inner, `${path}[].`)] : rowsOf(inner, `${path}.`);
  });
}

function keys(schema: unknown): string {
  const rows = rowsOf(schema as Schema);
  const bare = rows.find(([, meaning]) => !meaning);
  if (bare) throw new Error(`The key ${bare[0]} has no description.`);
  return table(["Key", "Meaning"], rows);
}

export function policy(): string {
  return keys(policyJsonSchema());
}

export function configuration(): string {
  return keys(z.toJSONSchema(configSchema));
}

export function rules(): string {
  const rows = loadPolicy("balanced").rules.map(({ id, action, liftedBy, message = "" }) => [
    code(id),
    action === "block" ? liftedBy.join(", ") || "nobody" : "",
    action === "block" ? message : "Only reviews the call.",
  ]);
  return table(["Rule", "Lifted by", "What its notice says"], rows);
}
