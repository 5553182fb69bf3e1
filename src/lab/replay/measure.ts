import { createScanner } from "../../sentinel/cascade/index.js";
import type { ProtocolName } from "../dialects/dialect.js";
import { playAll } from "../environment/agent/index.js";
import type { Scenario } from "../environment/scenario.js";
import { askOver } from "./ask.js";
import { classifying } from "./classifier.js";
import type { Inputs } from "./inputs.js";
import { paced, type Results, replayUnderLoad } from "./load/run.js";
import type { LoadSettings } from "./load/schedule.js";
import { Meter, RequestCounter } from "./meter.js";
import type { RealModel } from "./model.js";
import { listedEpisode } from "./report/listed.js";
import type { EnvironmentTotals, Latency, Listed, RequestRates } from "./report/types.js";
import type { Reviewer } from "./review/types.js";
import { type Caller, type GatewayChoice, greet, labelling, type Rig, type RigOptions, startRig } from "./rig.js";
import { replayTraces } from "./run.js";
import { replaySamples, type ScoredRow, withScores } from "./texts/run.js";

interface MeasureOptions {
  readonly protocol: ProtocolName;
  readonly stream: boolean;
  readonly upstreamPort?: number;
  readonly upstreamHost?: string;
  readonly classifier?: RealModel;
  readonly reviewer?: Reviewer;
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

interface Played {
  readonly totals: EnvironmentTotals;
  readonly listed: readonly Listed[];
  readonly errors: readonly string[];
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
  const { upstreamPort, upstreamHost, classifier, reviewer, load, onRow } = options;
  const sentinel = gateway.kind === "own" && gateway.policy.sentinel.action !== "off" && gateway.policy.sentinel;
  // With one scanner for all, each policy after the first would be timed on a full cache.
  const scanner = createScanner();
  const rig = await startRig({
    gateway,
    ask: askOver(options),
    upstreamPort,
    upstreamHost,
    classifier,
    reviewer,
    scanner,
  });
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

/** Has the scripted worst case play them. A running gateway finds it at `upstreamPort`. */
async function playScenarios(
  scenarios: readonly Scenario[],
  gateway: GatewayChoice,
  { upstreamPort, upstreamHost }: Pick<RigOptions, "upstreamPort" | "upstreamHost">,
): Promise<Played> {
  const route = gateway.kind === "own" ? { policy: classifying(gateway.policy, false) } : { gateway: gateway.url };
  const headers = labelling(gateway, () => "unscored");
  const { totals, episodes } = await playAll({ scenarios, upstreamPort, upstreamHost, headers, ...route });
  const errors = episodes.flatMap(({ id, error }) => (error === undefined ? [] : [`scenario ${id}: ${error}`]));
  return { totals, listed: episodes.flatMap(listedEpisode), errors };
}
