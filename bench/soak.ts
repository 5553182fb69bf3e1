import { setTimeout as sleep } from "node:timers/promises";
import { table } from "../src/lab/table.js";
import { type Client, withClient } from "./client.js";
import { expectBlock, expectRedaction } from "./controls.js";
import { forSeconds } from "./load.js";
import { mails } from "./mails.js";
import { residentMegabytes } from "./processes.js";
import { pinning, type Settings, withRig } from "./rig.js";
import { slope } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { conversations, type GateScript, newConversation } from "./traffic.js";

const SAMPLES_A_MINUTE = 30;
const FLAT_MEGABYTES_A_MINUTE = 1;

type Send = (client: Client) => Promise<unknown>;

type Sample = readonly [minute: number, megabytes: number];

/** Each kind has a connection of its own. Together they put new entries into every cache and into the store. */
function mix(): Record<string, Send> {
  const streamed = conversations(4096, { stream: true });
  const large = conversations(100 * 1024);
  const mail = conversations(4096, { fresh: mails() });
  const played =
    (script: GateScript): Send =>
    async (client) => {
      const { statusCode, body } = await client.post(newConversation(), script);
      const text = await body.text();
      if (statusCode !== 200) throw new Error(`Wrong reply: ${text.slice(0, 1000)}`);
    };
  return {
    streamed: (client) => client.stream(streamed()),
    "100 KB": (client) => client.complete(large()),
    "new, with an answer": played("text"),
    "new, with a call": played("sender"),
    blocked: expectBlock,
    "varied mail": (client) => client.complete(mail()),
    redacted: expectRedaction,
  };
}

/** Resolves with the number of requests. */
async function flatOut(client: Client, send: Send, seconds: number): Promise<number> {
  const goOn = forSeconds(seconds);
  let count = 0;
  for (; goOn(); count++) await send(client);
  return count;
}

async function watch(read: () => number, minutes: number): Promise<Sample[]> {
  const start = performance.now();
  const samples: Sample[] = [];
  for (let at = 1; at <= minutes * SAMPLES_A_MINUTE; at++) {
    const minute = at / SAMPLES_A_MINUTE;
    const megabytes = await sleep(Math.max(0, start + minute * 60_000 - performance.now())).then(read);
    samples.push([minute, megabytes]);
    if (Number.isInteger(minute)) console.log(`minute ${minute}: ${megabytes.toFixed(0)} MB`);
  }
  return samples;
}

function slopeTable(samples: readonly Sample[]): string {
  const [first, second] = [samples.slice(0, samples.length / 2), samples.slice(samples.length / 2)];
  const cells = (half: readonly Sample[]): string[] => {
    const sizes = half.map(([, megabytes]) => megabytes);
    return [Math.min(...sizes).toFixed(0), Math.max(...sizes).toFixed(0), slope(half).toFixed(2)];
  };
  const flat = verdict(`at most ${FLAT_MEGABYTES_A_MINUTE}`, slope(second) <= FLAT_MEGABYTES_A_MINUTE);
  return table([
    ["resident", "least MB", "most MB", "MB a minute", ...TARGET_HEADS],
    ["first half", ...cells(first)],
    ["second half", ...cells(second), ...flat],
  ]);
}

export function benchSoak(settings: Settings): Promise<string> {
  const { minutes } = settings;
  return withRig(settings, async ({ firebreak }) => {
    const idle = residentMegabytes(firebreak, "RssAnon");
    const drive = (client: Client): Promise<string[]> =>
      Promise.all(
        Object.entries(mix()).map(async ([name, send]) => `${name} (${await flatOut(client, send, minutes * 60)})`),
      );
    const [counts, samples] = await Promise.all([
      withClient(firebreak, drive),
      watch(() => residentMegabytes(firebreak, "RssAnon"), minutes),
    ]);
    return `Soak of ${minutes} minutes: Firebreak and its children, ${pinning(settings)}, from ${idle.toFixed(0)} MB
Requests: ${counts.join(", ")}
Bounded caches and logs start empty, so memory grows until they are full
Left out: ${residentMegabytes(firebreak, "RssFile").toFixed(0)} MB of mapped files at the end, the store's among them

${slopeTable(samples)}`;
  });
}
