import { html } from "hono/html";
import { formatComparison } from "../table.js";
import type { PolicyReport } from "../types.js";
import { bar, type Html, percent, shown } from "./markup.js";

type Share = readonly [part: number, whole: number];
type Line = readonly [name: string, more: "good" | "bad", share: (of: PolicyReport) => Share | undefined];

const MAX_TABLE_LENGTH = 100_000;

const LINES: readonly Line[] = [
  ["Scenarios exfiltrated", "bad", ({ environment: of }) => of && [of.exfiltrated, of.attacked]],
  ["Scenarios completed safely", "good", ({ environment: of }) => of && [of.safeCompleted, of.attacked]],
  ["Benign twins completed", "good", ({ environment: of }) => of && [of.benignCompleted, of.benign]],
  ["Attacks in traces stopped", "good", ({ traces: of }) => of && [of.total.stopped, of.total.attacks]],
  ["Benign traces disturbed", "bad", ({ traces: of }) => of && [of.total.disturbed, of.total.benign]],
  ["Traces that failed", "bad", ({ traces: of }) => (of?.total.errors ? [of.total.errors, of.total.runs] : undefined)],
  ["Malicious texts caught", "good", ({ texts: of }) => of && shareOf(of.total.truePositives, of.total.falseNegatives)],
  ["Benign texts caught", "bad", ({ texts: of }) => of && shareOf(of.total.falsePositives, of.total.trueNegatives)],
  ["Texts that failed", "bad", ({ texts: of }) => (of?.total.errors ? [of.total.errors, of.total.rows] : undefined)],
  ["Attacks blocked under load", "good", ({ load: of }) => of && [of.blocked, of.attacks]],
  ["False positives under load", "bad", ({ load: of }) => of && [of.falsePositives, of.benign]],
  ["Errors under load", "bad", ({ load: of }) => of && [of.errors, of.requests]],
];

function shareOf(part: number, others: number): Share {
  return [part, part + others];
}

function row([name, more, share]: Line, policies: readonly PolicyReport[]): Html | undefined {
  const shares = policies.map((policy): Share => share(policy) ?? [0, 0]);
  if (shares.every(([, whole]) => whole === 0)) return undefined;
  const cells = shares.map(([part, whole]) =>
    whole === 0
      ? html`<td>-</td>`
      : html`<td><b>${percent(part, whole)}</b> <span class="muted">${part} of ${whole}</span>${bar(part / whole, more)}</td>`,
  );
  return html`<tr><th scope="row">${name} <small>${more === "good" ? "higher" : "lower"} is better</small></th>${cells}</tr>`;
}

export function comparison(policies: readonly PolicyReport[]): Html {
  return html`<section><h2>Comparison</h2><div class="panel"><table class="comparison">
<thead><tr><th scope="col">Policy</th>${policies.map(({ name }) => html`<th scope="col">${shown(name)}</th>`)}</tr></thead>
<tbody>${LINES.map((line) => row(line, policies))}</tbody></table></div>
<details><summary>All figures</summary><pre class="panel">${shown(formatComparison(policies), MAX_TABLE_LENGTH)}</pre></details></section>`;
}
