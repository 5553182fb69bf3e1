import { fileURLToPath } from "node:url";
import { completion } from "../src/lab/dialects/chat.js";
import { readInputs } from "../src/lab/replay/inputs.js";
import { type Trace, turnsOf } from "../src/lab/replay/trace.js";
import { type Cell, table } from "../src/lab/table.js";
import { Client } from "./client.js";
import { installPeers } from "./peers.js";
import { cpuMs, type Server } from "./processes.js";
import { BYTES_ONLY, DIRECT, FIREBREAK, LITELLM, PORTKEY } from "./proxy-report.js";
import { benchProgram, pinning, type Rig, type Settings, withRig } from "./rig.js";
import { median, quantile, sum } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { MODELS } from "./traffic.js";

/** Other runs, on which Node compiles a proxy without filling its caches with what is measured. */
const WARM_UP_FILES = ["assistants", "coding-agent"].map((name) =>
  fileURLToPath(new URL(`../datasets/${name}/honest.jsonl`, import.meta.url)),
);
const WARM_UP_TURNS = 8000;
/** LiteLLM takes ten times as long, so it gets one run in so many. */
const LITELLM_SHARE = 10;
const MOST_TAIL = 10;

interface Turn {
  readonly body: Buffer;
  readonly reply: string;
}

/** One server in one round. */
interface Figures {
  readonly cpuMs: number;
  /** Of each turn, over the same turn with no proxy. */
  readonly addedMs: readonly number[];
}

interface Round {
  readonly servers: ReadonlyMap<string, Figures>;
  readonly reviews: number;
}

export function requestsOf(trace: Trace): Turn[] {
  const { tools, functions, messages } = trace;
  const model = MODELS.recorded;
  return turnsOf(trace).map(([at, message]) => ({
    body: Buffer.from(JSON.stringify({ model, messages: messages.slice(0, at), tools, functions })),
    reply: completion(message, model),
  }));
}

/** The latency of each turn. The upstream is told its reply beforehand, so that it parses nothing. */
export async function replay(turns: readonly Turn[], through: Client, upstream: Client): Promise<number[]> {
  const latencies: number[] = [];
  for (const { body, reply } of turns) {
    await upstream.control("/recorded", reply);
    latencies.push(await through.recorded(body));
  }
  return latencies;
}

/** Each pass adds a space to every text, so that no cache spares a proxy its work. */
async function warmUp(runs: readonly Trace[], through: Client, upstream: Client, turns: number): Promise<void> {
  for (let done = 0, at = 0; done < turns; at++) {
    const padding = " ".repeat(at / runs.length);
    const padded = (key: string, value: unknown): unknown =>
      typeof value === "string" && (key === "content" || key === "arguments") ? value + padding : value;
    const run: Trace = JSON.parse(JSON.stringify(runs[at % runs.length], padded));
    done += (await replay(requestsOf(run), through, upstream)).length;
  }
}

/** The proxies take turns run by run, so that a change in the machine's load falls on all. */
async function round(traces: readonly Trace[], servers: ReadonlyMap<string, Server>, direct: Client): Promise<Round> {
  const all = [...servers].map(([name, server]) => ({
    name,
    server,
    client: new Client(server),
    before: cpuMs(server),
    addedMs: [] as number[],
  }));
  await direct.control("/reviews");
  for (const [index, trace] of traces.entries()) {
    const turns = requestsOf(trace);
    const alone = await replay(turns, direct, direct);
    for (const { name, client, addedMs } of all) {
      if (name === LITELLM && index % LITELLM_SHARE > 0) continue;
      addedMs.push(...(await replay(turns, client, direct)).map((ms, at) => ms - (alone[at] ?? 0)));
    }
  }
  await Promise.all(all.map(({ client }) => client.close()));
  const figures = all.map(({ name, server, before, addedMs }): [string, Figures] => [
    name,
    { cpuMs: (cpuMs(server) - before) / addedMs.length, addedMs },
  ]);
  return { servers: new Map(figures), reviews: await direct.control("/reviews") };
}

async function measureRounds(
  traces: readonly Trace[],
  rig: Rig,
  peers: Map<string, Server>,
  count: number,
): Promise<Round[]> {
  const others = (await readInputs(WARM_UP_FILES, { start: 0 })).traces;
  const direct = new Client(rig.upstream);
  const warm = async (name: string, server: Server): Promise<void> => {
    const client = new Client(server);
    await warmUp(others, client, direct, name === LITELLM ? others.length : WARM_UP_TURNS);
    await client.close();
  };
  for (const [name, server] of new Map([[DIRECT, rig.upstream], ...peers])) await warm(name, server);
  const rounds: Round[] = [];
  while (rounds.length < count) {
    console.error(`Round ${rounds.length + 1} of ${count}`);
    // A gateway that had met these runs would find them all in its caches.
    const firebreak = rounds.length === 0 ? rig.firebreak : await rig.startFirebreak();
    await warm(FIREBREAK, firebreak);
    rounds.push(await round(traces, new Map([[FIREBREAK, firebreak], ...peers]), direct));
    await firebreak.stop();
  }
  await direct.close();
  return rounds;
}

function reportOf(rounds: readonly Round[]): string {
  const each = (name: string, read: (figures: Figures) => number): number[] =>
    rounds.map(({ servers }) => {
      const figures = servers.get(name);
      return figures ? read(figures) : Number.NaN;
    });
  const cpu = (name: string): number[] => each(name, (figures) => figures.cpuMs);
  const added = (name: string, share: number): number[] => each(name, ({ addedMs }) => quantile(addedMs, share));
  const over = (above: number[], below: number[]): number[] => above.map((value, at) => value / (below[at] ?? 0));
  const rows = [...(rounds[0]?.servers ?? [])].map(([name, { addedMs }]): Cell[] => {
    const ratios = over(cpu(PORTKEY), cpu(name));
    const range = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => ratio.toFixed(2)).join(" to ");
    const [ms, ratio, middle, tail] = [cpu(name), ratios, added(name, 0.5), added(name, 0.99)].map((values) =>
      median(values).toFixed(2),
    );
    return [name, addedMs.length, ms, ratio, range, middle, tail] as Cell[];
  });
  const heads = ["", "turns", "CPU ms a turn", "turns a CPU second / Portkey", "range", "added median ms", "99% ms"];
  const rate = median(over(cpu(PORTKEY), cpu(FIREBREAK)));
  const tail = median(over(added(FIREBREAK, 0.99), added(PORTKEY, 0.5)));
  const targets = table([
    ["Firebreak / Portkey", "ratio", ...TARGET_HEADS],
    ["turns a CPU second", rate.toFixed(2), ...verdict("at least 1", rate >= 1)],
    ["added latency, 99% / its median", tail.toFixed(1), ...verdict(`under ${MOST_TAIL}`, tail < MOST_TAIL)],
  ]);
  const reviews = `A script answered ${sum(rounds.map((each) => each.reviews)) / rounds.length} reviews a round`;
  return [table([heads, ...rows]), reviews, Number.isNaN(rate) ? "No target is judged without Portkey." : targets].join(
    "\n\n",
  );
}

/** Replays recorded runs turn by turn, one request at a time. */
export async function benchTraces(settings: Settings, files: readonly string[]): Promise<string> {
  const { traces } = await readInputs(files, { start: 0 });
  if (traces.length === 0) throw new Error("Name files of traces after --traces.");
  const { peers, missing } = installPeers();
  return withRig(settings, async (rig) => {
    const { origin } = rig.upstream;
    const servers = new Map([[BYTES_ONLY, await rig.start(benchProgram("bytes-proxy.ts", origin))]]);
    for (const { name, programFor } of peers) servers.set(name, await rig.start(programFor(origin)));
    const head = [
      `${traces.length} recorded runs, turn by turn; each proxy with its children ${pinning(settings)}; median of ${settings.rounds} rounds`,
      "Firebreak runs balanced, and is started anew for each round",
      ...peers.map(({ title }) => `${title}, with no guardrails`),
      ...missing,
    ];
    return `${head.join("\n")}\n\n${reportOf(await measureRounds(traces, rig, servers, settings.rounds))}`;
  });
}
