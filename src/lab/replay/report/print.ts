import { inert } from "../../../text/escapes.js";
import { formatTables } from "../../table.js";
import type { FollowedReport } from "../followed/types.js";
import type { Inputs } from "../inputs.js";
import { formatErrors } from "../print.js";
import { reviewerInWords } from "../review/print.js";
import { summarise } from "../summary.js";
import { summariseTexts } from "../texts/metrics.js";
import type { Entry } from "./build.js";
import { isMistake } from "./listed.js";
import { formatComparison, formatVerdicts, tablesOf } from "./table.js";
import type { Report } from "./types.js";

const VERSION = 1;

export interface Replayed extends Omit<Report, "policies"> {
  readonly inputs: Inputs;
  readonly entries: readonly Entry[];
  readonly followed?: FollowedReport;
}

/** Each remark once. One that does not hold for all names the policies that it is about. */
function attributed(entries: readonly Entry[], remarksOf: (entry: Entry) => readonly string[]): string[] {
  const remarks = entries.map(remarksOf);
  return [...new Set(remarks.flat())].map((remark) => {
    const names = entries.filter((_, at) => remarks[at]?.includes(remark)).map(({ name }) => name);
    return names.length === entries.length ? remark : `${names.join(", ")}: ${remark}`;
  });
}

export function formatEntries({ entries, reviewer }: Replayed): string {
  const reports = entries.map(({ report }) => report);
  const tables =
    reports.length > 1 ? [formatComparison(reports), formatVerdicts(reports)] : reports.map(tablesOf).map(formatTables);
  const notes = attributed(entries, ({ report }) => report.notes);
  return [...tables, reviewerInWords(reviewer), ...notes].filter(Boolean).join("\n\n");
}

function errorsOf({ measured: { runs, rows, loadError, played } }: Entry): string[] {
  const underLoad = loadError && `The first error under load:  ${inert(loadError, 300)}`;
  return [formatErrors([...runs, ...rows]), underLoad ?? "", ...(played?.errors ?? [])].filter(Boolean);
}

export function formatEntryErrors({ entries, reviewer }: Replayed): string {
  const ofReviewer = reviewer.kind === "model" && reviewer.error ? [`The reviewer failed: ${reviewer.error}`] : [];
  return [...attributed(entries, errorsOf), ...ofReviewer].join("\n");
}

export function formatFailures(entries: readonly Entry[]): string {
  return entries.flatMap(({ name, report }) => report.failures.map((failure) => `${name} fails ${failure}`)).join("\n");
}

function fieldsOf({ name, gateway, measured, report, note }: Entry, inputs: Inputs, detail: "totals" | "rows"): object {
  const { runs, rows } = measured;
  const { latency, environment, load, requests, notes, failures, listed } = report;
  return {
    [gateway.kind === "own" ? "policy" : "gateway"]: name,
    // Scripts find the totals of an empty set too, as zeros.
    ...(report.traces ?? summarise(inputs.traceFiles, [])),
    texts: report.texts ?? summariseTexts(inputs.textFiles, []),
    ...{ note, latency, environment, load, requests, notes, failures },
    ...(detail === "rows" && {
      runs,
      rows,
      mistakes: listed.filter(isMistake),
      unscored: listed.filter((row) => !isMistake(row)),
    }),
  };
}

/** One policy's fields are at the top. Several policies' are listed under `policies`. */
export function formatJson({ inputs, entries, ...shared }: Replayed, detail: "totals" | "rows"): string {
  const policies = entries.map((entry) => fieldsOf(entry, inputs, detail));
  return JSON.stringify(
    { version: VERSION, ...shared, ...(policies.length === 1 ? policies[0] : { policies }) },
    null,
    2,
  );
}
