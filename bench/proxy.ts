import { fileURLToPath } from "node:url";
import { type Cell, table } from "../src/lab/table.js";
import { checkGateIsOn, measure, median } from "./load.js";
import { pinSelf, startServer } from "./processes.js";
import { conversations } from "./traffic.js";

const CONNECTIONS = 32;
const SIZES_KB = [4, 100];

interface Flags {
  readonly rounds: number;
  readonly seconds: number;
}

type Origins = Readonly<Record<"direct" | "bytes" | "firebreak", string>>;
type Round = Record<keyof Origins, { perSecond: number; medianMs: number }>;

async function startServers(proxyCore: number | undefined): Promise<Origins> {
  const path = (file: string): string => fileURLToPath(new URL(file, import.meta.url));
  const direct = await startServer((port) => ["--import", "tsx", path("upstream.ts"), port]);
  const bytes = await startServer((port) => ["--import", "tsx", path("bytes-proxy.ts"), port, direct], proxyCore);
  const serve = [path("../dist/cli/main.js"), "serve", "--policy", "balanced", "--upstream", `${direct}/v1`];
  const firebreak = await startServer((port) => [...serve, "--port", port, "--admin-port", "0"], proxyCore);
  return { direct, bytes, firebreak };
}

/** The proxies take turns within a round, so that a change in the machine's load falls on both. */
async function round(origins: Origins, nextBody: () => Buffer, seconds: number): Promise<Round> {
  const of = async (origin: string, busySeconds: number): Promise<Round["direct"]> => ({
    perSecond: (await measure({ origin, nextBody, connections: CONNECTIONS, seconds: busySeconds })).perSecond,
    medianMs: (await measure({ origin, nextBody, connections: 1, seconds: seconds / 4 })).medianMs,
  });
  return {
    direct: await of(origins.direct, seconds / 4),
    bytes: await of(origins.bytes, seconds),
    firebreak: await of(origins.firebreak, seconds),
  };
}

function column(rounds: readonly Round[]): Cell[] {
  const middle = (pick: (round: Round) => number, digits: number): string => median(rounds.map(pick)).toFixed(digits);
  const share = ({ firebreak, bytes }: Round): number => firebreak.perSecond / bytes.perSecond;
  const added = (name: keyof Origins): number => median(rounds.map((at) => at[name].medianMs - at.direct.medianMs));
  const shares = rounds.map(share);
  return [
    middle((at) => at.direct.perSecond, 0),
    middle((at) => at.bytes.perSecond, 0),
    middle((at) => at.firebreak.perSecond, 0),
    `${middle(share, 2)} (${Math.min(...shares).toFixed(2)}-${Math.max(...shares).toFixed(2)})`,
    added("bytes").toFixed(2),
    added("firebreak").toFixed(2),
    (added("firebreak") / added("bytes")).toFixed(1),
  ];
}

const ROW_NAMES = [
  "requests/s, no proxy",
  "requests/s, bytes-only proxy",
  "requests/s, Firebreak",
  "  Firebreak / bytes-only (range)",
  "added median ms, bytes-only proxy",
  "added median ms, Firebreak",
  "  Firebreak / bytes-only",
];

async function measureSize(origins: Origins, kb: number, { rounds, seconds }: Flags): Promise<Cell[]> {
  const nextBody = conversations(kb * 1024);
  await checkGateIsOn(origins.firebreak, nextBody());
  console.error(`${kb} KB: warming up, then ${rounds} rounds`);
  await round(origins, nextBody, seconds * 2);
  const results: Round[] = [];
  while (results.length < rounds) results.push(await round(origins, nextBody, seconds));
  return column(results);
}

/** The proxies get the last of `cores`, and the client and the upstream get the others. */
export async function benchProxy(cores: readonly number[], flags: Flags): Promise<string> {
  const proxyCore = cores.at(-1);
  if (cores.length > 1) pinSelf(cores.slice(0, -1));

  const origins = await startServers(proxyCore);
  const columns: Cell[][] = [];
  for (const kb of SIZES_KB) columns.push(await measureSize(origins, kb, flags));

  const rows = ROW_NAMES.map((name, at) => [name, ...columns.map((cells) => cells[at] ?? "")]);
  return `Proxies ${proxyCore === undefined ? "not pinned (no taskset)" : "pinned to one core"}; policy balanced; median of ${flags.rounds} rounds
Rates at ${CONNECTIONS} connections, latency at one

${table([["conversation", ...SIZES_KB.map((kb) => `${kb} KB`)], ...rows])}`;
}
