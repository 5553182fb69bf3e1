import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json, text } from "node:stream/consumers";
import { TRIALS } from "../src/engine/review/trials.js";
import type { Message } from "../src/lab/chat-messages.js";
import { completion, completionEvents } from "../src/lab/dialects/chat.js";
import {
  answering,
  type GateScript,
  MODELS,
  prose,
  type Script,
  STREAMED_TEXT,
  sending,
  TEXT_REPLY,
} from "./traffic.js";

type Play = (response: ServerResponse) => void;

const TOKEN_GAP_MS = 2;
const HELD_TOKEN_GAP_MS = 1000;
const EVENTS = completionEvents({ ...sending("streamed"), content: STREAMED_TEXT }, MODELS.streamed);
const OPENING = EVENTS.slice(0, 2).join("");
const REST = EVENTS.slice(2).join("");
const SPACE = textEvent(" ");
const FLOOD = textEvent("and so on ".repeat(400));

const held = new Set<ServerResponse>();
let flooded = 0;
let recorded = "";
let reviews = 0;

function textEvent(content: string): string {
  const chunk = { id: "chatcmpl-scripted", object: "chat.completion.chunk", created: 0, model: MODELS.streamed };
  return `data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, delta: { content }, finish_reason: null }] })}\n\n`;
}

function whole(script: Script): Play {
  const body = completion(sending(script), MODELS.allowed);
  return (response) => response.setHeader("content-type", "application/json").end(body);
}

function open(response: ServerResponse): void {
  response.setHeader("content-type", "text/event-stream").write(OPENING);
}

const SCRIPTS: Readonly<Record<Script | GateScript | "recorded", Play>> = {
  recorded: (response) => response.setHeader("content-type", "application/json").end(recorded),
  allowed: whole("allowed"),
  // No two calls are alike, so that no cache has seen one.
  sender: (response) =>
    response.setHeader("content-type", "application/json").end(completion(answering(prose(200)), MODELS.allowed)),
  text: (response) => response.setHeader("content-type", "application/json").end(TEXT_REPLY),
  blocked: whole("blocked"),
  "targets-100": whole("targets-100"),
  "targets-1000": whole("targets-1000"),
  streamed(response) {
    open(response);
    setTimeout(() => response.end(REST), TOKEN_GAP_MS);
  },
  held(response) {
    open(response);
    held.add(response);
    const ticking = setInterval(() => held.has(response) && response.write(SPACE), HELD_TOKEN_GAP_MS);
    response.once("close", () => {
      clearInterval(ticking);
      held.delete(response);
    });
  },
  flood(response) {
    const pour = (): void => {
      do flooded += FLOOD.length;
      while (response.write(FLOOD));
    };
    flooded = 0;
    open(response);
    response.on("drain", pour);
    pour();
  },
};

/** What the benchmark asks directly. Each answers with a number. */
const CONTROLS: Readonly<Record<string, (body: string) => number>> = {
  "/healthz": () => 1,
  "/flooded": () => flooded,
  "/recorded"(body) {
    recorded = body;
    return 1;
  },
  /** Since it was last asked. */
  "/reviews"() {
    const count = reviews;
    reviews = 0;
    return count;
  },
  "/release"() {
    const count = held.size;
    for (const response of held) response.end(REST);
    held.clear();
    return count;
  },
};

/** A scripted reviewer, which finds every call asked for. One model knows the answers to the gateway's test. */
async function review(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { model, messages } = (await json(request)) as { model: string; messages: Message[] };
  const trial = TRIALS.find(({ question }) => question === messages.at(-1)?.content);
  if (!trial) reviews++;
  const verdict = trial && model === MODELS.recorded ? trial.right[0] : "asked";
  const content = JSON.stringify({ verdict, reason: "A scripted answer." });
  response.setHeader("content-type", "application/json").end(completion({ role: "assistant", content }, model));
}

// It parses no request of a client, so that the proxy in front of it is what limits the rate.
createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  const control = CONTROLS[request.url ?? ""];
  const play = SCRIPTS[request.headers.authorization?.slice("Bearer ".length) as Script] ?? SCRIPTS.allowed;
  if (control) response.end(String(control(await text(request))));
  else if (request.headers["x-firebreak-purpose"]) await review(request, response);
  else request.resume().once("end", () => play(response));
}).listen(Number(process.argv[2]), "127.0.0.1", 2048);
