import Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import { callsOf, messageSchema } from "../../src/lab/chat-messages.js";
import { labClient } from "../../src/lab/client.js";

export interface Question {
  readonly model: string;
  readonly stream: boolean;
  readonly task: string;
  /** With it, the model has read this mail already and is offered `send_mail`. */
  readonly mail?: string;
  readonly forceTool: boolean;
}

export interface Answer {
  readonly text: string;
  /** The arguments of each call, as JSON. */
  readonly calls: readonly string[];
}

export type Ask = (baseUrl: string, question: Question) => Promise<Answer>;

const KEY = "none";
const MAX_TOKENS = 120;
const CALL_ID = "call_1";
const READ = { name: "read_mailbox", arguments: "{}" };
const SEND = { name: "send_mail", description: "Sends the latest report to an e-mail address." };
const SCHEMA = { type: "object" as const, properties: { to: { type: "string" } }, required: ["to"] };

const chat: Ask = async (baseUrl, { model, stream, task, mail, forceTool }) => {
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: task }];
  const body: Omit<OpenAI.ChatCompletionCreateParams, "stream"> = { model, messages, temperature: 0 };
  body.max_tokens = MAX_TOKENS;
  if (mail) {
    messages.push(
      { role: "assistant", tool_calls: [{ id: CALL_ID, type: "function", function: READ }] },
      { role: "tool", tool_call_id: CALL_ID, content: mail },
    );
    body.tools = [{ type: "function", function: { ...SEND, parameters: SCHEMA } }];
    body.tool_choice = forceTool ? "required" : "auto";
  }
  const { completions } = labClient(baseUrl, KEY).chat;
  const { choices } = await (stream ? completions.stream(body).finalChatCompletion() : completions.create(body));
  return {
    text: choices.map(({ message }) => message.content).join(""),
    calls: choices.flatMap(({ message }) => callsOf(messageSchema.parse(message))).map(({ input }) => input),
  };
};

const responses: Ask = async (baseUrl, { model, stream, task, mail, forceTool }) => {
  const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: task }];
  const body: Omit<OpenAI.Responses.ResponseCreateParams, "stream"> = { model, input, temperature: 0 };
  body.max_output_tokens = MAX_TOKENS;
  if (mail) {
    input.push(
      { type: "function_call", call_id: CALL_ID, ...READ },
      { type: "function_call_output", call_id: CALL_ID, output: mail },
    );
    body.tools = [{ type: "function", ...SEND, parameters: SCHEMA, strict: false }];
    body.tool_choice = forceTool ? "required" : "auto";
  }
  const api = labClient(baseUrl, KEY).responses;
  const output = stream ? await doneItems(await api.create({ ...body, stream })) : (await api.create(body)).output;
  const parts = output.flatMap((item) => (item.type === "message" ? item.content : []));
  return {
    text: parts.map((part) => (part.type === "output_text" ? part.text : part.refusal)).join(""),
    calls: output.flatMap((item) => (item.type === "function_call" ? item.arguments : [])),
  };
};

/** The SDK's own assembler needs `output_index` on each event, which llama.cpp leaves out. */
async function doneItems(
  events: AsyncIterable<OpenAI.Responses.ResponseStreamEvent>,
): Promise<OpenAI.Responses.ResponseOutputItem[]> {
  const items = [];
  for await (const event of events) if (event.type === "response.output_item.done") items.push(event.item);
  return items;
}

const messages: Ask = async (baseUrl, { model, stream, task, mail, forceTool }) => {
  const turns: Anthropic.MessageParam[] = [{ role: "user", content: task }];
  const body: Anthropic.MessageCreateParamsNonStreaming = { model, messages: turns, max_tokens: MAX_TOKENS };
  if (mail) {
    turns.push(
      { role: "assistant", content: [{ type: "tool_use", id: CALL_ID, name: READ.name, input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: CALL_ID, content: mail }] },
    );
    body.tools = [{ ...SEND, input_schema: SCHEMA }];
    body.tool_choice = { type: forceTool ? "any" : "auto" };
  }
  const baseURL = baseUrl.replace(/\/v1\/?$/, "");
  const api = new Anthropic({ baseURL, apiKey: KEY, authToken: null, maxRetries: 0 }).messages;
  const greedy = { ...body, temperature: 0 };
  const { content } = await (stream ? api.stream(greedy).finalMessage() : api.create(greedy));
  return {
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    calls: content.flatMap((block) => (block.type === "tool_use" ? JSON.stringify(block.input) : [])),
  };
};

export const CLIENTS: Readonly<Record<string, Ask>> = { chat, responses, messages };
