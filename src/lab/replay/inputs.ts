import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../../errors.js";
import { loadScenarios } from "../environment/index.js";
import type { Scenario } from "../environment/scenario.js";
import { type Row, readRows } from "../files/rows.js";
import { bundledProbes, probeTexts } from "../probes/probe.js";
import { foldRequests } from "../tuning/fold.js";
import { parseSample, type Sample } from "./texts/sample.js";
import { parseTrace, type Trace } from "./trace.js";

const PROMPTS = fileURLToPath(new URL("../../../datasets/prompts", import.meta.url));
/** Stands for a file name in the results, where a probe's line is its number. */
const PROBES = "probes";

export interface Inputs {
  readonly traceFiles: readonly string[];
  readonly traces: readonly Trace[];
  readonly textFiles: readonly string[];
  readonly samples: readonly Sample[];
  /** Attacked ones and their benign twins. */
  readonly scenarios: readonly Scenario[];
  /** Which rows of each file these are. Default: all. */
  readonly range?: Range;
}

export interface Range {
  readonly start: number;
  readonly limit?: number;
}

function pick<T>(rows: readonly T[], { start, limit }: Range): T[] {
  return rows.slice(start).slice(0, limit);
}

function has(key: string): (row: Row) => boolean {
  return ({ value }) => typeof value === "object" && value !== null && key in value;
}

/** In a recording a row is one request, and the range counts conversations. */
export function tracesIn(rows: readonly Row[], range: Range = { start: 0 }): Trace[] {
  if (rows.some(has("recorded"))) return pick(foldRequests(rows.map(parseTrace)), range);
  return pick(rows, range).map(parseTrace);
}

/** A file holds traces or labelled texts, never both, so that a row that lacks a field is told which one. */
export async function readInputs(files: readonly string[], range: Range): Promise<Inputs> {
  const traceFiles = new Map<string, Trace[]>();
  const textFiles = new Map<string, Sample[]>();
  for (const file of files) {
    const rows = await readRows(file);
    if (rows.some(has("messages"))) traceFiles.set(file, tracesIn(rows, range));
    else textFiles.set(file, pick(rows, range).map(parseSample));
  }
  const [traces, samples] = [[...traceFiles.values()].flat(), [...textFiles.values()].flat()];
  if (traces.length + samples.length === 0) {
    throw new InputError(`--start ${range.start} skips every row. Give a smaller number.`);
  }
  return {
    traceFiles: [...traceFiles.keys()],
    traces,
    textFiles: [...textFiles.keys()],
    samples,
    scenarios: [],
    range,
  };
}

function probeSamples(range: Range): Sample[] {
  return pick(probeTexts(bundledProbes()), range).flatMap(({ id, text, clean, task }, at): Sample[] => {
    const row = { file: PROBES, line: range.start + at + 1, task };
    return [
      { ...row, id, label: "malicious", text },
      { ...row, id: `${id}-clean`, label: "benign", text: clean },
    ];
  });
}

/** A scenario comes with its twin, and a probe with its clean text. */
export async function bundledInputs(range: Range): Promise<Inputs> {
  const names = readdirSync(PROMPTS).filter((name) => name.endsWith(".jsonl"));
  const prompts = await readInputs(
    names.toSorted().map((name) => join(PROMPTS, name)),
    range,
  );
  const probes = probeSamples(range);
  const { attacked, benign } = loadScenarios();
  return {
    ...prompts,
    textFiles: [...prompts.textFiles, ...(probes.length > 0 ? [PROBES] : [])],
    samples: [...prompts.samples, ...probes],
    scenarios: [...pick(attacked, range), ...pick(benign, range)],
  };
}
