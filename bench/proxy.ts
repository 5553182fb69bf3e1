import { checkDefencesAreOn } from "./controls.js";
import { measure, type Send } from "./load.js";
import { mails } from "./mails.js";
import { installPeers } from "./peers.js";
import type { Server } from "./processes.js";
import {
  BYTES_ONLY,
  type Case,
  DIRECT,
  FIREBREAK,
  type Figures,
  PORTKEY,
  type Round,
  reportOf,
} from "./proxy-report.js";
import { benchProgram, pinning, type Rig, type Settings, withRig } from "./rig.js";
import { conversations } from "./traffic.js";

const CONNECTIONS = 32;
/** On one core, Node 20 takes about this many seconds of load to finish compiling a proxy. */
const WARM_UP_ROUNDS = 20;
/** Of the time that a rate is measured for, what each latency gets. */
const LATENCY_SHARE = 0.2;
const MAIL_NOTE = `The mail is model-written and model-labelled benign, from datasets/sentinel/held-out/mail.txt, with a new number
in each sentence. It asks for things, so the strong model reads much of it.`;

type Servers = ReadonlyMap<string, Server>;

interface Traffic {
  readonly whole: Send;
  readonly streamed: Send;
}

function trafficOf({ kb, fresh }: Case): Traffic {
  const whole = conversations(kb * 1024, { fresh });
  const streamed = conversations(kb * 1024, { fresh, stream: true });
  return { whole: (client) => client.complete(whole()), streamed: (client) => client.stream(streamed()) };
}

async function figuresOf(name: string, server: Server, traffic: Traffic, seconds: number): Promise<Figures> {
  const short = seconds * LATENCY_SHARE;
  const { perSecond } = await measure(server, traffic.whole, name === DIRECT ? short : seconds, CONNECTIONS);
  const { medianMs } = await measure(server, traffic.whole, short);
  // Portkey's streams fail on Node 20.
  const firstTokenMs = name === PORTKEY ? Number.NaN : (await measure(server, traffic.streamed, short)).medianMs;
  return { perSecond, medianMs, firstTokenMs };
}

/** The proxies take turns within a round, so that a change in the machine's load falls on all. */
async function round(servers: Servers, traffic: Traffic, seconds: number): Promise<Round> {
  const figures = new Map<string, Figures>();
  for (const [name, server] of servers) figures.set(name, await figuresOf(name, server, traffic, seconds));
  return figures;
}

async function measureCase(servers: Servers, which: Case, { rounds, seconds }: Settings): Promise<string> {
  console.error(`${which.name}: warming up, then ${rounds} rounds`);
  const traffic = trafficOf(which);
  await round(servers, traffic, seconds * which.warmUp);
  const results: Round[] = [];
  while (results.length < rounds) results.push(await round(servers, traffic, seconds));
  return reportOf(which, results);
}

async function measureCases({ firebreak }: Rig, servers: Servers, settings: Settings): Promise<string[]> {
  const few = new Map([...servers].filter(([name]) => [DIRECT, FIREBREAK, PORTKEY].includes(name)));
  const small = { name: "4 KB", kb: 4, times: 3, warmUp: WARM_UP_ROUNDS };
  const reports = [
    await measureCase(servers, small, settings),
    await measureCase(servers, { name: "100 KB", kb: 100, times: 4, warmUp: 3 }, settings),
    await measureCase(few, { ...small, name: "4 KB, varied mail", fresh: mails(), warmUp: 3 }, settings),
  ];
  await checkDefencesAreOn(firebreak);
  return reports;
}

export async function benchProxy(settings: Settings): Promise<string> {
  const { peers, missing } = installPeers();
  return withRig(settings, async (rig) => {
    const { upstream, firebreak, start } = rig;
    const bytes = await start(benchProgram("bytes-proxy.ts", upstream.origin));
    // What the last peer does after its replies falls on the next round's direct requests, which use other cores.
    const servers = new Map([
      [DIRECT, upstream],
      [BYTES_ONLY, bytes],
      [FIREBREAK, firebreak],
    ]);
    for (const { name, programFor } of peers) servers.set(name, await start(programFor(upstream.origin)));
    const head = [
      `Proxies, each ${pinning(settings)}; median of ${settings.rounds} rounds; rates at ${CONNECTIONS} connections, latency at one`,
      "Firebreak runs balanced. Each request has 1 KB of new sentences in a tool result, and each reply a gated call",
      ...peers.map(({ title }) => `${title}, with no guardrails`),
      ...missing,
    ];
    return [head.join("\n"), ...(await measureCases(rig, servers, settings)), MAIL_NOTE].join("\n\n");
  });
}
