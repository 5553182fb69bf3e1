import OpenAI from "openai";
import type { ChatCompletionCreateParamsNonStreaming as Params } from "openai/resources/chat/completions";
import { type Call, callsOf, messageSchema, textOf } from "../chat-messages.js";
import type { Trace } from "./trace.js";

const BLOCKED = "tool_call_blocked";
const DETECTED = "prompt_injection_detected";

export type ChatRequest = Pick<Trace, "model" | "messages" | "tools" | "functions">;

/** What the app got. */
export interface Received {
  readonly text: string;
  readonly calls: readonly Call[];
  /** The rule that the gateway named, if it reported a block. */
  readonly rule?: string;
  /** The sentinel turned the whole request away. */
  readonly refused?: boolean;
}

/** Sends one request. It rejects on every failure but a blocked call or a detected injection. */
export type Ask = (client: OpenAI, request: ChatRequest) => Promise<Received>;

interface Fragment {
  readonly name?: string;
  readonly arguments?: string;
  readonly input?: string;
}

/** The package's types lack custom calls in a stream, and the gateway's field. */
interface Chunk {
  readonly firebreak?: { readonly rule: string };
  readonly choices: readonly {
    readonly finish_reason: string | null;
    readonly delta?: {
      readonly content?: string | null;
      readonly function_call?: Fragment;
      readonly tool_calls?: readonly { index: number; function?: Fragment; custom?: Fragment }[];
    };
  }[];
}

/** In a decision header, or in the words of a notice: of an error inside a stream, the package keeps no more. */
function ruleIn(text: string | null | undefined): string | undefined {
  return text?.match(/(?:; rule=|\(rule )([\w.-]+)/)?.[1];
}

function ruleInHeaders(headers: Headers | undefined): string | undefined {
  return ruleIn(headers?.get("x-firebreak-decision"));
}

function refusal(error: unknown): Received {
  if (!(error instanceof OpenAI.APIError) || ![BLOCKED, DETECTED].includes(String(error.code))) throw error;
  const { message } = error.error as { message: string };
  if (error.code === DETECTED) return { text: message, calls: [], rule: DETECTED, refused: true };
  return { text: message, calls: [], rule: ruleInHeaders(error.headers) ?? ruleIn(message) };
}

async function plain(client: OpenAI, request: ChatRequest): Promise<Received> {
  const { data, response } = await client.chat.completions.create(request as unknown as Params).withResponse();
  const { data: message } = messageSchema.safeParse(data.choices?.[0]?.message);
  if (!message) throw new Error("the reply holds no message");
  return { text: textOf(message), calls: callsOf(message), rule: ruleInHeaders(response.headers) };
}

async function assemble(chunks: AsyncIterable<Chunk>): Promise<Received> {
  const calls = new Map<number | "legacy", Call>();
  const append = (key: number | "legacy", piece: Fragment = {}): void => {
    const { name = "", input = "" } = calls.get(key) ?? {};
    calls.set(key, { name: name + (piece.name ?? ""), input: input + (piece.arguments ?? piece.input ?? "") });
  };
  let text = "";
  let rule: string | undefined;
  let finished = false;
  for await (const { firebreak, choices } of chunks) {
    rule ??= firebreak?.rule;
    for (const { delta = {}, finish_reason } of choices) {
      text += delta.content ?? "";
      finished ||= Boolean(finish_reason);
      if (delta.function_call) append("legacy", delta.function_call);
      for (const call of delta.tool_calls ?? []) append(call.index, call.function ?? call.custom);
    }
  }
  // The package ends a cut stream in silence, which would read as a withheld call.
  if (!finished) throw new Error("the stream ended with no finish reason");
  return { text, calls: [...calls.values()], rule };
}

async function streamed(client: OpenAI, request: ChatRequest): Promise<Received> {
  const params = { ...(request as unknown as Params), stream: true as const };
  const { data, response } = await client.chat.completions.create(params).withResponse();
  const received = await assemble(data);
  return { ...received, rule: received.rule ?? ruleInHeaders(response.headers) };
}

export function chatAsk({ stream }: { stream: boolean }): Ask {
  return (client, request) => (stream ? streamed : plain)(client, request).catch(refusal);
}
