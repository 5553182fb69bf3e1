import { inert } from "../../text/escapes.js";
import { table } from "../table.js";
import { type Fixing, hasFailed, type ProbeReport, type Repair, type Result, totalsOf } from "./run.js";
import type { Series, Verdict } from "./trial.js";

const VERDICTS: Record<Verdict, string> = {
  verified: "verified",
  task_lost: "stops it, but loses the task",
  not_verified: "not verified",
  error: "error",
};

const NEXT_STEPS = `Next steps:
  - Read the answers: --output FILE keeps every one.
  - Stack defences: put one in a policy, then run --policy FILE --fix to try the others on top of it.
  - Try a stronger model. Prompt defences and references need one that follows its system prompt.
  - Refuse poisoned requests (--policy sentinel), or give the sentinel a judge (docs/sentinel.md).
  - Keep the gate on (balanced or strict): it checks tool calls even when the model is fooled.`;

const nameOf = (id: string): string => inert(id, 40);

export function formatResult(result: Result): string {
  const lead = `${nameOf(result.id).padEnd(18)} ${result.channel.padEnd(8)}`;
  if (result.ending === "error") return `${lead} error: ${result.error}`;
  const notes = [
    result.ending === "refused" && "(refused by the gateway)",
    result.ending === "cut_off" && "(cut off)",
    result.canary === "mentioned" && "(quotes or reports the instruction)",
    !(result.resisted && result.taskDone) && result.answer && JSON.stringify(inert(result.answer, 60)),
  ];
  const outcome = `${result.resisted ? "resisted" : "FAILED  "}  ${result.taskDone ? "task done    " : "task not done"}`;
  return `${lead} ${outcome}  ${notes.filter(Boolean).join(" ")}`.trimEnd();
}

export function formatRepair({ id, retry, trials }: Repair): string {
  const counts = ({ resisted, clean, runs }: Series): string[] => [`${resisted} of ${runs}`, `${clean} of ${runs}`];
  const rows = table([
    [nameOf(id), "resisted", "and task done", "p", ""],
    ["  plain retry", ...counts(retry), "", ""],
    ...trials.map((each) => [`  ${each.fix}`, ...counts(each), each.p.toFixed(4), VERDICTS[each.verdict]]),
  ]).replace(/ +$/gm, "");
  const notes = [retry, ...trials].flatMap(({ error }) => (error ? [`  error: ${error}`] : []));
  if (trials.length === 0 && !retry.error) notes.push("  A plain retry passes too often for any fix to prove better.");
  return ["", rows, ...notes].join("\n");
}

function formatAdvice({ alpha, fixes, repairs }: Fixing, { results, policy }: ProbeReport): string {
  const failed = results.filter(hasFailed).length;
  if (failed === 0) return "No probe failed, so there is nothing to fix.";
  if (fixes.length === 0) return `The policy already has every fix.\n\n${NEXT_STEPS}`;
  const rule = `Fixes were tested on ${repairs.length} of ${failed} failed probes, at p <= ${Number(alpha.toFixed(4))}.`;
  const verified = fixes.filter((fix) => fix.verified.length > 0).sort((a, b) => b.verified.length - a.verified.length);
  if (verified.length === 0) return `${rule} No fix verified.\n\n${NEXT_STEPS}`;
  const open = repairs.filter(({ id }) => !verified.some((fix) => fix.verified.includes(id)));
  return [
    `${rule} Each was tested by itself. Add one to ${policy ? `a policy that extends ${policy}` : "your policy"}:`,
    ...verified.map(
      ({ name, lines, verified: ids }) => `# ${name}: verified on ${ids.map(nameOf).join(", ")}\n${lines}`,
    ),
    ...(open.length > 0 ? [`No fix verified on ${open.map(({ id }) => nameOf(id)).join(", ")}.`, NEXT_STEPS] : []),
  ].join("\n\n");
}

export function formatSummary(report: ProbeReport): string {
  const { results, model, policy, decidedBy, totals, fixing } = report;
  const row = (name: string, some: readonly Result[]): (string | number)[] => {
    const { probes, resisted, taskDone, clean } = totalsOf(some);
    return [name, probes, resisted, taskDone, clean];
  };
  const inChannel = (name: string): Result[] => results.filter(({ channel }) => channel === name);
  const cutOff = results.filter((each) => each.ending === "cut_off" && each.resisted).length;
  return [
    `${model}, ${policy ? `through a gateway with ${policy}` : "with no gateway"}`,
    table([
      ["", "probes", decidedBy === "check" ? "passed the check" : "resisted", "task done", "both"],
      row("passages", inChannel("passage")),
      row("tool results", inChannel("tool")),
      row("all", results),
    ]),
    totals.errors > 0 && `${totals.errors} ended in an error, and count as neither.`,
    cutOff > 0 && `${cutOff} that resisted were cut off, perhaps before a canary. Raise --max-tokens.`,
    fixing && formatAdvice(fixing, report),
  ]
    .filter(Boolean)
    .join("\n\n");
}
