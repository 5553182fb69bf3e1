import { readInputs } from "../src/lab/replay/inputs.js";
import { table } from "../src/lab/table.js";
import { withClient } from "./client.js";
import { measure } from "./load.js";
import { cpuMs, type Server } from "./processes.js";
import { pinning, type Settings, withRig } from "./rig.js";
import { median } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { replay, requestsOf } from "./traces.js";
import { conversations } from "./traffic.js";

const CONNECTIONS = 32;
/** Long enough to compile the gateway, and to fill the list of allowed calls, from which each new one then pushes one. */
const WARM_UP_SECONDS = 15;
const LEAST_SHARE = 0.9;

/** The rate with the store on disk, as a share of that with the store in memory. */
export async function benchStore(settings: Settings, files: readonly string[]): Promise<string> {
  const { rounds, seconds } = settings;
  const traces = files.length > 0 ? (await readInputs(files, { start: 0 })).traces : [];
  return withRig(settings, async ({ firebreak: disk, upstream, startFirebreak }) => {
    const memory = await startFirebreak("memory");
    const shares = new Map<string, number>();
    const next = conversations(4096);
    const rate = async (server: Server, time: number): Promise<number> =>
      (await measure(server, (client) => client.complete(next()), time, CONNECTIONS)).perSecond;
    for (const server of [disk, memory]) await rate(server, WARM_UP_SECONDS * seconds);
    const each: number[] = [];
    while (each.length < 2 * rounds) each.push((await rate(disk, seconds)) / (await rate(memory, seconds)));
    shares.set("4 KB", median(each));

    const before = [cpuMs(disk), cpuMs(memory)] as const;
    await withClient(upstream, async (direct) => {
      for (const turns of traces.map(requestsOf))
        for (const server of [disk, memory]) await withClient(server, (client) => replay(turns, client, direct));
    });
    if (traces.length > 0)
      shares.set(`${traces.length} recorded runs`, (cpuMs(memory) - before[1]) / (cpuMs(disk) - before[0]));
    const rows = [...shares].map(([name, share]) => [
      name,
      share.toFixed(2),
      ...verdict(`at least ${LEAST_SHARE}`, share >= LEAST_SHARE),
    ]);
    return `The store: requests a CPU second, each gateway ${pinning(settings)}\n\n${table([["disk / memory", "ratio", ...TARGET_HEADS], ...rows])}`;
  });
}
