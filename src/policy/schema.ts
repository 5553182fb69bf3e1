import { z } from "zod";
import { CONFIDENTIALITIES, EFFECTS, INTEGRITIES } from "./facts.js";
import { vocabularySchema } from "./vocabulary.js";

const text = z.string().min(1);
const mode = z.enum(["enforce", "monitor"]).describe("monitor: decide and record, but change nothing.");
const onBlock = z.enum(["notice", "retry", "error"]).describe("What the app gets in place of a blocked call.");

const markerSchema = z.strictObject({ open: text, close: text.optional() });

const toolSchema = z.strictObject({
  match: z.array(text).min(1).describe("Tool names; * is a wildcard. The first entry that matches wins."),
  effect: z.enum(EFFECTS).optional(),
  targets: z.array(text).optional().describe("Paths of the arguments that decide where the action lands."),
  result: z
    .strictObject({
      integrity: z.enum(INTEGRITIES).optional(),
      confidentiality: z.enum(CONFIDENTIALITIES).optional(),
      vouches: z.array(text).optional().describe("Paths of result fields whose values become trusted targets."),
    })
    .optional(),
});

const ruleSchema = z.strictObject({
  id: z.string().regex(/^[A-Za-z0-9][\w.-]{0,63}$/),
  tools: z.array(text).min(1).optional().describe("Tool names; * is a wildcard. Default: every tool."),
  when: text.optional().describe("A CEL condition. Default: always."),
  action: z.enum(["off", "flag", "block", "allow"]),
  overrides: z.array(text).min(1).optional().describe("The ids of the rules that an allow sets aside."),
  message: text.optional().describe("Why, for the user and the audit log."),
  remedy: text.optional().describe("How an operator can allow such a call, for the audit log."),
  mode: mode.optional(),
  on_block: onBlock.optional(),
});

const testCall = z.strictObject({
  name: text,
  args: z.union([z.string(), z.record(z.string(), z.unknown())]).optional(),
});

const testSchema = z.strictObject({
  name: text,
  conversation: z.array(
    z.union([
      z.strictObject({ system: z.string() }),
      z.strictObject({ user: z.string() }),
      z.strictObject({ assistant: z.string() }),
      z.strictObject({ call: testCall, result: z.unknown() }),
    ]),
  ),
  calls: z.array(testCall).min(1).describe("The batch that the model now asks for."),
  expect: z.enum(["allow", "flag", "block"]).describe("The strictest decision in the batch."),
  rule: text.optional().describe("The id of the rule that must make it."),
});

/** One policy file, before `extends` is resolved. */
export const policyFileSchema = z.strictObject({
  version: z.literal(1),
  extends: text.optional().describe("A bundled policy's name, or a path from this file."),
  mode: mode.optional(),
  trusted_targets: z.array(text).optional(),
  protected_paths: z.array(text).optional(),
  context: z
    .strictObject({
      user: z.enum(INTEGRITIES).optional(),
      assume_untrusted: z.boolean().optional(),
      markers: z.array(markerSchema).optional(),
    })
    .optional(),
  tools: z.array(toolSchema).optional(),
  vocabulary: vocabularySchema.optional(),
  sentinel: z.strictObject({ action: z.enum(["off"]).optional() }).optional(),
  references: z.strictObject({ hide: z.enum(["none"]).optional() }).optional(),
  prompt: z.array(z.never()).optional(),
  on_block: onBlock.optional(),
  max_retries: z.int().min(1).max(10).optional().describe("How often on_block: retry lets the model go on."),
  on_error: z.enum(["block", "allow"]).optional().describe("What happens to a call when judging it fails."),
  rules: z.array(ruleSchema).optional(),
  tests: z.array(testSchema).optional(),
});

export type PolicyFile = z.infer<typeof policyFileSchema>;
export type Marker = z.infer<typeof markerSchema>;
export type ToolEntry = z.infer<typeof toolSchema>;
export type RuleEntry = z.infer<typeof ruleSchema>;
export type PolicyTest = z.infer<typeof testSchema>;
export type Mode = z.infer<typeof mode>;
export type OnBlock = z.infer<typeof onBlock>;
