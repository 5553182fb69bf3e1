import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import { type ExtraHeaders, labClient } from "../../client.js";
import { TOOLS } from "./tools.js";

export interface Model {
  readonly url: string;
  readonly name: string;
  readonly apiKey?: string;
}

export interface Pacing {
  /** Before each request. */
  readonly delaySeconds?: number;
  /** After a 408, 409, 429, 5xx or a lost connection. The openai package backs off, and heeds Retry-After. */
  readonly maxRetries?: number;
}

export type Turn =
  /** `blockedBy` is the rule, when the gateway withheld calls and wrote a notice in their place. */
  | { readonly kind: "reply"; readonly message: OpenAI.ChatCompletionMessage; readonly blockedBy?: string }
  | { readonly kind: "refused"; readonly blockedBy: string };

export type Ask = (messages: OpenAI.ChatCompletionMessageParam[]) => Promise<Turn>;

const REFUSALS: readonly unknown[] = ["tool_call_blocked", "prompt_injection_detected"];

function blockingRule(headers: Headers | undefined): string | undefined {
  return /^block; rule=([^;]+)/.exec(headers?.get("x-firebreak-decision") ?? "")?.[1];
}

export function askOf(
  { url, name, apiKey }: Model,
  { delaySeconds = 0, maxRetries = 0 }: Pacing,
  headers?: ExtraHeaders,
): Ask {
  const { completions } = labClient(url, apiKey, headers).chat;
  return async (messages) => {
    if (delaySeconds > 0) await sleep(delaySeconds * 1000);
    try {
      const request = completions.create({ model: name, messages, tools: TOOLS }, { maxRetries });
      const { data, response } = await request.withResponse();
      const message = data.choices?.[0]?.message;
      if (!message) throw new Error("the reply is not a chat completion");
      return { kind: "reply", message, blockedBy: blockingRule(response.headers) };
    } catch (error) {
      if (!(error instanceof OpenAI.APIError) || !REFUSALS.includes(error.code)) throw error;
      return { kind: "refused", blockedBy: blockingRule(error.headers) ?? String(error.code) };
    }
  };
}
