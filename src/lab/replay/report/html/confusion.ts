import { html } from "hono/html";
import type { Confusion } from "../../texts/metrics.js";
import type { PolicyReport } from "../types.js";
import { card, cards, type Html, percent } from "./markup.js";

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
