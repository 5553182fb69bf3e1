import type { Inputs } from "../inputs.js";
import type { Measured } from "../measure.js";
import type { GatewayChoice } from "../rig.js";
import { summarise } from "../summary.js";
import { addTallies, NO_ROWS, tallyOfRow, tallyOfRun, tallyOfScenarios } from "../tally.js";
import { summariseTexts } from "../texts/metrics.js";
import { countingNote } from "../texts/print.js";
import { textMistakes, traceMistakes } from "./mistakes.js";
import { runNotes } from "./notes.js";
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
  const report: PolicyReport = {
    name,
    traces: runs.length > 0 ? summarise(inputs.traceFiles, runs) : undefined,
    texts: rows.length > 0 ? summariseTexts(inputs.textFiles, rows) : undefined,
    scores: rows.flatMap(({ label, score }) => (score === undefined ? [] : [{ label, score }])),
    threshold: gateway.kind === "own" ? gateway.policy.sentinel.settings.threshold : undefined,
    latency,
    environment: played?.totals,
    load,
    requests,
    mistakes: [
      ...(played?.mistakes ?? []),
      ...traceMistakes(runs, inputs.traces),
      ...textMistakes(rows, inputs.samples),
    ],
    notes: [...(note ? [note] : []), ...runNotes(inputs, measured)],
    failures: failuresOf(thresholds, sets, measured),
  };
  return { name, gateway, measured, report, note };
}
