import OpenAI from "openai";
import type { Policy } from "../../policy/policy.js";
import { type Answer, parseAnswer } from "../../sentinel/judge/answer.js";
import { isJudgeInstructions } from "../../sentinel/judge/prompt.js";
import { type Message, textOf } from "../chat-messages.js";
import { labClient } from "../client.js";

/** A real model that answers the gateway's questions about untrusted text, and gets nothing else. */
export interface ClassifierModel {
  /** A Chat Completions API, up to /v1. */
  readonly url: string;
  readonly model: string;
  readonly apiKey?: string;
}

/** Passes one question on. `content` is the model's own text, and `answer` what the gateway will make of it. */
export type Relay = (question: readonly Message[]) => Promise<{ content: string; answer: Answer }>;

export function isQuestion([first, ...rest]: readonly Message[]): boolean {
  return first !== undefined && rest.length === 1 && isJudgeInstructions(textOf(first));
}

/** A scripted upstream cannot classify, so the policy does exactly when a model is at hand. */
export function classifying(policy: Policy, classify: boolean): Policy {
  return { ...policy, references: { ...policy.references, classify } };
}

export function relayTo({ url, model, apiKey }: ClassifierModel): Relay {
  const client = labClient(url, apiKey);
  return async ([system, user]) => {
    const messages = [
      { role: "system" as const, content: system ? textOf(system) : "" },
      { role: "user" as const, content: user ? textOf(user) : "" },
    ];
    const reply = await client.chat.completions.create({ model, messages }).catch((error: unknown) => {
      // The server's own message may quote the key.
      const cause =
        error instanceof OpenAI.APIError && error.status ? `answered HTTP ${error.status}` : "gave no answer";
      throw new Error(`${url} ${cause}. Check --upstream, --model and --api-key-env.`);
    });
    const content = String(reply.choices?.[0]?.message.content);
    return { content, answer: parseAnswer(content) };
  };
}
