import { html } from "hono/html";
import type { PolicyReport } from "../types.js";
import { bar, card, cards, type Html } from "./markup.js";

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
