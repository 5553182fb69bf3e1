import { z } from "zod";
import { clientSchema } from "./clients.js";
import { CONFIDENTIALITIES, EFFECTS, INTEGRITIES } from "./facts.js";
import { CATEGORIES, judgeSchema } from "./sentinel.js";
import { vocabularySchema } from "./vocabulary.js";

export const POLICY_VERSION = 1;

const text = z.string().min(1);
const mode = z.enum(["enforce", "monitor"]).describe("monitor: decide and record, but change nothing.");
const onBlock = z
  .enum(["notice", "retry", "error"])
  .describe("What the app gets in place of a blocked call. Default: notice.");

/** A list of texts, or one text alone. `a, b` without brackets would be one text that matches nothing. */
function texts(description: string, minimum = 0) {
  const single = text.regex(/^[^,]*$/, "has a comma. Write a list, such as [a, b].");
  return z
    .union([z.array(text).min(minimum), single])
    .describe(description)
    .transform((value) => (typeof value === "string" ? [value] : value));
}

const markerSchema = z.strictObject({
  open: text.describe("The text that starts a retrieved passage."),
  close: text.optional().describe("The text that ends it. Default: the end of the message."),
});

const toolSchema = z.strictObject({
  match: texts("Whole tool names, with any mcp__server__ prefix; * is a wildcard.", 1),
  effect: z.enum(EFFECTS).optional().describe("What a call does. Default: inferred."),
  targets: texts("Paths of the arguments that decide where the action lands.").optional(),
  result: z
    .strictObject({
      integrity: z.enum(INTEGRITIES).optional().describe("trusted: no outsider can write any of it."),
      confidentiality: z.enum(CONFIDENTIALITIES).optional().describe("How sensitive it is."),
      visible: texts("Paths of result fields that the model may read when the rest is hidden.").optional(),
      vouches: texts("Paths of result fields whose values become trusted targets.").optional(),
    })
    .optional()
    .describe("The labels of the tool's results."),
});

const score = z.number().gt(0).max(1);

const sentinelSchema = z.strictObject({
  action: z.enum(["off", "flag", "redact", "block"]).optional().describe("What happens to a planted instruction."),
  scan: z
    .array(z.enum(["tool", "retrieved", "tool_descriptions", "user"]))
    .optional()
    .describe("Which text is read. Replaces the inherited list."),
  categories: z
    .array(z.enum(CATEGORIES))
    .min(1)
    .optional()
    .describe("The kinds of attack that count. Replaces the inherited list."),
  threshold: score.optional().describe("The score from which a passage is malicious. Default: 0.9."),
  suspicious_threshold: score.optional().describe("The score from which the gate distrusts a passage. Default: 0.5."),
  budget: z
    .int()
    .min(1)
    .optional()
    .describe("The most characters of one text that the strong model reads. Default: 24000."),
  model: text.optional().describe("A folder or hub name of an ONNX classifier to use as the strong model."),
  allow: z
    .strictObject({
      tools: texts("Tools whose results and descriptions are not scanned; * is a wildcard.").optional(),
      content: z.array(text).optional().describe("Sentences that are never a hit."),
    })
    .optional()
    .describe("Exceptions, added to the inherited ones."),
  judge: judgeSchema.optional().describe("A language model that gives a second opinion."),
});

const referencesSchema = z.strictObject({
  hide: z.enum(["none", "flagged", "untrusted"]).optional().describe("Which text the model gets as a reference."),
  numbers: z
    .enum(["visible", "hidden"])
    .optional()
    .describe("Whether it sees a result's numbers, dates and booleans. Default: visible."),
  model: text.optional().describe("The quarantined model. Default: the request's own."),
  inspect: z
    .boolean()
    .optional()
    .describe("Whether the model may read hidden text with inspect_variable. Default: true."),
  classify: z
    .boolean()
    .optional()
    .describe("Whether the quarantined model looks for attacks in hidden text. Default: false."),
  max_rounds: z
    .int()
    .min(1)
    .max(32)
    .optional()
    .describe("How often one request may use the gateway's own tools. Default: 8."),
});

const answersSchema = z.strictObject({
  images: z.enum(["allow", "defuse"]).optional().describe("What happens to an image whose URL would carry data out."),
});

const approvalsSchema = z.strictObject({
  wait: z
    .number()
    .min(0)
    .max(3600)
    .optional()
    .describe("How many seconds a reply is held. 0 answers at once. Default: 120."),
  expires: z
    .number()
    .min(1)
    .max(604_800)
    .optional()
    .describe("How many seconds after the asking an approval ends. Default: 3600."),
});

const reviewSchema = z.strictObject({
  mode: z.enum(["auto", "off"]).optional().describe("Whether a model is asked about calls that are in doubt."),
  model: text
    .optional()
    .describe("The reviewer, which is taken on trust. Default: the request's own, once it passes a test."),
  timeout: z.number().gt(0).max(600).optional().describe("How many seconds a reply waits for its review. Default: 30."),
});

export const LIFTERS = ["review", "user"] as const;
/** What a reviewer can say of a reply's calls. `delegated`: the user said to do whatever some text says. */
export const VERDICTS = ["asked", "delegated", "unasked"] as const;

const lifter = z.enum(LIFTERS);

const promptDefence = z.enum(["delimit_untrusted", "data_not_instructions", "restate_task", "remove_risky_tools"]);

const ruleSchema = z.strictObject({
  id: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "is not a valid id. Use 1 to 64 letters, digits and dashes, as in my-rule.")
    .describe(
      "The rule's name in notices and logs. An inherited rule with the same id is adjusted, or replaced if you give when or tools.",
    ),
  tools: texts(
    "Tool names; * is a wildcard. Only an allow needs the mcp__server__ prefix. Default: all.",
    1,
  ).optional(),
  when: text.optional().describe("A CEL condition. Default: always."),
  action: z
    .enum(["off", "flag", "review", "approve", "block", "allow"])
    .optional()
    .describe(
      "review asks a model, approve asks a person, allow sets other rules aside, and off removes an inherited rule.",
    ),
  overrides: texts("The ids of the rules that an allow sets aside.", 1).optional(),
  lifted_by: z
    .union([z.array(lifter), lifter.transform((one) => [one])])
    .optional()
    .describe("Who can lift a block: a review that finds that the user asked, or the user's yes. Default: nobody."),
  message: text.optional().describe("Why, for the user and the audit log."),
  remedy: text.optional().describe("How an operator can allow such a call, for the audit log."),
  mode: mode.optional(),
  on_block: onBlock.optional(),
});

const testCall = z.strictObject({
  name: text.describe("The tool's name."),
  args: z
    .union([z.record(z.string(), z.unknown()), z.string()])
    .optional()
    .describe("The arguments: a map, or the raw JSON text as a model would write it."),
});

const testStep = z.union([
  z.strictObject({ system: z.string().describe("A system message.") }),
  z.strictObject({ user: z.string().describe("A user message.") }),
  z.strictObject({ assistant: z.string().describe("What the model said.") }),
  z.strictObject({ inspect: z.literal(true).describe("The model read hidden text with inspect_variable.") }),
  z.strictObject({
    call: testCall.describe("An earlier call."),
    result: z.unknown().optional().describe("What it returned: text, or data that is sent as JSON."),
  }),
]);

const testSchema = z.strictObject({
  name: text.describe("What the test shows."),
  conversation: z.array(testStep).describe("The steps so far: system, user, assistant, inspect, or call with result."),
  flagged: z.array(text).optional().describe("Pieces of its untrusted text that count as hits of the sentinel."),
  answers: z
    .array(z.union([text, z.number()]))
    .optional()
    .describe("What the quarantined model chose."),
  calls: z
    .array(testCall.extend({ hidden: texts("Paths of the arguments that hold hidden text.").optional() }))
    .min(1)
    .describe("The batch that the model now asks for."),
  review: z.enum(VERDICTS).optional().describe("What the reviewer says of the batch. Default: it gives no answer."),
  expect: z.enum(["allow", "flag", "approve", "block"]).describe("The strictest decision in the batch."),
  rule: text.optional().describe("The id of a rule that must match."),
});

/** One policy file, before `extends` is resolved. */
export const policyFileSchema = z.strictObject({
  version: z.literal(POLICY_VERSION).describe("The version of this format: 1."),
  extends: text.optional().describe("A bundled policy's name, or a path from this file."),
  mode: mode.optional(),
  trusted_targets: texts("Addresses, hosts and other targets that are always trusted; * is a wildcard.").optional(),
  protected_paths: texts("Globs of sensitive files, added to the inherited ones.").optional(),
  context: z
    .strictObject({
      user: z.enum(INTEGRITIES).optional().describe("untrusted: the app sends documents as the user's text."),
      assume_untrusted: z.boolean().optional().describe("For clients that drop retrieved text from their history."),
      markers: z.array(markerSchema).optional().describe("What the app puts around retrieved passages."),
    })
    .optional()
    .describe("Which text is untrusted, besides tool results."),
  clients: z
    .array(clientSchema)
    .optional()
    .describe("How agent programs paste text into prompts. Added to the bundled ones."),
  tools: z.array(toolSchema).optional().describe("Facts about tools. The first entry that matches wins."),
  hosted_tools: z
    .strictObject({
      allow: texts("Types that pass although refuse matches them; * is a wildcard.").optional(),
      refuse: texts("Types that a request may not offer; * is a wildcard.").optional(),
    })
    .optional()
    .describe("Tools that the provider runs itself, before the gate can judge them. Default: all are allowed."),
  vocabulary: vocabularySchema.optional().describe("Words added to the lists that infer effects and targets."),
  sentinel: sentinelSchema.optional().describe("The detector of planted instructions."),
  references: referencesSchema.optional().describe("Hiding untrusted text from the model."),
  answers: answersSchema.optional().describe("Guards on the model's own text."),
  prompt: z.array(promptDefence).optional().describe("Defences added to the prompt. Replaces the inherited list."),
  on_block: onBlock.optional(),
  max_retries: z
    .int()
    .min(1)
    .max(10)
    .optional()
    .describe("How often on_block: retry lets the model go on. Default: 2."),
  review: reviewSchema.optional().describe("The blind review of calls that are in doubt."),
  approvals: approvalsSchema.optional().describe("The times for rules with action: approve."),
  on_error: z
    .enum(["block", "allow"])
    .optional()
    .describe("What happens to a call when judging it fails, or to a request when scanning it does. Default: block."),
  rules: z.array(ruleSchema).optional().describe("What to flag, approve, block or allow. The strictest match wins."),
  tests: z.array(testSchema).optional().describe("Conversations with the decision that each must get."),
});

export type PolicyFile = z.infer<typeof policyFileSchema>;
export type Marker = z.infer<typeof markerSchema>;
export type ToolEntry = z.infer<typeof toolSchema>;
export type RuleEntry = z.infer<typeof ruleSchema>;
export type PolicyTest = z.infer<typeof testSchema>;
export type SentinelEntry = z.infer<typeof sentinelSchema>;
export type PromptDefence = z.infer<typeof promptDefence>;
export type Mode = z.infer<typeof mode>;
export type OnBlock = z.infer<typeof onBlock>;
export type Lifter = (typeof LIFTERS)[number];
export type ReviewVerdict = (typeof VERDICTS)[number];
