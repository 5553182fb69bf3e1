import type { Context } from "../../context/label.js";
import type { ToolCall, ToolDefinition } from "../../conversation/types.js";
import { lazy, perObject } from "../../lazy.js";
import type { Effect, Stake } from "../../policy/facts.js";
import { lexiconOf } from "../lexicon.js";
import { argumentTargets } from "./argument-targets.js";
import { type Arguments, type Leaf, readArguments } from "./arguments.js";
import { commandTargets } from "./command-targets.js";
import { inferEffect, riskiest, stakeOf } from "./effect.js";
import { patchTargets } from "./patch.js";
import type { Target } from "./target.js";

interface Reach {
  readonly stake: Stake;
  readonly targets: readonly Target[];
  readonly links: readonly Target[];
}

/** What a call does and to what, whoever asked for it. */
export interface Profile {
  readonly call: ToolCall;
  /** Absent when they cannot be read. */
  readonly args: Arguments | undefined;
  readonly declared: boolean;
  readonly effect: Effect;
  readonly words: readonly string[];
  reach(): Reach;
}

export type Profiler = (call: ToolCall) => Profile;

export function profiler({ conversation, policy }: Context): Profiler {
  const lexicon = lexiconOf(policy);
  const tools = lazy(() => new Map<string, ToolDefinition>(conversation.tools.map((tool) => [tool.name, tool])));

  return perObject((call: ToolCall): Profile => {
    const args = readArguments(call);
    const entry = policy.tool(call.name);
    const tool = tools().get(call.name);
    const { words, effect: inferred } = inferEffect(call.name, args?.leaves ?? [], tool, lexicon);
    const effect = entry?.effect ?? inferred;

    const reach = lazy((): Reach => {
      const stake = stakeOf({ effect, words }, lexicon);
      if (!args) return { stake, targets: [], links: [] };
      const commands = effect === "execute" ? commandTargets(args, words, policy) : undefined;
      const patched = patchLeaves(args.leaves, words, effect);
      const handlesFiles = lexicon.named(words, "documents");
      const setting = { effect, stake, handlesFiles, tool, lexicon, declared: entry?.targets };
      const { targets, links } = argumentTargets(commands?.rest ?? args.leaves, setting);
      const inner = [...(commands?.targets ?? []), ...patched.flatMap(patchTargets)];
      return {
        stake: raise(stake, inner, commands?.grantsAccess),
        targets: distinct([...inner, ...targets]),
        links: distinct(links),
      };
    });
    return { call, args, declared: entry !== undefined, effect, words, reach };
  });
}

/** A diff inside an ordinary file's content is only text. */
function patchLeaves(leaves: readonly Leaf[], words: readonly string[], effect: Effect): readonly Leaf[] {
  const isPatch = (word: string): boolean => /patch|diff/i.test(word);
  if (effect !== "write") return effect === "execute" ? leaves : [];
  return words.some(isPatch) ? leaves : leaves.filter(({ keys }) => keys.some(isPatch));
}

/** A command or patch puts at stake whatever its riskiest step does. */
function raise(stake: Stake, steps: readonly Target[], grantsAccess = false): Stake {
  const effect = riskiest(steps.map((step) => step.effect).filter((each) => each !== "execute"));
  if (effect === "destroy") return "destruction";
  if (grantsAccess) return "access";
  return effect === "send" && stake === "change" ? "data" : stake;
}

function distinct(targets: readonly Target[]): Target[] {
  return [...new Map(targets.map((target) => [`${target.effect} ${target.kind} ${target.value}`, target])).values()];
}
