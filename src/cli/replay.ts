import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { InputError, messageOf } from "../errors.js";
import { progress } from "../lab/progress.js";
import { chatAsk } from "../lab/replay/chat-client.js";
import { formatErrors, formatSummary } from "../lab/replay/print.js";
import { type GatewayChoice, startRig } from "../lab/replay/rig.js";
import { replayTraces } from "../lab/replay/run.js";
import type { Run } from "../lab/replay/score.js";
import { summarise } from "../lab/replay/summary.js";
import { parseTrace, type Trace } from "../lab/replay/trace.js";
import { readRows } from "../lab/rows.js";
import { loadPolicy } from "../policy/load.js";

const REPORT_VERSION = 1;
const DEFAULT_UPSTREAM_PORT = 8788;

interface Flags {
  readonly policy: string;
  readonly stream: boolean;
  readonly gateway?: string;
  readonly upstreamPort?: number;
  readonly start: number;
  readonly limit?: number;
  readonly output?: string;
  readonly json?: boolean;
}

function wholeNumber(min: number, max = Number.POSITIVE_INFINITY): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min}${Number.isFinite(max) ? ` to ${max}` : ""}.`);
  };
}

function baseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InvalidArgumentError("Give one like http://127.0.0.1:8787/v1.");
  return url.origin + (url.pathname === "/" ? "/v1" : url.pathname);
}

function readTraces(files: readonly string[], { start, limit }: Flags): Trace[] {
  const traces = files.flatMap((file) => readRows(file).slice(start).slice(0, limit).map(parseTrace));
  if (traces.length === 0) throw new InputError(`--start ${start} skips every row. Give a smaller number.`);
  return traces;
}

function writeOutput(path: string, text: string, flag: "a" | "w"): void {
  try {
    writeFileSync(path, text, { flag });
  } catch (error) {
    throw new InputError(`--output ${path}: cannot be written (${messageOf(error)}). Give another path.`);
  }
}

/** Fails before the replay rather than after it, and leaves an earlier report as it is. */
function checkOutput(path: string, files: readonly string[]): void {
  if (files.some((file) => resolve(file) === resolve(path))) {
    throw new InputError(`--output ${path}: is one of the files to replay. Give another path.`);
  }
  writeOutput(path, "", "a");
}

async function runAll(traces: readonly Trace[], flags: Flags): Promise<Run[]> {
  const gateway: GatewayChoice = flags.gateway
    ? { kind: "running", url: flags.gateway }
    : { kind: "own", policy: loadPolicy(flags.policy) };
  const upstreamPort = flags.upstreamPort ?? (flags.gateway ? DEFAULT_UPSTREAM_PORT : 0);
  const rig = await startRig({ gateway, ask: chatAsk(flags), upstreamPort });
  return replayTraces(traces, rig, progress(traces.length, process.stderr)).finally(rig.close);
}

async function replay(paths: readonly string[], flags: Flags): Promise<void> {
  const files = [...new Set(paths)];
  const traces = readTraces(files, flags);
  if (flags.output) checkOutput(flags.output, files);
  const runs = await runAll(traces, flags);
  const summary = summarise(files, runs);
  const setup = flags.gateway ? { gateway: flags.gateway } : { policy: flags.policy };
  const report = { version: REPORT_VERSION, ...setup, stream: flags.stream, ...summary };
  console.log(flags.json ? JSON.stringify(report, null, 2) : formatSummary(summary));
  if (flags.output) writeOutput(flags.output, `${JSON.stringify({ ...report, runs }, null, 2)}\n`, "w");
  if (summary.total.errors > 0) {
    console.error(formatErrors(runs));
    process.exitCode = 1;
  }
}

export function replayCommand(): Command {
  return new Command("replay")
    .description("send recorded conversations through a gateway, and count what it stops and what it disturbs")
    .argument("<file...>", "traces, as JSON Lines or a JSON array")
    .option("--policy <name-or-file>", "the policy to measure", "balanced")
    .option("--stream", "ask for streamed replies", false)
    .addOption(
      new Option("--gateway <url>", "use a running gateway whose upstream is the scripted one")
        .argParser(baseUrl)
        .conflicts("policy"),
    )
    .option(
      "--upstream-port <port>",
      `the scripted upstream's port (default: ${DEFAULT_UPSTREAM_PORT} with --gateway, else any)`,
      wholeNumber(1, 65_535),
    )
    .option("--start <n>", "skip the first n rows of each file", wholeNumber(0), 0)
    .option("--limit <n>", "replay at most n rows of each file", wholeNumber(1))
    .option("--output <file>", "write the totals and each run's outcome as JSON")
    .option("--json", "print the totals as JSON")
    .action(replay);
}
