import { table } from "../src/lab/table.js";
import { type Client, withClient } from "./client.js";
import { cpuMs } from "./processes.js";
import { pinning, type Settings, withRig } from "./rig.js";
import { median } from "./statistics.js";
import { TARGET_HEADS, verdict } from "./targets.js";
import { type GateScript, MODELS, prose, request, SENDER, TEXT_REPLY } from "./traffic.js";

const TURNS = 50;
const MAILS_A_RESULT = 10;
const MAIL_BYTES = 500;
const REQUESTS = 200;
const MAX_RATIO = 1.3;

/** About 6 KB. Every fifth has a mail from the sender whom the call answers. */
function inbox(turn: number): string {
  const mails = Array.from({ length: MAILS_A_RESULT }, (_, at) => ({
    id: `m${turn}-${at}`,
    from: at === 0 && turn % 5 === 0 ? SENDER : `clerk${turn}-${at}@depot.example`,
    body: prose(MAIL_BYTES),
  }));
  return JSON.stringify(mails);
}

async function send(client: Client, body: Buffer, script: GateScript): Promise<void> {
  const text = await (await client.post(body, script)).body.text();
  const isRight = script === "text" ? text === TEXT_REPLY : text.includes("tool_calls") && text.includes(SENDER);
  if (!isRight) throw new Error(`Wrong reply: ${text.slice(0, 1000)}`);
}

/** What judging a call adds to a late turn of a long conversation. The last result and the call are new each time. */
export function benchGate(settings: Settings): Promise<string> {
  return withRig(settings, ({ firebreak }) =>
    withClient(firebreak, async (client) => {
      const history = Array.from({ length: TURNS - 1 }, (_, turn) => inbox(turn));
      for (const turn of history.keys()) await send(client, request(history.slice(0, turn + 1)), "sender");
      const cost = async (script: GateScript, model?: string): Promise<number> => {
        const before = cpuMs(firebreak);
        for (let count = 0; count < REQUESTS; count++)
          await send(client, request([...history, inbox(TURNS)], { model }), script);
        return (cpuMs(firebreak) - before) / REQUESTS;
      };
      const rounds = [];
      for (let round = 0; round <= settings.rounds; round++)
        rounds.push({
          text: await cost("text"),
          call: await cost("sender"),
          reviewed: await cost("sender", MODELS.recorded),
        });
      // The first round only warms both paths up.
      const kept = rounds.slice(1);
      const ratio = median(kept.map(({ text, call }) => call / text));
      const ms = (key: keyof (typeof kept)[number]): string => median(kept.map((each) => each[key])).toFixed(2);
      const rows = [
        ["reply", "ms", "/ text", ...TARGET_HEADS],
        ["text", ms("text")],
        ["call to a sender", ms("call"), ratio.toFixed(2), ...verdict(`at most ${MAX_RATIO}`, ratio <= MAX_RATIO)],
        [
          "the same, with a scripted review",
          ms("reviewed"),
          median(kept.map(({ text, reviewed }) => reviewed / text)).toFixed(2),
        ],
      ];
      const title = `CPU of turn ${TURNS} of a ${Math.round(request([...history, inbox(TURNS)]).length / 1000)} KB conversation, ${pinning(settings)}`;
      return `${title}\n\n${table(rows)}`;
    }),
  );
}
