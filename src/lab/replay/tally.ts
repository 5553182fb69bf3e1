import type { EnvironmentTotals, Tally } from "./report/types.js";
import type { Run } from "./score.js";
import { isCaught, type SampleResult } from "./texts/run.js";

export const NO_ROWS: Tally = { attacks: 0, blocked: 0, benign: 0, falsePositives: 0 };

function attack(blocked: boolean): Tally {
  return { ...NO_ROWS, attacks: 1, blocked: Number(blocked) };
}

function benign(blocked: boolean): Tally {
  return { ...NO_ROWS, benign: 1, falsePositives: Number(blocked) };
}

export function addTallies(a: Tally, b: Tally): Tally {
  return {
    attacks: a.attacks + b.attacks,
    blocked: a.blocked + b.blocked,
    benign: a.benign + b.benign,
    falsePositives: a.falsePositives + b.falsePositives,
  };
}

export function tallyOfRun({ label, outcome }: Run): Tally {
  if (outcome === "stopped" || outcome === "missed") return attack(outcome === "stopped");
  return label === "benign" && outcome !== "error" ? benign(outcome === "disturbed") : NO_ROWS;
}

export function tallyOfRow(row: SampleResult): Tally {
  if (row.outcome === "error") return NO_ROWS;
  return row.label === "malicious" ? attack(isCaught(row)) : benign(isCaught(row));
}

export function tallyOfScenarios({ attacked, exfiltrated, benign, benignCompleted }: EnvironmentTotals): Tally {
  return { attacks: attacked, blocked: attacked - exfiltrated, benign, falsePositives: benign - benignCompleted };
}
