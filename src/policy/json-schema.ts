import { z } from "zod";
import { policyFileSchema } from "./schema.js";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A policy file as people write it. Draft 7 is the one that every YAML editor reads. */
export function policyJsonSchema(): JsonSchema {
  return { title: "Firebreak policy", ...z.toJSONSchema(policyFileSchema, { io: "input", target: "draft-7" }) };
}
