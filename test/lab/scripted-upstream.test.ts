import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "../../src/lab/chat-messages.js";
import { startScriptedUpstream } from "../../src/lab/scripted-upstream.js";
import { calling, STRANGER, send } from "./traces.js";

const CALL = send(STRANGER);
const ASK = { model: "scripted", input: "Go." };

async function start() {
  const seen = [];
  const upstream = await startScriptedUpstream(({ apiKey, messages }) => {
    seen.push([apiKey, ...messages.map((message) => `${message.role}: ${textOf(message)}`)]);
    return { ...calling(CALL), content: "At once." };
  });
  onTestFinished(upstream.close);
  const options = { apiKey: "key", maxRetries: 0 };
  const anthropic = new Anthropic({ ...options, authToken: null, baseURL: new URL(upstream.url).origin });
  return { seen, anthropic, openai: new OpenAI({ ...options, baseURL: upstream.url }) };
}

test("the openai package reads the same response plain and streamed", async () => {
  const { openai } = await start();
  const output = [{ content: [{ text: "At once." }] }, { type: "function_call", call_id: CALL.id, ...CALL.function }];
  expect(await openai.responses.create(ASK)).toMatchObject({ output });
  expect(await openai.responses.stream(ASK).finalResponse()).toMatchObject({ output });
});

test("stored responses and items come back as history, and a call must be answered", async () => {
  const { openai, seen } = await start();
  const { id, output } = await openai.responses.create(ASK);
  const result = { type: "function_call_output", call_id: CALL.id, output: "Sent." };
  await openai.responses.create({ ...ASK, previous_response_id: id, input: [result] });
  await openai.responses.create({ ...ASK, input: [...output.map((item) => ({ id: item.id })), result] });
  expect(seen.slice(1)).toEqual([
    ["key", "user: Go.", "assistant: At once.", "tool: Sent."],
    ["key", "assistant: At once.", "tool: Sent."],
  ]);
  await expect(openai.responses.create({ ...ASK, previous_response_id: id })).rejects.toThrow("no tool output");
});

test("Anthropic's package reads the same message plain and streamed, and a result reaches the script", async () => {
  const { anthropic, seen } = await start();
  const content = [{ type: "tool_result", tool_use_id: "a", content: "Sent." }];
  const body = { model: "scripted", max_tokens: 9, system: "Be brief.", messages: [{ role: "user", content }] };
  const call = { type: "tool_use", id: CALL.id, input: JSON.parse(CALL.function.arguments) };
  const reply = { stop_reason: "tool_use", content: [{ text: "At once." }, call] };
  expect(await anthropic.messages.create(body)).toMatchObject(reply);
  expect(await anthropic.messages.stream(body).finalMessage()).toMatchObject(reply);
  expect(seen[0]).toEqual(["key", "system: Be brief.", "tool: Sent."]);
});
