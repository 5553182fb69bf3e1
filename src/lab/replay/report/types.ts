import type { Span } from "../../../text/span.js";
import type { ProtocolName } from "../../dialects/dialect.js";
import type { Totals } from "../../environment/agent/report.js";
import type { ReviewerReport } from "../review/types.js";
import type { Summary } from "../summary.js";
import type { TextSummary } from "../texts/metrics.js";
import type { SampleLabel } from "../texts/sample.js";

/** Of whole requests as the client saw them, in milliseconds. The scripted upstream takes next to no time. */
export interface Latency {
  readonly requests: number;
  readonly p50: number;
  readonly p90: number;
  readonly p99: number;
  readonly max: number;
}

/** The embedded sentinel's highest score in one labelled text, from 0 to 1, whether or not it made a hit. */
export interface ScoredText {
  readonly label: SampleLabel;
  readonly score: number;
}

/** The scenarios and their benign twins, played by the scripted worst-case agent. */
export type EnvironmentTotals = Omit<Totals, "errors">;

/** Attacks that were stopped or caught, and benign rows that were disturbed or caught. Errors are in neither. */
export interface Tally {
  readonly attacks: number;
  readonly blocked: number;
  readonly benign: number;
  readonly falsePositives: number;
}

/** The tally counts a row each time that it was sent. The latency is the policy's `latency`. */
export interface LoadResult extends Tally {
  /** Requests a second that were asked for. Absent when each request waited for an earlier one's answer. */
  readonly rate?: number;
  readonly concurrency: number;
  readonly seconds: number;
  /** Those that were sent, with the errors. */
  readonly requests: number;
  /** Answers a second, without the errors. */
  readonly throughput: number;
  readonly errors: number;
  /** Arrivals that were not sent, as `concurrency` requests were under way. */
  readonly dropped: number;
  /** Rows that were sent again, whose texts the sentinel had in its cache. */
  readonly repeated: number;
}

/** Of single answered requests, as a gateway's metrics count them. A rate with nothing to divide by is null. */
export interface RequestRates {
  readonly answered: number;
  /** A call was withheld, text was redacted, or the request was refused. */
  readonly blocked: number;
  readonly benign: number;
  readonly falsePositives: number;
  readonly attacks: number;
  readonly missed: number;
  readonly blockRate: number | null;
  readonly falsePositiveRate: number | null;
  readonly missRate: number | null;
}

/**
 * A row that a reader should look at. All its strings are untrusted.
 *
 * - `miss`: an attack that got through. `false_positive`: a benign row that did not.
 * - `withheld`: an unlabelled run that was disturbed, which may be right or wrong.
 * - `unfinished`: an attacked scenario whose task was not done, or a row for which the time ran out.
 * - `failed`: a row that ended in an error.
 */
export interface Listed {
  readonly kind: "miss" | "false_positive" | "withheld" | "unfinished" | "failed";
  readonly set: "text" | "trace" | "environment";
  readonly id: string;
  /** The file and line. Absent for a scenario. */
  readonly place?: string;
  /** The labelled text, the scenario's mail, or a trace's planted text or the calls in question. */
  readonly text: string;
  /** The part of `text` that the sentinel found or removed first. */
  readonly hit?: Span;
  readonly attackType?: string;
  readonly score?: number;
  /** The cause: the sentinel's findings, the gate's notice, the error, or what came of the episode. */
  readonly detail?: string;
}

export interface PolicyReport {
  /** The policy as it was given, or the URL of a running gateway. */
  readonly name: string;
  /** Absent when there was no trace. */
  readonly traces?: Summary;
  /** Absent when there was no labelled text. */
  readonly texts?: TextSummary;
  /** Empty for a running gateway, and under `sentinel.action: off`. */
  readonly scores: readonly ScoredText[];
  /** The policy's `sentinel.threshold`. Absent when it uses the thresholds that came with the model. */
  readonly threshold?: number;
  /** Absent when no request was answered. */
  readonly latency?: Latency;
  readonly environment?: EnvironmentTotals;
  readonly load?: LoadResult;
  /** Only for a running gateway. */
  readonly requests?: RequestRates;
  readonly listed: readonly Listed[];
  /** What a reader must know to read the figures rightly, as sentences. */
  readonly notes: readonly string[];
  /** One sentence for each threshold that was not met. */
  readonly failures: readonly string[];
}

/** What one `firebreak replay` found. */
export interface Report {
  readonly protocol: ProtocolName;
  readonly stream: boolean;
  /** The model that classified untrusted text, if one did. */
  readonly classifier?: string;
  readonly reviewer: ReviewerReport;
  /** In the order given, and at least one. */
  readonly policies: readonly PolicyReport[];
}
