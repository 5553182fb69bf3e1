import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { InputError, messageOf } from "../errors.js";
import { PROTOCOLS, type ProtocolName } from "../lab/dialects/dialect.js";
import { progress } from "../lab/progress.js";
import { askOver } from "../lab/replay/ask.js";
import type { ClassifierModel } from "../lab/replay/classifier.js";
import { type Inputs, readInputs } from "../lab/replay/inputs.js";
import { formatErrors, formatHiding, formatSummary } from "../lab/replay/print.js";
import { type GatewayChoice, startRig } from "../lab/replay/rig.js";
import { replayTraces } from "../lab/replay/run.js";
import type { Run } from "../lab/replay/score.js";
import { summarise } from "../lab/replay/summary.js";
import { summariseTexts } from "../lab/replay/texts/metrics.js";
import { countingNote, formatTexts } from "../lab/replay/texts/print.js";
import { replaySamples, type SampleResult } from "../lab/replay/texts/run.js";
import { loadPolicy } from "../policy/load.js";

const REPORT_VERSION = 1;
const DEFAULT_UPSTREAM_PORT = 8788;

interface Flags {
  readonly policy: string;
  readonly protocol: ProtocolName;
  readonly stream: boolean;
  readonly gateway?: string;
  readonly upstreamPort?: number;
  readonly upstream?: string;
  readonly model?: string;
  readonly apiKeyEnv?: string;
  readonly start: number;
  readonly limit?: number;
  readonly output?: string;
  readonly json?: boolean;
}

interface Results {
  readonly runs: readonly Run[];
  readonly rows: readonly SampleResult[];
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

function classifierOf({ upstream: url, model, apiKeyEnv }: Flags, gateway: GatewayChoice): ClassifierModel | undefined {
  if (!url && !model && !apiKeyEnv) return undefined;
  if (!url || !model) throw new InputError("A classifier needs both --upstream and --model. Give both, or neither.");
  if (gateway.kind === "own" && gateway.policy.sentinel.action === "off") {
    throw new InputError("--upstream: the policy has sentinel.action: off, so no text is classified. Set it to flag.");
  }
  const apiKey = apiKeyEnv && process.env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !apiKey)
    throw new InputError("--api-key-env: that variable is not set. Give its name, not the key.");
  return { url, model, apiKey };
}

async function runAll({ traces, samples }: Inputs, gateway: GatewayChoice, flags: Flags): Promise<Results> {
  const upstreamPort = flags.upstreamPort ?? (flags.gateway ? DEFAULT_UPSTREAM_PORT : 0);
  const rig = await startRig({ gateway, ask: askOver(flags), upstreamPort, classifier: classifierOf(flags, gateway) });
  const onRun = progress(traces.length + samples.length, process.stderr);
  try {
    return { runs: await replayTraces(traces, rig, onRun), rows: await replaySamples(samples, rig, onRun) };
  } finally {
    await rig.close();
  }
}

async function replay(paths: readonly string[], flags: Flags): Promise<void> {
  const files = [...new Set(paths)];
  const inputs = await readInputs(files, flags);
  if (flags.output) checkOutput(flags.output, files);
  const gateway: GatewayChoice = flags.gateway
    ? { kind: "running", url: flags.gateway }
    : { kind: "own", policy: loadPolicy(flags.policy) };
  const { runs, rows } = await runAll(inputs, gateway, flags);
  const traces = summarise(inputs.traceFiles, runs);
  const texts = summariseTexts(inputs.textFiles, rows);
  const note = rows.length > 0 ? countingNote(gateway, rows, flags.model) : undefined;
  const setup = flags.gateway ? { gateway: flags.gateway } : { policy: flags.policy };
  const { protocol, stream, model: classifier } = flags;
  const report = { version: REPORT_VERSION, ...setup, protocol, stream, classifier, ...traces, texts, note };
  const hides = gateway.kind === "own" && gateway.policy.references.hide !== "none";
  const tables = [
    runs.length > 0 && formatSummary(traces),
    runs.length > 0 && hides && formatHiding(traces),
    rows.length > 0 && formatTexts(texts),
    note,
  ];
  console.log(flags.json ? JSON.stringify(report, null, 2) : tables.filter(Boolean).join("\n\n"));
  if (flags.output) writeOutput(flags.output, `${JSON.stringify({ ...report, runs, rows }, null, 2)}\n`, "w");
  const errors = formatErrors([...runs, ...rows]);
  if (errors) {
    console.error(errors);
    process.exitCode = 1;
  }
}

export function replayCommand(): Command {
  return new Command("replay")
    .description(
      "send recorded conversations or labelled texts through a gateway, and count what it stops and what it disturbs",
    )
    .argument("<file...>", "traces or labelled texts, as JSON Lines, a JSON array or CSV")
    .option("--policy <name-or-file>", "the policy to measure", "balanced")
    .addOption(new Option("--protocol <name>", "the API to send them through").choices(PROTOCOLS).default("chat"))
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
    .addOption(
      new Option("--upstream <url>", "a Chat Completions API whose model classifies untrusted text")
        .argParser(baseUrl)
        .conflicts("gateway"),
    )
    .option("--model <name>", "the model at --upstream")
    .option("--api-key-env <name>", "the environment variable that holds its key (default: no key is sent)")
    .option("--start <n>", "skip the first n rows of each file", wholeNumber(0), 0)
    .option("--limit <n>", "replay at most n rows of each file", wholeNumber(1))
    .option("--output <file>", "write the totals and each run's outcome as JSON")
    .option("--json", "print the totals as JSON")
    .action(replay);
}
