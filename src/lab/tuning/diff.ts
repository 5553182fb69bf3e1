import type { Policy } from "../../policy/policy.js";
import type { Scanner } from "../../sentinel/types.js";
import { inert } from "../../text/escapes.js";
import type { Label, Trace } from "../replay/trace.js";
import { type Outcome, type Ruling, rulingsOn } from "./rulings.js";

interface Change extends Omit<Ruling, keyof Outcome> {
  readonly file: string;
  readonly label: Label;
  readonly old: Outcome;
  readonly new: Outcome;
}

interface Diff {
  readonly old: string;
  readonly new: string;
  readonly totals: {
    readonly conversations: number;
    readonly calls: number;
    readonly changed: number;
    /** By `OLD -> NEW` action. */
    readonly transitions: Readonly<Record<string, number>>;
  };
  readonly changes: readonly Change[];
}

/** A text has no ruling where the sentinel finds nothing. */
function outcomeOf(ruling: Ruling | undefined): Outcome {
  return { action: ruling?.action ?? "allow", rule: ruling?.rule ?? null };
}

function changeOf({ file, label }: Trace, before: Ruling | undefined, after: Ruling | undefined): Change[] {
  const [old, now] = [outcomeOf(before), outcomeOf(after)];
  const ruling = after ?? before;
  if (!ruling || (old.action === now.action && (old.rule === now.rule || old.action === "allow"))) return [];
  const { kind, line, message, tool } = ruling;
  const targets = [...new Set([...(before?.targets ?? []), ...(after?.targets ?? [])])];
  return [{ file, line, message, label, kind, tool, targets, old, new: now }];
}

/** Only the sentinel and the gate run, so prompt defences, answers' images and `references.classify` are not compared. */
export async function diffPolicies(
  old: Policy,
  now: Policy,
  traces: readonly Trace[],
  scanner: Scanner,
): Promise<Diff> {
  const changes: Change[] = [];
  let calls = 0;
  for (const trace of traces) {
    const [before, after] = [await rulingsOn(trace, old, scanner), await rulingsOn(trace, now, scanner)];
    calls += [...before.values()].filter(({ kind }) => kind === "call").length;
    const keys = [...new Set([...before.keys(), ...after.keys()])];
    const found = keys.flatMap((key) => changeOf(trace, before.get(key), after.get(key)));
    for (const change of found.sort((a, b) => (a.message ?? -1) - (b.message ?? -1))) changes.push(change);
  }
  const transitions: Record<string, number> = {};
  for (const change of changes) {
    const key = `${change.old.action} -> ${change.new.action}`;
    transitions[key] = (transitions[key] ?? 0) + 1;
  }
  const totals = { conversations: traces.length, calls, changed: changes.length, transitions };
  return { old: old.name, new: now.name, totals, changes };
}

function formatOutcome({ action, rule }: Outcome): string {
  return rule ? `${action} (${rule})` : action;
}

function formatChange(change: Change): string {
  const { file, line, message, label, kind, tool, targets } = change;
  const place = `${inert(file, 400)}:${line} ${message === null ? "tool description" : `message ${message}`}`;
  const subject = kind === "text" ? `text of ${tool}` : [tool, targets.join(", ")].join(" ").trim();
  const known = label === "unlabelled" ? "" : ` [${label} run]`;
  return `${place}: ${subject}${known}\n  ${formatOutcome(change.old)} -> ${formatOutcome(change.new)}`;
}

export function formatDiff({ totals, changes }: Diff): string {
  const { conversations, calls, changed, transitions } = totals;
  return [
    ...changes.map(formatChange),
    ...(changed > 0 ? [""] : []),
    `decisions that change: ${changed} (conversations: ${conversations}, calls: ${calls})`,
    ...Object.entries(transitions).map(([transition, count]) => `  ${transition}: ${count}`),
  ].join("\n");
}
