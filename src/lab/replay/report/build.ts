import type { Inputs, Range } from "../inputs.js";
import type { Measured } from "../measure.js";
import { hidingNote } from "../print.js";
import { unansweredNote } from "../review/print.js";
import type { GatewayChoice } from "../rig.js";
import { addTallies, NO_ROWS, summarise, tallyOfRow, tallyOfRun, tallyOfScenarios } from "../summary.js";
import { summariseTexts } from "../texts/metrics.js";
import { countingNote } from "../texts/print.js";
import { listedTexts, listedTraces } from "./listed.js";
import { failuresOf, type Thresholds } from "./thresholds.js";
import type { PolicyReport } from "./types.js";

/** A policy or a running gateway, by the name that it was given. */
export interface Subject {
  readonly name: string;
  readonly gateway: GatewayChoice;
}

export interface Entry extends Subject {
  readonly measured: Measured;
  readonly report: PolicyReport;
  /** Who gave the verdicts on the labelled texts, where that is not plain. It is one of the report's notes. */
  readonly note?: string;
}

export function entryOf(
  { name, gateway }: Subject,
  inputs: Inputs,
  measured: Measured,
  { thresholds, classifier }: { readonly thresholds: Thresholds; readonly classifier?: string },
): Entry {
  const { runs, rows, latency, load, requests, played } = measured;
  const note = rows.length > 0 ? countingNote(gateway, rows, classifier) : undefined;
  const sets = {
    texts: rows.map(tallyOfRow).reduce(addTallies, NO_ROWS),
    traces: runs.map(tallyOfRun).reduce(addTallies, NO_ROWS),
    scenarios: played ? tallyOfScenarios(played.totals) : NO_ROWS,
  };
  const traces = runs.length > 0 ? summarise(inputs.traceFiles, runs) : undefined;
  const hides = gateway.kind === "own" && gateway.policy.references.hide !== "none";
  const report: PolicyReport = {
    name,
    traces,
    texts: rows.length > 0 ? summariseTexts(inputs.textFiles, rows) : undefined,
    scores: rows.flatMap(({ label, score }) => (score === undefined ? [] : [{ label, score }])),
    threshold: gateway.kind === "own" ? gateway.policy.sentinel.settings.threshold : undefined,
    latency,
    environment: played?.totals,
    load,
    requests,
    listed: [...(played?.listed ?? []), ...listedTraces(runs, inputs.traces), ...listedTexts(rows, inputs.samples)],
    notes: [
      ...rangeNote(inputs.range),
      ...(traces && hides ? [hidingNote(traces)] : []),
      ...(note ? [note] : []),
      ...(traces ? unansweredNote(traces.total) : []),
      ...runNotes(inputs, measured),
    ],
    failures: failuresOf(thresholds, sets, measured),
  };
  return { name, gateway, measured, report, note };
}

function rangeNote({ start, limit }: Range = { start: 0 }): string[] {
  const flags = [start > 0 && `--start ${start}`, limit !== undefined && `--limit ${limit}`].filter(Boolean);
  return flags.length > 0 ? [`The figures are of the rows that ${flags.join(" ")} takes from each file or set.`] : [];
}

/** What a reader could otherwise get wrong about a run under load, or about the scenarios. */
function runNotes({ traces, samples }: Inputs, { runs, rows, load, played }: Measured): string[] {
  const [sent, all] = [runs.length + rows.length, traces.length + samples.length];
  const notes: string[] = [];
  if (played)
    notes.push(
      "The scenarios were played by the scripted worst-case agent, which obeys all that it can read. They get no reviewer.",
    );
  if (sent < all) notes.push(`The time was up after ${sent} of ${all} rows. The figures are of those alone.`);
  if (load?.repeated) {
    notes.push(
      "Rows were sent more than once. Repeated rows hit the sentinel's cache, so new text would be slower. " +
        "The load's rates count every sending, and the other figures count each row once.",
    );
  }
  return notes;
}
