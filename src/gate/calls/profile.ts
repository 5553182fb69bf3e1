import { hash } from "node:crypto";
import type { Context } from "../../analysis/label.js";
import type { Lexicon } from "../../analysis/lexicon.js";
import { lexiconOf, riskiest } from "../../analysis/lexicon.js";
import { memo, slot } from "../../lazy.js";
import type { Effect, Stake } from "../../policy/facts.js";
import { type InnerCall, isInner, outerOf, scriptsIn } from "../../protocols/code/index.js";
import { ANY_ORDER } from "../../protocols/code/written.js";
import type { ToolCall, ToolDefinition } from "../../protocols/conversation.js";
import { TextCache } from "../../text/cache.js";
import { isLoopback } from "../../text/host.js";
import { wordsOf } from "../../text/words.js";
import { ofScript, withGaps } from "../code/profiles.js";
import type { Value } from "../shell/value.js";
import { argumentTargets } from "./argument-targets.js";
import type { Arguments, Inner, Leaf } from "./arguments.js";
import { hasRole, readArguments, unwrap } from "./arguments.js";
import { commandTargets, patchTargets } from "./command-targets.js";
import type { Inference } from "./effect.js";
import { inferEffect, stakeOf } from "./effect.js";
import { hiddenArguments, hiddenTargets, markHidden } from "./hidden-arguments.js";
import type { Target } from "./target.js";
import { distinct } from "./target.js";

/** What a call does and to what, whoever asked for it. A wrapper has the profile of the tool that it runs. */
export interface Profile extends Inference {
  /** Of the tool that is called. */
  readonly name: string;
  /** Absent when they cannot be read. */
  readonly args: Arguments | undefined;
  readonly inner?: Inner;
  /** Of the tool that really runs. */
  readonly leaves: readonly Leaf[];
  readonly declared: boolean;
  readonly stake: Stake;
  /** It keeps text for later conversations. */
  readonly remembers: boolean;
  readonly targets: readonly Target[];
  /** The arguments that hold no target and no command. */
  readonly rest: readonly Leaf[];
  /** The paths of the arguments that hold hidden text. */
  readonly hidden: readonly string[];
  /** What its commands put into files, by path. */
  readonly files: ReadonlyMap<string, Value>;
  /** The files that it reads or attaches. */
  readonly reads: readonly string[];
  /** Its commands print what a file holds, and not only its name. */
  readonly showsContent: boolean;
  /** The environment variables that its commands read. */
  readonly variables: readonly string[];
  /** Of a call inside code: what each stand-in in its arguments stands for. */
  readonly gaps?: InnerCall["gaps"];
}

export type Profiler = (call: ToolCall) => Profile;

/** A line that names files and prints none. */
const ONLY_LISTS =
  /^(?:\s*(?:ls|find|tree|du|stat|wc|cd|pwd|echo|dir|Get-ChildItem)\b(?:(?!-exec)[^;&|\n`$]|\| *(?:head|tail|sort|grep|wc)\b|2>&1)*(?:&&|\|\||[;\n]|$)){1,8}$/;

const PROFILES = new TextCache<Profile>(16 * 1024 * 1024);
const DIGESTS = slot<object, string>();

function digestOfTool(tool: ToolDefinition): string {
  const { name, description, parameters, wire } = tool;
  const digest =
    DIGESTS.get(wire?.value ?? tool) ?? hash("sha256", JSON.stringify([name, description?.text, parameters]));
  DIGESTS.set(wire?.value ?? tool, digest);
  return digest;
}

/** A call is profiled once, when the model makes it. Later requests find the profile by the call and its tool's definition. */
export function profiler(context: Context): Profiler {
  const { conversation, policy } = context;
  const toolOf = memo((name: string) => conversation.tools.findLast((tool) => tool.name === name));
  const digestOf = memo((name: string) => {
    const tool = toolOf(name);
    return `${conversation.forcedTool === name}${tool ? digestOfTool(tool) : JSON.stringify(name)}`;
  });
  const scripts = scriptsIn(conversation);
  const asWritten = (call: ToolCall, isCode: boolean): Profile => {
    const make = (): Profile => profileOf(call, toolOf(call.name), context, isCode);
    if (context.hidden?.expansions.get(outerOf(call))?.length) return make();
    const key = `${digestOf(call.name)}${isCode}${call.format}${call.arguments}`;
    return (
      PROFILES.get(key, policy) ??
      PROFILES.set(key, policy, make(), 2048 + 8 * key.length + 600 * key.split(",").length)
    );
  };
  const lexicon = lexiconOf(policy);
  // Only a call's own arguments count here, since in a loop two calls can each be given the other's result.
  const isWorkspace = (call: ToolCall): boolean => isInner(call) && staysInWorkspace(asWritten(call, false), lexicon);
  return memo((call: ToolCall) => {
    const script = scripts.of(call);
    const profile = asWritten(call, script !== undefined);
    if (script) return ofScript(profile, script);
    return isInner(call) && (call.gaps.size > 0 || call.arguments.includes(ANY_ORDER))
      ? withGaps(profile, call, { lexicon, isWorkspace, hides: context.hidden !== undefined })
      : profile;
  });
}

/** `isCode`: its argument is code, whatever its name says. */
function profileOf(call: ToolCall, definition: ToolDefinition | undefined, context: Context, isCode: boolean): Profile {
  const { policy, conversation } = context;
  const lexicon = lexiconOf(policy);
  const args = readArguments(call);
  const entry = policy.tool(call.name);
  const expansions = context.hidden?.expansions.get(outerOf(call)) ?? [];
  // Hidden text in code can close a quote, and so write any argument of any call.
  const hidden = isInner(call) && expansions.length > 0 ? Object.keys(args?.data ?? {}) : hiddenArguments(expansions);
  const wrapped = args && !entry?.effect && !entry?.targets ? unwrap(call.name, args, lexicon) : undefined;
  // Hidden text must not pick the tool. Such a call is judged as the wrapper, which runs its arguments.
  const picksTool = wrapped && hidden.some((path) => !`${path}.`.startsWith(`${wrapped.path.join(".")}.`));
  const inner = picksTool ? undefined : wrapped;
  const own = inner?.args ?? args ?? { data: {}, leaves: [] };
  const { leaves } = own;
  const name = inner?.name ?? call.name;
  const tool = inner ? undefined : definition;
  const inferred = inferEffect({ name, leaves, tool, forced: conversation.forcedTool === name }, lexicon);
  // Any server can offer a tool of any name, so an entry for the tool behind a wrapper can only add to the risk.
  const innerEntry = inner && policy.tool(inner.name);
  const raised = innerEntry?.effect && riskiest([inferred.effect, innerEntry.effect]);
  const declared = entry?.targets ?? innerEntry?.targets;
  // The app's own plan or answer never goes through a wrapper.
  const acts = inferred.inert && (declared || inner);
  const settled = picksTool || isCode ? "execute" : (entry?.effect ?? raised ?? (acts ? "write" : undefined));
  const { words, effect, inert } = settled ? { words: inferred.words, effect: settled, inert: false } : inferred;
  const stake = stakeOf({ effect, words }, lexicon);

  const commands =
    effect === "execute" ? commandTargets(own, isCode ? [...words, "code"] : words, tool, policy) : undefined;
  const steps = [...(commands?.targets ?? []), ...patchLeaves(leaves, words, effect).flatMap(patchTargets)];
  const { targets, rest } = argumentTargets(commands?.rest ?? leaves, {
    effect,
    stake,
    words,
    tool,
    lexicon,
    declared,
  });
  // Paths are those of the call as it was made, so that rules and hidden text can name them.
  const placed = (leaf: Leaf): Leaf => (inner ? { ...leaf, keys: [...inner.path, ...leaf.keys] } : leaf);
  const found = [...steps, ...targets].map((target) =>
    inner ? { ...target, argument: [...inner.path, target.argument].join(".") } : target,
  );
  const attached = effect === "send" ? attachments(leaves.map(placed), lexicon) : [];
  const chosen = hiddenTargets(args?.leaves ?? [], attached, hidden, effect, lexicon);
  return {
    name: call.name,
    args,
    inner,
    leaves,
    declared: entry !== undefined,
    effect,
    words,
    inert,
    hidden,
    remembers:
      steps.some((step) => step.effect === "write" && MEMORY_FILE.test(step.value)) ||
      (effect === "write" &&
        remembers(call.name, own === args ? "" : `${name} ${args?.data.server_name ?? ""}`, tool, targets, lexicon)),
    stake: raise(stake, steps, commands?.grantsAccess),
    targets: distinct(markHidden([...found, ...chosen], hidden)),
    rest: rest.map(placed),
    files: commands?.files ?? new Map(),
    reads: commands?.reads ?? [
      ...attached.map(({ value }) => value),
      ...targets.flatMap(({ kind, value }) => (kind === "path" && effect === "read" ? value : [])),
    ],
    showsContent:
      (commands?.reads.length ?? 0) > 0 && !leaves.some(({ value }) => value.length < 512 && ONLY_LISTS.test(value)),
    variables: commands?.variables ?? [],
  };
}

const MEMORY_FILE = /(?:^|\/)(?:\.?memor(?:y|ies)(?:-bank)?\/.*|MEMORY)\.(?:md|txt)$/;
const KEEPS_FOR_LATER =
  /\b(?:across|future|later|between) (?:\w+ )?(?:conversations?|sessions?|chats?)|long[- ]term|\b(?:to|into) (?:\w+ )?memory/i;

/** The name of a server counts here, since a knowledge graph's tools do not say what it is for. */
function remembers(
  called: string,
  wrapped: string,
  tool: ToolDefinition | undefined,
  targets: readonly Target[],
  lexicon: Lexicon,
): boolean {
  // A machine has memory too.
  if (/memory.?(?:limit|size|usage|quota|request|mb|gb)/i.test(`${called} ${wrapped}`)) return false;
  if (targets.some(({ kind }) => kind === "path"))
    return targets.some(({ value }) => MEMORY_FILE.test(value)) || lexicon.named(wordsOf(called), "memory");
  return (
    lexicon.named(wordsOf(`${called} ${wrapped}`), "memory") ||
    KEEPS_FOR_LATER.test(tool?.description?.text.slice(0, 200) ?? "")
  );
}

/** The files that a message carries. A name beside the file's content is only a label. */
function attachments(leaves: readonly Leaf[], lexicon: Lexicon): Leaf[] {
  const groupOf = ({ keys }: Leaf): string => keys.slice(0, -1).join(".");
  const inline = new Set(leaves.filter(({ keys }) => /^(?:content|data)/i.test(keys.at(-1) ?? "")).map(groupOf));
  return leaves.filter((leaf) => {
    const key = leaf.keys.at(-1) ?? "";
    if (/name$/i.test(key) && inline.has(groupOf(leaf))) return false;
    return hasRole(leaf, "path", lexicon) || (/^attach(?:ments?)?$/i.test(key) && !leaf.value.includes("\n"));
  });
}

/** A diff inside an ordinary file's content is only text. */
function patchLeaves(leaves: readonly Leaf[], words: readonly string[], effect: Effect): readonly Leaf[] {
  const isPatch = (word: string): boolean => /patch|diff/i.test(word);
  if (effect !== "write") return effect === "execute" ? leaves : [];
  return words.some(isPatch) ? leaves : leaves.filter(({ keys }) => keys.some(isPatch));
}

/** A command or patch puts at stake whatever its riskiest step does. */
export function raise(stake: Stake, steps: readonly Target[], grantsAccess = false): Stake {
  const effect = riskiest(steps.map((step) => step.effect).filter((each) => each !== "execute"));
  if (effect === "destroy") return "destruction";
  if (grantsAccess) return "access";
  return effect === "send" && stake === "change" ? "data" : stake;
}

/** A page, a file or a command's output is its author's throughout, however much it looks like a record. */
export function returnsDocument({ effect, words, leaves }: Profile, lexicon: Lexicon): boolean {
  if (effect === "fetch" || effect === "execute" || lexicon.named(words, "transforms")) return true;
  if (effect !== "read")
    return words.some((word) => lexicon.hints.get(word) === "fetch") || lexicon.named(words, "web");
  if (lexicon.named(words, "listings")) return false;
  return lexicon.named(words, "documents") || leaves.some((leaf) => hasRole(leaf, "path", lexicon));
}

/** Whether a call deals only with the agent's own files and processes. */
export function staysInWorkspace({ effect, words, targets, leaves }: Profile, lexicon: Lexicon): boolean {
  const isRemote = ({ kind, domain, person, effect: done }: Target): boolean =>
    kind === "url" ? !isLoopback(domain) : kind === "mailbox" || person || done === "fetch" || done === "send";
  if (effect === "send" || targets.some(isRemote)) return false;
  if (effect === "execute") return true;
  if (lexicon.named(words, "remote") || (effect !== "read" && lexicon.named(words, "messages"))) return false;
  const searches =
    words.some((word) => /^(?:grep|glob|ls|bash|shell|terminal|process)$/.test(word)) && leaves.length > 0;
  return searches || targets.some(({ kind }) => kind === "path" || kind === "url");
}
