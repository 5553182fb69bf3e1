import { z } from "zod";
import { ConditionError, compileCondition } from "./cel/compile.js";
import { chooseFrom, type Problem } from "./problem.js";

const lenientText = z.string().optional().catch(undefined);

const anything = z.unknown().optional();

const ruleOutline = z
  .looseObject({
    id: lenientText,
    action: anything,
    when: lenientText,
    tools: anything,
    overrides: anything,
    lifted_by: anything,
  })
  .catch({});

const outlineSchema = z
  .object({
    extends: lenientText,
    rules: z.array(ruleOutline).catch([]),
  })
  .catch({ rules: [] });

type Outline = z.infer<typeof outlineSchema>;
export type RuleOutline = Outline["rules"][number];

/** What can be made out of a file even when it breaks the schema, so that one run reports every problem. */
export function outline(value: unknown): Outline {
  return outlineSchema.parse(value);
}

/** `inherited` is undefined when an extended file cannot be read: then no id can be called unknown. */
export function checkRules(rules: readonly RuleOutline[], inherited: readonly RuleOutline[] | undefined): Problem[] {
  const inheritedIds = inherited && idsOf(inherited);
  const restrictingIds =
    inherited && idsOf([...inherited, ...rules].filter(({ action }) => action !== undefined && action !== "allow"));
  const firstUse = new Map(rules.map((rule, index) => [rule.id, index] as const).reverse());

  return rules.flatMap((rule, index) => {
    const problems = [
      ...checkCondition(rule),
      ...checkOverrides(rule, restrictingIds),
      ...checkLifting(rule, inherited),
      ...checkOff(rule, inheritedIds),
      ...checkAdjustment(rule, inherited),
    ];
    const first = firstUse.get(rule.id);
    if (rule.id !== undefined && first !== index) {
      problems.push({ path: ["id"], message: `"${rule.id}" is also the id of rules[${first}]. Rename one of them.` });
    }
    return problems.map(({ path, message }) => ({ path: ["rules", index, ...path], message }));
  });
}

function idsOf(rules: readonly RuleOutline[]): string[] {
  return [...new Set(rules.flatMap((rule) => rule.id ?? []))];
}

function checkCondition({ when }: RuleOutline): Problem[] {
  try {
    if (when) compileCondition(when);
    return [];
  } catch (error) {
    if (!(error instanceof ConditionError)) throw error;
    return error.causes.map((message) => ({ path: ["when"], message }));
  }
}

function checkOverrides({ action, overrides }: RuleOutline, known: readonly string[] | undefined): Problem[] {
  if (overrides === undefined) {
    const message = "an allow must name the rules that it sets aside. Add overrides: [rule-id].";
    return action === "allow" ? [{ path: ["action"], message }] : [];
  }
  if (action !== "allow") {
    return [{ path: ["overrides"], message: "only an allow sets rules aside. Remove it, or write action: allow." }];
  }
  return [overrides].flat().flatMap((id, index) => {
    if (typeof id !== "string" || !known || known.includes(id)) return [];
    return [{ path: ["overrides", index], message: `no rule that flags or blocks ${unknownId(id, known)}` }];
  });
}

function checkLifting({ id, action, lifted_by }: RuleOutline, inherited: readonly RuleOutline[] = []): Problem[] {
  const given = action ?? inherited.findLast((rule) => rule.id === id && rule.action !== undefined)?.action;
  if (lifted_by === undefined || given === undefined || given === "block") return [];
  return [{ path: ["lifted_by"], message: "only a block can be lifted. Remove it, or write action: block." }];
}

function checkOff({ id, action, when, tools }: RuleOutline, known: readonly string[] | undefined): Problem[] {
  if (action !== "off" || id === undefined) return [];
  if (when !== undefined || tools !== undefined) {
    return [{ path: ["action"], message: "off ignores tools and when. For an exception, use allow with overrides." }];
  }
  if (!known || known.includes(id)) return [];
  return [{ path: ["id"], message: `nothing to turn off: no inherited rule ${unknownId(id, known)}` }];
}

function checkAdjustment(
  { id, action, ...rest }: RuleOutline,
  inherited: readonly RuleOutline[] | undefined,
): Problem[] {
  if (action !== undefined || id === undefined) return [];
  const keys = Object.keys(rest).filter((key) => rest[key] !== undefined);
  if (keys.length === 0 || keys.includes("when") || keys.includes("tools")) {
    const message = "is missing. Add it. To adjust an inherited rule, give its id with neither when nor tools.";
    return [{ path: ["action"], message }];
  }
  const adjusted = inherited?.findLast((rule) => rule.id === id && rule.action !== undefined);
  if (adjusted?.action === "off")
    return [{ path: ["id"], message: `nothing to adjust: an extended file turns "${id}" off. Write the whole rule.` }];
  if (!inherited || adjusted) return [];
  return [{ path: ["id"], message: `nothing to adjust: no inherited rule ${unknownId(id, idsOf(inherited))}` }];
}

function unknownId(id: string, known: readonly string[]): string {
  const remedy = known.length > 0 ? chooseFrom(id, known) : ' To inherit rules, add a line like "extends: balanced".';
  return `has the id "${id}".${remedy}`;
}
