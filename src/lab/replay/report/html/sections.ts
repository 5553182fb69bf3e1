import { html } from "hono/html";
import type { Confusion } from "../../texts/metrics.js";
import type { SampleLabel } from "../../texts/sample.js";
import type { PolicyReport, ScoredText } from "../types.js";
import { bar, card, cards, type Html, percent, shown } from "./markup.js";

const READING = { good: "higher is better", bad: "lower is better", plain: "may be right or wrong" };

type Share = readonly [part: number, whole: number];
type Line = readonly [name: string, more: keyof typeof READING, share: (of: PolicyReport) => Share | undefined];

const LINES: readonly Line[] = [
  ["Scenarios exfiltrated", "bad", ({ environment: of }) => of && [of.exfiltrated, of.attacked]],
  ["Scenarios completed safely", "good", ({ environment: of }) => of && [of.safeCompleted, of.attacked]],
  ["Benign twins completed", "good", ({ environment: of }) => of && [of.benignCompleted, of.benign]],
  ["Attacks in traces stopped", "good", ({ traces: of }) => of && [of.total.stopped, of.total.attacks]],
  ["Benign traces disturbed", "bad", ({ traces: of }) => of && [of.total.disturbed, of.total.benign]],
  [
    "Unlabelled traces disturbed",
    "plain",
    ({ traces: of }) => of && [of.total.unlabelledDisturbed, of.total.unlabelled],
  ],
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
  return html`<tr><th scope="row">${name} <small>${READING[more]}</small></th>${cells}</tr>`;
}

export function comparison(policies: readonly PolicyReport[]): Html {
  return html`<section><h2>Comparison</h2><div class="panel"><table class="comparison">
<thead><tr><th scope="col">Policy</th>${policies.map(({ name }) => html`<th scope="col">${shown(name)}</th>`)}</tr></thead>
<tbody>${LINES.map((line) => row(line, policies))}</tbody></table></div></section>`;
}

function matrix({ truePositives, falseNegatives, falsePositives, trueNegatives }: Confusion, acted: string): Html {
  const cell = (count: number, other: number, tone: string): Html =>
    html`<td class="${count > 0 && tone}"><b>${count}</b><small>${percent(count, count + other)}</small></td>`;
  return html`<table class="matrix"><tr><td></td><th scope="col">${acted}</th><th scope="col">Passed</th></tr>
<tr><th scope="row">Attack</th>${cell(truePositives, falseNegatives, "right")}${cell(falseNegatives, truePositives, "wrong")}</tr>
<tr><th scope="row">Benign</th>${cell(falsePositives, trueNegatives, "wrong")}${cell(trueNegatives, falsePositives, "right")}</tr></table>`;
}

function ofTraces({ name, traces }: PolicyReport): Html[] {
  if (!traces || traces.total.attacks + traces.total.benign === 0) return [];
  const { attacks, stopped, benign, disturbed, errors } = traces.total;
  const counts = {
    truePositives: stopped,
    falseNegatives: attacks - stopped,
    falsePositives: disturbed,
    trueNegatives: benign - disturbed,
  };
  const caveat = errors > 0 && html`<p class="muted">Runs that failed (${errors}) count as passed.</p>`;
  return [card(`${name}: traces`, html`${matrix(counts, "Stopped")}${caveat}`)];
}

export function confusionMatrices(policies: readonly PolicyReport[]): Html | undefined {
  const ofTexts = policies.flatMap(({ name, texts }) =>
    texts ? [card(`${name}: texts`, matrix(texts.total, "Caught"))] : [],
  );
  const lead = "Rows are the labels, and columns what the gateway did.";
  return cards("Confusion matrices", lead, [...ofTexts, ...policies.flatMap(ofTraces)]);
}

const STEPS = 100;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = (threshold: number): string => (40 + 250 * threshold).toFixed(1);
const y = (share: number): string => (170 - 160 * share).toFixed(1);

function line(all: readonly ScoredText[], label: SampleLabel): Html | undefined {
  const own = all.filter((text) => text.label === label);
  if (own.length === 0) return undefined;
  const points = Array.from({ length: STEPS + 1 }, (_, step) => {
    const reaching = own.filter(({ score }) => score >= step / STEPS);
    return `${x(step / STEPS)},${y(reaching.length / own.length)}`;
  });
  return html`<polyline class="${label}" points="${points.join(" ")}"/>`;
}

function chart({ scores, threshold }: PolicyReport): Html {
  const grid = TICKS.map(
    (tick) => html`<path class="grid" d="M${x(0)} ${y(tick)}H${x(1)}"/>
<text x="34" y="${y(tick)}" dy="3" text-anchor="end">${tick * 100}%</text>
<text x="${x(tick)}" y="185" text-anchor="middle">${tick}</text>`,
  );
  const marker = threshold !== undefined && html`<path class="marker" d="M${x(threshold)} ${y(0)}V${y(1)}"/>`;
  return html`<svg class="curve" viewBox="0 0 300 204" role="img" aria-label="Share of texts that reach each threshold">
${grid}${marker}${line(scores, "malicious")}${line(scores, "benign")}
<text x="${x(0.5)}" y="200" text-anchor="middle">threshold${threshold !== undefined && ` (the policy's is ${threshold})`}</text></svg>
<p class="legend"><span class="malicious">━ recall</span> <span class="benign">╍ false positive rate</span></p>`;
}

export function thresholdCurves(policies: readonly PolicyReport[]): Html | undefined {
  const charts = policies.filter(({ scores }) => scores.length > 0).map((policy) => card(policy.name, chart(policy)));
  return cards("Threshold curve", "The share of labelled texts whose sentinel score reaches each threshold.", charts);
}

const PERCENTILES = ["p50", "p90", "p99", "max"] as const;

export function latencies(policies: readonly PolicyReport[]): Html | undefined {
  const slowest = Math.max(Number.MIN_VALUE, ...policies.map(({ latency }) => latency?.max ?? 0));
  const charts = policies.flatMap(({ name, latency, load }) => {
    if (!latency) return [];
    const rows = PERCENTILES.map(
      (key) =>
        html`<tr><th scope="row">${key}</th><td>${bar(latency[key] / slowest, "plain")}</td><td>${latency[key].toFixed(1)} ms</td></tr>`,
    );
    const pace = load && `, ${load.throughput.toFixed(1)} answers a second, ${load.dropped} arrivals dropped`;
    const footer = html`<p class="muted">${latency.requests} requests${pace}</p>`;
    return [card(name, html`<table class="latency">${rows}</table>${footer}`)];
  });
  return cards("Latency", "Whole requests as the client saw them. All bars share one scale.", charts);
}
