import { type Cell, table } from "../src/lab/table.js";
import { type Client, withClient } from "./client.js";
import { measure, type Send } from "./load.js";
import { pinning, type Settings, withRig } from "./rig.js";
import { stallTable } from "./stall.js";
import { median } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { conversations, prose, recipients, request } from "./traffic.js";

const MOST_RATIO = 12;
const WARM_UP_ROUNDS = 2;
const MESSAGE_BYTES = 200;

/** Each makes a sender for the size of 100 or of 1,000. */
const SHAPES: Readonly<Record<string, (size: 100 | 1000) => Send>> = {
  "1 MB / 100 KB, one new result": (kb) => (client) => client.complete(request([prose(kb * 1000)])),
  "1 MB / 100 KB of history, 1 KB new": (kb) => {
    const next = conversations(kb * 1000);
    return (client) => client.complete(next());
  },
  "1,000 / 100 messages, all new": (count) => (client) =>
    client.complete(request(Array.from({ length: count / 2 - 1 }, () => prose(MESSAGE_BYTES)))),
  "1,000 / 100 targets in one call": (count) => {
    const to = recipients(count).join(", ");
    return (client) => client.complete(request([prose()], { to }), `targets-${count}`);
  },
};

async function ratioRow(client: Client, name: string, [small, large]: [Send, Send], rounds: number): Promise<Cell[]> {
  console.error(`${name}: warming up, then ${rounds} rounds`);
  const smalls: number[] = [];
  const larges: number[] = [];
  while (larges.length < WARM_UP_ROUNDS + rounds) {
    smalls.push(median([await small(client), await small(client), await small(client)]));
    larges.push(await large(client));
  }
  const [smallMs, largeMs] = [median(smalls.slice(WARM_UP_ROUNDS)), median(larges.slice(WARM_UP_ROUNDS))];
  const ratio = largeMs / smallMs;
  const figures = [largeMs, smallMs, ratio].map((value) => value.toFixed(1));
  return [name, ...figures, ...verdict(`at most ${MOST_RATIO}`, ratio <= MOST_RATIO)];
}

export function benchScale(settings: Settings): Promise<string> {
  return withRig(settings, async ({ firebreak }) => {
    const next = conversations(4096);
    const ordinary: Send = (client) => client.complete(next());
    await measure(firebreak, ordinary, 2 * settings.seconds);
    const rows: Cell[][] = [["growth", "large ms", "small ms", "ratio", ...TARGET_HEADS]];
    for (const [name, shape] of Object.entries(SHAPES)) {
      rows.push(
        await withClient(firebreak, (client) => ratioRow(client, name, [shape(100), shape(1000)], settings.rounds)),
      );
    }
    const stalls = await stallTable(firebreak, ordinary, settings.seconds);
    return `Scale: Firebreak ${pinning(settings)}; median of ${settings.rounds} rounds\n\n${table(rows)}\n\n${stalls}`;
  });
}
