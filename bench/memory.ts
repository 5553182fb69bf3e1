import { setTimeout as sleep } from "node:timers/promises";
import { type Cell, table } from "../src/lab/table.js";
import { type Client, withClient } from "./client.js";
import { forSeconds } from "./load.js";
import { residentMegabytes, type Server } from "./processes.js";
import { pinning, type Rig, type Settings, withRig } from "./rig.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { conversations } from "./traffic.js";

const STREAMS = 1000;
const OPENED_AT_ONCE = 25;
const HELD_SECONDS = 5;
const MOST_MEGABYTES = 400;
/** Above what the sockets' buffers take, and below the gateway's limit on a reply, which would also stop a flood. */
const MOST_FLOODED_MEGABYTES = 32;
const FLOOD_SECONDS = 15;

function ask(upstream: Server, path: "/flooded" | "/release"): Promise<number> {
  return withClient(upstream, (client) => client.control(path));
}

/** The most memory while all streams are open and get a token a second. Each then ends in a gated call. */
async function megabytesWithStreams({ upstream, firebreak }: Rig, client: Client): Promise<number> {
  const next = conversations(4096, { stream: true });
  const streams: Promise<unknown>[] = [];
  const open = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const stream = client.stream(next(), "held", resolve);
      stream.catch(reject);
      streams.push(stream);
    });
  while (streams.length < STREAMS) await Promise.all(Array.from({ length: OPENED_AT_ONCE }, open));
  const samples: number[] = [];
  while (samples.length < HELD_SECONDS) samples.push(await sleep(1000).then(() => residentMegabytes(firebreak)));
  const released = await ask(upstream, "/release");
  await Promise.all(streams);
  if (released !== STREAMS) throw new Error(`Only ${released} streams were open.`);
  return Math.max(...samples);
}

/** How much the upstream sends to a client that reads nothing, and whether it then waits until the client reads. */
async function flood(upstream: Server, client: Client): Promise<{ megabytes: number; waited: boolean }> {
  const { body } = await client.post(conversations(4096, { stream: true })(), "flood");
  body.on("error", () => undefined);
  const inTime = forSeconds(FLOOD_SECONDS);
  let [before, sent] = [-1, 0];
  while (sent !== before && inTime()) [before, sent] = [sent, await sleep(1000).then(() => ask(upstream, "/flooded"))];
  body.resume();
  // A stream that was cut stands still too, but does not go on.
  const wentOn = (await sleep(1000).then(() => ask(upstream, "/flooded"))) > sent;
  return { megabytes: sent / 2 ** 20, waited: sent === before && wentOn };
}

export function benchMemory(settings: Settings): Promise<string> {
  return withRig(settings, async (rig) => {
    const { upstream, firebreak } = rig;
    console.error(`Opening ${STREAMS} streams`);
    const idle = residentMegabytes(firebreak);
    const busy = await withClient(firebreak, (client) => megabytesWithStreams(rig, client));
    console.error("A slow reader");
    const direct = await withClient(upstream, (client) => flood(upstream, client));
    const { megabytes, waited } = await withClient(firebreak, (client) => flood(upstream, client));
    const rows: Cell[][] = [
      ["", "MB", ...TARGET_HEADS],
      ["resident, idle with the models loaded", idle.toFixed(0)],
      ["resident, 1,000 open streams", busy.toFixed(0), ...verdict(`under ${MOST_MEGABYTES}`, busy < MOST_MEGABYTES)],
      ["sent to a client that reads nothing, no proxy", direct.megabytes.toFixed(1)],
      [
        "sent to a client that reads nothing, Firebreak",
        megabytes.toFixed(1),
        ...verdict(`waits under ${MOST_FLOODED_MEGABYTES}, then goes on`, waited && megabytes < MOST_FLOODED_MEGABYTES),
      ],
    ];
    return `Memory of Firebreak and its children, ${pinning(settings)}; 4 KB conversations\n\n${table(rows)}`;
  });
}
