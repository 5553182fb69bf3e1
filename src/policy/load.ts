import { createHash } from "node:crypto";
import { wildcard } from "../text/wildcard.js";
import { compileCondition } from "./cel/compile.js";
import { type Layer, type ReadText, readLayers } from "./chain.js";
import { readPolicyText } from "./files.js";
import { hostedToolFilter, mergeFiles } from "./merge.js";
import type { Policy, Rule } from "./policy.js";
import { LIFTERS, type Mode, type OnBlock, type RuleEntry } from "./schema.js";
import { sentinelPolicy } from "./sentinel.js";

/** Loads a bundled policy or a file. Throws an InputError that lists every problem, one a line. */
export function loadPolicy(nameOrPath: string, read: ReadText = readPolicyText): Policy {
  const layers = readLayers(nameOrPath, read);
  const contents = layers.map((layer) => layer.content);
  const merged = contents.reduce(mergeFiles);
  const mode = merged.mode ?? "enforce";
  const onBlock = merged.on_block ?? "notice";
  const { references = {}, approvals = {}, review = {} } = merged;
  // An entry can grant trust, so it never reaches a tool of the same name on some MCP server.
  const tools = (merged.tools ?? []).map((entry) => ({ entry, matches: wildcard(entry.match) }));

  return {
    name: nameOrPath,
    hash: hashOf(layers),
    files: layers.map((layer) => layer.file),
    mode,
    trustedTargets: merged.trusted_targets ?? [],
    protectedPaths: merged.protected_paths ?? [],
    context: {
      user: merged.context?.user ?? "trusted",
      assumeUntrusted: merged.context?.assume_untrusted ?? false,
      markers: merged.context?.markers ?? [],
    },
    clients: merged.clients ?? [],
    tool: (name) => tools.find(({ matches }) => matches(name))?.entry,
    warnings: () => layers.flatMap(shadowedTools),
    vouching: (merged.tools ?? []).filter(({ result }) => result?.vouches?.length),
    allowsHostedTool: hostedToolFilter(contents),
    vocabulary: merged.vocabulary ?? {},
    sentinel: sentinelPolicy(merged.sentinel, nameOrPath),
    references: {
      hide: references.hide ?? "none",
      numbers: references.numbers ?? "visible",
      model: references.model,
      inspect: references.inspect ?? true,
      classify: references.classify ?? false,
      maxRounds: references.max_rounds ?? 8,
    },
    answers: { images: merged.answers?.images ?? "allow" },
    prompt: merged.prompt ?? [],
    onBlock,
    maxRetries: merged.max_retries ?? 2,
    review: { mode: review.mode ?? "auto", model: review.model, timeoutMs: (review.timeout ?? 30) * 1000 },
    // Node's fetch waits five minutes for a head, and the official SDKs ten.
    approvals: { waitMs: (approvals.wait ?? 120) * 1000, expiresMs: (approvals.expires ?? 3600) * 1000 },
    onError: merged.on_error ?? "block",
    rules: (merged.rules ?? []).flatMap((entry) => compileRule(entry, mode, onBlock) ?? []),
    tests: merged.tests ?? [],
  };
}

function compileRule(entry: RuleEntry, mode: Mode, onBlock: OnBlock): Rule | undefined {
  if (entry.action === undefined || entry.action === "off") return undefined;
  const tools = entry.tools ?? [];
  return {
    id: entry.id,
    action: entry.action,
    overrides: entry.overrides ?? [],
    liftedBy: entry.action === "review" ? LIFTERS : (entry.lifted_by ?? []),
    message: entry.message?.trim(),
    remedy: entry.remedy?.trim(),
    mode: mode === "monitor" ? mode : (entry.mode ?? mode),
    onBlock: entry.on_block ?? onBlock,
    namesTools: entry.tools !== undefined,
    // Any MCP server or namespace may offer a tool of any name: it gets that name's restrictions, and not its exceptions.
    appliesTo: !entry.tools
      ? () => true
      : wildcard(
          entry.action === "allow" ? tools : tools.flatMap((tool) => [tool, `mcp__*__${tool}`, `functions__${tool}`]),
        ),
    when: entry.when === undefined ? () => true : compileCondition(entry.when),
  };
}

function hashOf(layers: readonly Layer[]): string {
  const texts = JSON.stringify(layers.map((layer) => layer.text));
  return createHash("sha256").update(texts).digest("hex").slice(0, 16);
}

/** Entries are not combined, so one that comes after another for the same tools does nothing. */
function shadowedTools({ file, content: { tools = [] } }: Layer): string[] {
  const matchers = tools.map(({ match }) => wildcard(match));
  return tools.flatMap(({ match }, at) => {
    const isTaken = (name: string): boolean => matchers.findIndex((matches) => matches(name)) < at;
    const remedy = "Move its keys into the earlier entry, or put it first.";
    return match.every(isTaken)
      ? [`${file}: warning: tools[${at}] never applies, since an earlier entry matches ${match.join(", ")}. ${remedy}`]
      : [];
  });
}
