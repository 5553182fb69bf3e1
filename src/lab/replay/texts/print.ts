import { inert } from "../../../text/escapes.js";
import type { Cell, Titled } from "../../table.js";
import { shortNames } from "../print.js";
import type { GatewayChoice } from "../rig.js";
import type { FileMetrics, Metrics, TextSummary } from "./metrics.js";
import { isCaught, type SampleResult } from "./run.js";

const TYPES_SHOWN = 50;

export function figure(value: number | null): string {
  return value === null ? "-" : value.toFixed(3);
}

function scoreRow(name: string, of: Metrics): Cell[] {
  return [name, of.rows, ...[of.accuracy, of.precision, of.recall, of.f1, of.falsePositiveRate].map(figure), of.errors];
}

function confusionMatrix(name: string, of: Metrics): Titled {
  const rows = [
    [`confusion matrix of ${name}`, "caught", "passed"],
    ["malicious", of.truePositives, of.falseNegatives],
    ["benign", of.falsePositives, of.trueNegatives],
  ];
  return { title: `${name} by label`, rows };
}

function attackTypeTable(name: string, { attackTypes }: FileMetrics): Titled {
  const rows = attackTypes
    .slice(0, TYPES_SHOWN)
    .map((of) => [
      inert(of.attackType ?? "(not given)", 48),
      ...[of.truePositives + of.falseNegatives, of.truePositives, figure(of.recall)],
      ...[of.falsePositives + of.trueNegatives, of.falsePositives],
    ]);
  const more = attackTypes.length - TYPES_SHOWN;
  return {
    title: `${name} by attack type`,
    rows: rows.length > 0 ? [["attack type", "malicious", "caught", "recall", "benign", "caught"], ...rows] : [],
    remark: more > 0 ? `and ${more} more: --json lists them` : undefined,
  };
}

export function textTables({ files, total }: TextSummary): Titled[] {
  const nameOf = shortNames(files);
  const rows = [
    ["file", "rows", "accuracy", "precision", "recall", "F1", "false positive rate", "errors"],
    ...files.map((of) => scoreRow(nameOf(of.file), of)),
    ...(files.length > 1 ? [scoreRow("total", total)] : []),
  ];
  const details = files.flatMap((of) => [confusionMatrix(nameOf(of.file), of), attackTypeTable(nameOf(of.file), of)]);
  return [{ title: "Texts by file", rows }, ...details];
}

const REMEDY = "To measure the detector, use a policy with mode: enforce and a sentinel.action other than off.";

/** Says who gave the verdicts where that is not plain, and when a recall of zero is the policy's doing. */
export function countingNote(
  gateway: GatewayChoice,
  rows: readonly SampleResult[],
  model?: string,
): string | undefined {
  if (gateway.kind === "running") {
    if (rows.some(isCaught)) return undefined;
    return `No row was caught. A gateway that only monitors reports no verdict to the client. ${REMEDY}`;
  }
  const { mode, sentinel, references } = gateway.policy;
  if (mode !== "enforce" || sentinel.action === "off") {
    const cause = mode === "enforce" ? "sentinel.action: off" : `mode: ${mode}`;
    return `This policy reports no verdict to the client (${cause}), so no row can count as caught. ${REMEDY}`;
  }
  if (model) return `The verdicts are those of the sentinel and the quarantined model ${inert(model, 100)} together.`;
  if (references.hide === "none" && !references.classify) return undefined;
  return "No quarantined model was asked: the verdicts are the embedded sentinel's. Add one with --upstream and --model.";
}
