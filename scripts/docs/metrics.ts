import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Registry } from "prom-client";
import { parse } from "yaml";
import { DEFAULT_LIMITS } from "../../src/engine/limits.js";
import { LogOutput } from "../../src/record/telemetry/log-output.js";
import { createMetrics } from "../../src/record/telemetry/metrics.js";
import { Capacity } from "../../src/server/overload.js";
import { code, codes, table } from "./markdown.js";

const RULES = "deploy/prometheus/rules";

interface RuleFile {
  readonly groups: readonly { readonly rules: readonly { alert?: string; annotations?: { summary: string } }[] }[];
}

export function metrics(): string {
  const registry = new Registry();
  createMetrics(registry, [], () => {
    throw new Error("Nothing is collected here.");
  });
  new Capacity(DEFAULT_LIMITS).showIn(registry);
  new LogOutput(process.stdout.fd, { onFailure: () => undefined }).showIn(registry);
  const rows = registry.getMetricsAsArray().map((metric) => {
    const { name, help, labelNames = [] } = metric as typeof metric & { labelNames?: string[] };
    return [code(name.replace("firebreak_", "")), codes(labelNames), help];
  });
  return table(["Name", "Labels", "Meaning"], rows);
}

export function alerts(): string {
  const files = readdirSync(RULES).map((name): RuleFile => parse(readFileSync(join(RULES, name), "utf8")));
  const rows = files
    .flatMap(({ groups }) => groups.flatMap(({ rules }) => rules))
    .flatMap(({ alert, annotations }) =>
      alert ? [[code(alert), annotations?.summary.replace(/\{\{ \$labels\.(\w+) \}\}/g, "_$1_") ?? ""]] : [],
    );
  return table(["Alert", "Means"], rows);
}
