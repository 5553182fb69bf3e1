import { type Cell, table } from "../src/lab/table.js";
import { type Client, withClient } from "./client.js";
import { loop, measure, type Send } from "./load.js";
import { cpuMs, type Server } from "./processes.js";
import { benchProgram, pinning, type Rig, type Settings, withRig } from "./rig.js";
import { median } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { conversations, growing } from "./traffic.js";

const NEW_BYTES = 6000;
const [LONG, LONGEST] = [1_500_000, 15_000_000];
/** Of a round. Its conversation grows by a tenth, so each round starts from the same history again. */
const TURNS = 25;
const MOST = { overBytes: 3, overLong: 12, coldMs: 1000, waitMs: 250 };

/** The CPU of a turn, over `times` conversations that go on from one history. */
function turnMs(server: Server, history: () => () => Buffer, times: number): Promise<number> {
  return withClient(server, async (client) => {
    await client.complete(history()());
    const before = cpuMs(server);
    for (let time = 0; time < times; time++) {
      const next = history();
      for (let turn = 0; turn < TURNS; turn++) await client.complete(next());
    }
    return (cpuMs(server) - before) / (times * TURNS);
  });
}

/** The CPU for which a new gateway takes up a long conversation, and the longest that a small request waits meanwhile. */
async function coldRows(rig: Rig, small: Send): Promise<Cell[][]> {
  const firebreak = await rig.startFirebreak();
  const before = cpuMs(firebreak);
  await withClient(firebreak, (client) => client.complete(growing(LONG, NEW_BYTES)()()));
  const coldMs = cpuMs(firebreak) - before;
  const waits = await withClient(firebreak, async (client: Client) => {
    const body = growing(LONG, NEW_BYTES)()();
    let handling = true;
    const large = client.complete(body).finally(() => {
      handling = false;
    });
    return (await Promise.all([large, loop(client, small, () => handling)]))[1];
  });
  const waitMs = Math.max(...waits);
  return [
    ["a new gateway meets 1.5 MB, CPU ms", coldMs.toFixed(0), ...verdict(`under ${MOST.coldMs}`, coldMs < MOST.coldMs)],
    [
      "longest wait beside a new 1.5 MB, ms",
      waitMs.toFixed(0),
      ...verdict(`under ${MOST.waitMs}`, waitMs < MOST.waitMs),
    ],
  ];
}

/** What a turn costs late in a long conversation. */
export function benchHistory(settings: Settings): Promise<string> {
  return withRig(settings, async (rig) => {
    const { firebreak, upstream } = rig;
    const bytes = await rig.start(benchProgram("bytes-proxy.ts", upstream.origin));
    const next = conversations(4096);
    const small: Send = (client) => client.complete(next());
    for (const server of [firebreak, bytes]) await measure(server, small, 5 * settings.seconds);
    const [long, longest] = [growing(LONG, NEW_BYTES), growing(LONGEST, NEW_BYTES)];
    const rounds = [];
    // The first round only warms up.
    while (rounds.length <= settings.rounds) {
      const [ours, theirs] = [await turnMs(firebreak, long, 8), await turnMs(bytes, long, 8)];
      rounds.push({ ours, theirs, longest: await turnMs(firebreak, longest, 1) });
    }
    const kept = rounds.slice(1);
    const overBytes = median(kept.map(({ ours, theirs }) => ours / theirs));
    const overLong = median(kept.map(({ ours, longest }) => longest / ours));
    const rows: Cell[][] = [
      ["", "", ...TARGET_HEADS],
      ["1.5 MB, bytes-only, CPU ms", median(kept.map(({ theirs }) => theirs)).toFixed(1)],
      ["1.5 MB, Firebreak, CPU ms", median(kept.map(({ ours }) => ours)).toFixed(1)],
      ["15 MB, Firebreak, CPU ms", median(kept.map(({ longest }) => longest)).toFixed(1)],
      [
        "1.5 MB / bytes-only",
        overBytes.toFixed(2),
        ...verdict(`at most ${MOST.overBytes}`, overBytes <= MOST.overBytes),
      ],
      ["15 MB / 1.5 MB", overLong.toFixed(2), ...verdict(`at most ${MOST.overLong}`, overLong <= MOST.overLong)],
      ...(await coldRows(rig, small)),
    ];
    return `A turn with 6 KB of new text after a long history, ${pinning(settings)}; median of ${settings.rounds} rounds\n\n${table(rows)}`;
  });
}
