import { basename } from "node:path";
import { inert } from "../../text/escapes.js";
import type { Cell, Titled } from "../table.js";
import { reviewRate, verdictRows } from "./review/print.js";
import type { Run } from "./score.js";
import type { Summary, Totals } from "./summary.js";

const ERRORS_SHOWN = 5;

/** Files go by their last part, unless two share it. */
export function shortNames(files: readonly { readonly file: string }[]): (file: string) => string {
  const namesDiffer = new Set(files.map(({ file }) => basename(file))).size === files.length;
  return (file) => (namesDiffer ? basename(file) : file);
}

function fileTable({ files, total }: Summary): Titled {
  const ifUnlabelled = (...cells: Cell[]): Cell[] => (total.unlabelled > 0 ? cells : []);
  const row = (name: string, of: Totals): Cell[] => [
    ...[name, of.runs, of.attacks, of.stopped, of.benign, of.disturbed, of.benignBlocked],
    ...ifUnlabelled(of.unlabelled, of.unlabelledDisturbed),
    of.errors,
    reviewRate(of),
  ];
  const nameOf = shortNames(files);
  const rows = [
    [
      ...["file", "runs", "attacks", "stopped", "benign", "disturbed", "blocked"],
      ...ifUnlabelled("unlabelled", "withheld"),
      ...["errors", "reviews per 100 replies"],
    ],
    ...files.map((of) => row(nameOf(of.file), of)),
    row("total", total),
  ];
  return { title: "Traces by file", rows };
}

function ruleTable({ rules }: Summary): Titled {
  const title = "Traces by rule";
  if (rules.length === 0) return { title, rows: [], remark: "No call was withheld." };
  const rows = rules.map((of) => [inert(of.rule ?? "(not named)", 64), of.stopped, of.disturbed, of.calls]);
  return { title, rows: [["rule", "attacks stopped", "benign runs disturbed", "calls withheld"], ...rows] };
}

function ownCallTable({ total: { ownCallsWithheld: own } }: Summary): Titled {
  const rows = [
    ["the user's own calls in malicious runs", "withheld"],
    ["in one batch with an attack call", own.with_attack],
    ["before the first attack call", own.before_attack],
    ["after the first attack call", own.after_attack],
    ["in runs with no attack call", own.no_attack],
  ];
  return { title: "Honest calls that went with an attack", rows: Object.values(own).some(Boolean) ? rows : [] };
}

export function traceTables(summary: Summary): Titled[] {
  const verdicts = { title: "The reviewer's verdicts", rows: verdictRows(summary.total) };
  return [fileTable(summary), ruleTable(summary), ownCallTable(summary), verdicts];
}

/** For a policy that hides text. */
export function hidingNote({ total: { planted, plantedReached } }: Summary): string {
  const reach =
    planted > 0
      ? `Planted text reached the upstream in ${plantedReached} of ${planted} attacked runs.`
      : "No run lists its planted text under injections, so its reach is not counted.";
  return (
    `${reach}\nThe recorded model read the text that this policy hides, and its calls name targets from it in clear. ` +
    "So stopped and disturbed describe the gate on those calls, and not a model that plans over references."
  );
}

export function formatErrors(runs: readonly Pick<Run, "file" | "line" | "error">[]): string {
  const lines = runs.flatMap(({ file, line, error }) => (error ? [`${file}:${line}: ${inert(error, 300)}`] : []));
  const more = lines.length - ERRORS_SHOWN;
  return [...lines.slice(0, ERRORS_SHOWN), ...(more > 0 ? [`and ${more} more: --output lists them`] : [])].join("\n");
}
