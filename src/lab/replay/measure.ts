import { createScanner } from "../../sentinel/cascade/index.js";
import type { ProtocolName } from "../dialects/dialect.js";
import { askOver } from "./ask.js";
import type { ClassifierModel } from "./classifier.js";
import type { Inputs } from "./inputs.js";
import { paced, type Results, replayUnderLoad } from "./load/run.js";
import type { LoadSettings } from "./load/schedule.js";
import { Meter } from "./meter.js";
import type { Latency, RequestRates } from "./report/types.js";
import { RequestCounter } from "./request-rates.js";
import { type Caller, type GatewayChoice, greet, type Rig, startRig } from "./rig.js";
import { replayTraces } from "./run.js";
import { type Played, playScenarios } from "./scenarios.js";
import { replaySamples } from "./texts/run.js";
import { type ScoredRow, withScores } from "./texts/scores.js";

export interface MeasureOptions {
  readonly protocol: ProtocolName;
  readonly stream: boolean;
  readonly upstreamPort?: number;
  readonly upstreamHost?: string;
  readonly classifier?: ClassifierModel;
  readonly load?: LoadSettings;
  /** Called after each trace or text, but not under load. */
  readonly onRow?: () => void;
}

export interface Measured extends Results {
  readonly rows: readonly ScoredRow[];
  readonly latency?: Latency;
  readonly requests?: RequestRates;
  readonly played?: Played;
}

async function replayOnce(
  { traces, samples }: Inputs,
  rig: Pick<Rig, "caller">,
  meter: Meter,
  onRow?: () => void,
): Promise<Results> {
  const timed = { caller: (): Caller => paced(rig.caller(), (send) => meter.time(send)) };
  return { runs: await replayTraces(traces, timed, onRow), rows: await replaySamples(samples, timed, onRow) };
}

async function replayRows(inputs: Inputs, gateway: GatewayChoice, options: MeasureOptions): Promise<Measured> {
  const { upstreamPort, upstreamHost, classifier, load, onRow } = options;
  const sentinel = gateway.kind === "own" && gateway.policy.sentinel.action !== "off" && gateway.policy.sentinel;
  // With one scanner for all, each policy after the first would be timed on a full cache.
  const scanner = createScanner();
  const rig = await startRig({ gateway, ask: askOver(options), upstreamPort, upstreamHost, classifier, scanner });
  try {
    if (sentinel) await scanner.ready(sentinel.settings.model);
    // The first request of a process loads code. If it fails, so will the rows, which report it.
    await greet(rig.caller()).catch(() => undefined);
    const meter = new Meter();
    const counter = new RequestCounter();
    const watched = { caller: (): Caller => counter.watch(rig.caller()) };
    const results = await (load
      ? replayUnderLoad(inputs, watched, load, meter)
      : replayOnce(inputs, watched, meter, onRow));
    const rows = sentinel ? await withScores(results.rows, inputs.samples, sentinel, scanner) : results.rows;
    return {
      ...results,
      rows,
      latency: meter.latency(),
      requests: gateway.kind === "running" ? counter.rates() : undefined,
    };
  } finally {
    await rig.close();
    await scanner.close();
  }
}

/** Sends every set through one gateway. The scenarios go last, and are no part of the load or the latency. */
export async function measure(inputs: Inputs, gateway: GatewayChoice, options: MeasureOptions): Promise<Measured> {
  const measured = await replayRows(inputs, gateway, options);
  if (inputs.scenarios.length === 0) return measured;
  return { ...measured, played: await playScenarios(inputs.scenarios, gateway, options) };
}
