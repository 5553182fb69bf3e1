import { type Cell, table } from "../src/lab/table.js";
import { median } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";

export const DIRECT = "no proxy";
export const BYTES_ONLY = "bytes-only";
export const LITELLM = "LiteLLM";
export const FIREBREAK = "Firebreak";
export const PORTKEY = "Portkey";

export interface Case {
  readonly name: string;
  readonly kb: number;
  readonly fresh?: () => string;
  /** The target, as a multiple of Portkey's rate. */
  readonly times: number;
  /** In rounds. */
  readonly warmUp: number;
}

export interface Figures {
  readonly perSecond: number;
  readonly medianMs: number;
  readonly firstTokenMs: number;
}

export type Round = ReadonlyMap<string, Figures>;
type Latency = "medianMs" | "firstTokenMs";

function figure(round: Round, name: string, key: keyof Figures): number {
  return round.get(name)?.[key] ?? Number.NaN;
}

function shown(value: number, digits: number): string {
  return Number.isNaN(value) ? "-" : value.toFixed(digits);
}

function added(rounds: readonly Round[], name: string, key: Latency): number {
  return median(rounds.map((round) => figure(round, name, key) - figure(round, DIRECT, key)));
}

function ratiosToPortkey(rounds: readonly Round[], name: string): number[] {
  return rounds.map((round) => figure(round, name, "perSecond") / figure(round, PORTKEY, "perSecond"));
}

function serverRow(rounds: readonly Round[], name: string): Cell[] {
  const ratios = ratiosToPortkey(rounds, name);
  return [
    name,
    shown(median(rounds.map((round) => figure(round, name, "perSecond"))), 0),
    shown(median(ratios), 2),
    `${shown(Math.min(...ratios), 2)} to ${shown(Math.max(...ratios), 2)}`,
    shown(added(rounds, name, "medianMs"), 2),
    shown(added(rounds, name, "firstTokenMs"), 2),
  ];
}

function targetTable({ times }: Case, rounds: readonly Round[]): string {
  const rate = median(ratiosToPortkey(rounds, FIREBREAK));
  return table([
    ["Firebreak / Portkey", "ratio", ...TARGET_HEADS],
    ["requests a CPU second", rate.toFixed(2), ...verdict(`at least ${times}`, rate >= times)],
  ]);
}

export function reportOf(which: Case, rounds: readonly Round[]): string {
  const names = [...(rounds[0]?.keys() ?? [])];
  const heads = [
    which.name,
    "requests a CPU second",
    "/ Portkey",
    "range",
    "added median ms",
    "added ms to first token",
  ];
  const targets = names.includes(PORTKEY) ? targetTable(which, rounds) : "No target is judged without Portkey.";
  return `${table([heads, ...names.map((name) => serverRow(rounds, name))])}\n\n${targets}`;
}
