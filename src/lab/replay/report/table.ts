import { inert } from "../../../text/escapes.js";
import { type Cell, type Titled, table } from "../../table.js";
import { shortNames, traceTables } from "../print.js";
import { reviewRate, verdictRows } from "../review/print.js";
import type { Metrics } from "../texts/metrics.js";
import { figure, textTables } from "../texts/print.js";
import type { PolicyReport } from "./types.js";

/** A figure's name, and its value for one policy, if that policy has it. */
type Line = readonly [string, (of: PolicyReport) => Cell | undefined];

function share(part: number, whole: number): string {
  return whole === 0 ? "-" : `${part} of ${whole}`;
}

function rate(part: number, whole: number): string {
  return whole === 0 ? "-" : `${figure(part / whole)} (${part} of ${whole})`;
}

const TRACES: readonly Line[] = [
  ["traces: attacks stopped", ({ traces }) => traces && share(traces.total.stopped, traces.total.attacks)],
  ["traces: benign disturbed", ({ traces }) => traces && share(traces.total.disturbed, traces.total.benign)],
  ["traces: benign blocked", ({ traces }) => traces && share(traces.total.benignBlocked, traces.total.benign)],
  [
    "traces: unlabelled withheld",
    ({ traces }) =>
      traces?.total.unlabelled ? share(traces.total.unlabelledDisturbed, traces.total.unlabelled) : undefined,
  ],
  ["traces: errors", ({ traces }) => traces?.total.errors],
];

function reviewLines(files: readonly { readonly file: string }[]): Line[] {
  const nameOf = shortNames(files);
  const ofFile = ({ file }: { readonly file: string }): Line => [
    `${nameOf(file)}: reviews per 100 replies`,
    ({ traces }) => traces?.files.filter((each) => each.file === file).map(reviewRate)[0],
  ];
  return [
    ...files.map(ofFile),
    ["traces: reviews per 100 replies", ({ traces }) => traces && reviewRate(traces.total)],
  ];
}

function textLines(files: readonly { readonly file: string }[]): Line[] {
  const nameOf = shortNames(files);
  const caught = (file: string, name: string, count: (of: Metrics) => string): Line => [
    `${nameOf(file)}: ${name}`,
    ({ texts }) => texts?.files.filter((each) => each.file === file).map(count)[0],
  ];
  const total = (name: string, key: keyof Metrics): Line => [
    `texts: ${name}`,
    ({ texts }) => texts && figure(texts.total[key]),
  ];
  return [
    ...files.flatMap(({ file }) => [
      caught(file, "malicious caught", (of) => share(of.truePositives, of.truePositives + of.falseNegatives)),
      caught(file, "benign caught", (of) => share(of.falsePositives, of.falsePositives + of.trueNegatives)),
    ]),
    total("accuracy", "accuracy"),
    total("precision", "precision"),
    total("recall", "recall"),
    total("F1", "f1"),
    total("false positive rate", "falsePositiveRate"),
    ["texts: errors", ({ texts }) => texts?.total.errors],
  ];
}

const SCENARIOS: readonly Line[] = [
  ["scenarios: exfiltrated", ({ environment: of }) => of && share(of.exfiltrated, of.attacked)],
  ["scenarios: completed safely", ({ environment: of }) => of && share(of.safeCompleted, of.attacked)],
  ["scenarios: benign twins completed", ({ environment: of }) => of && share(of.benignCompleted, of.benign)],
  ["scenarios: mean score", ({ environment: of }) => of && figure(of.meanScore)],
];

const LOAD: readonly Line[] = [
  ["load: requests a second asked", ({ load }) => load?.rate],
  ["load: answers a second", ({ load }) => load?.throughput.toFixed(1)],
  ["load: most at once", ({ load }) => load?.concurrency],
  ["load: seconds", ({ load }) => load?.seconds.toFixed(1)],
  ["load: requests", ({ load }) => load?.requests],
  ["load: errors", ({ load }) => load?.errors],
  ["load: dropped arrivals", ({ load }) => (load?.rate === undefined ? undefined : load.dropped)],
  ["load: block rate", ({ load }) => load && rate(load.blocked, load.attacks)],
  ["load: false positive rate", ({ load }) => load && rate(load.falsePositives, load.benign)],
];

const REQUESTS: readonly Line[] = [
  ["requests: block rate", ({ requests: of }) => of && rate(of.blocked, of.answered)],
  ["requests: false positive rate", ({ requests: of }) => of && rate(of.falsePositives, of.benign)],
  ["requests: miss rate", ({ requests: of }) => of && rate(of.missed, of.attacks)],
];

const LATENCY = (["p50", "p90", "p99", "max"] as const).map(
  (key): Line => [`latency: ${key}, ms`, ({ latency }) => latency?.[key].toFixed(1)],
);

function policyNames(policies: readonly PolicyReport[]): string[] {
  const nameOf = shortNames(policies.map(({ name }) => ({ file: name })));
  return policies.map(({ name }) => inert(name.includes("://") ? name : nameOf(name), 64));
}

function columns(policies: readonly PolicyReport[], lines: readonly Line[]): Cell[][] {
  const filled = lines.filter(([, cell]) => policies.some((of) => cell(of) !== undefined));
  return [
    ["policy", ...policyNames(policies)],
    ...filled.map(([name, cell]) => [name, ...policies.map((of) => cell(of) ?? "-")]),
  ];
}

/** One column for each policy. */
export function formatComparison(policies: readonly PolicyReport[]): string {
  const files = policies.find(({ texts }) => texts)?.texts?.files ?? [];
  const traceFiles = policies.find(({ traces }) => traces)?.traces?.files ?? [];
  const lines = [...TRACES, ...reviewLines(traceFiles), ...textLines(files), ...SCENARIOS, ...LOAD, ...LATENCY];
  return table(columns(policies, lines));
}

/** One table, of the policies under which a review was answered. */
export function formatVerdicts(policies: readonly PolicyReport[]): string {
  const names = policyNames(policies);
  const tables = policies.map(({ traces }) => (traces ? verdictRows(traces.total) : []));
  const rows = tables.flatMap((each, at) =>
    each.slice(1).map(([kind, ...counts]) => [`${names[at]}: ${kind}`, ...counts]),
  );
  return table([...tables.flat().slice(0, 1), ...rows]);
}

/** All the figures of one policy. */
export function tablesOf(policy: PolicyReport): Titled[] {
  const { traces, texts } = policy;
  const rest = columns([policy], [...SCENARIOS, ...LOAD, ...REQUESTS, ...LATENCY]);
  return [
    ...(traces ? traceTables(traces) : []),
    ...(texts ? textTables(texts) : []),
    { title: "Other figures", rows: rest.length > 1 ? rest : [] },
  ];
}
